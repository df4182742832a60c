"""The demo's synthetic corpus: French-English pairs, and no pair with German."""

import random
from pathlib import Path

from tf_mumt.demo.grammar import english, french, german
from tf_mumt.demo.meanings import Sentence, World
from tf_mumt.files.atomic import write_text

SEED = 1
GRAMMARS = {"en": english, "fr": french, "de": german}
# Each part has meanings of its own, so no line of mono.de translates a line of any other file.
PARTS = (
    ("mono", ("en",), 20_000),
    ("mono", ("fr",), 10_000),
    ("mono", ("de",), 20_000),
    ("pairs", ("en", "fr"), 5_000),
    ("val", tuple(GRAMMARS), 200),
    ("test", tuple(GRAMMARS), 500),
)
CONFIG = """\
# This corpus is synthetic: a small, model-written grammar drew it. Scores on it say nothing of real text.
languages: [en, fr, de]
data:
  monolingual: {en: mono.en, fr: mono.fr, de: mono.de}
  parallel:
    - {en: pairs.en, fr: pairs.fr}
  validation:
    - {en: val.en, fr: val.fr, de: val.de}
train: {minutes: 2}
"""


def write_demo(folder: Path) -> Path:
    """Write the corpus, the same every time, and return its config."""
    world = World(SEED)
    total = sum(size for _, _, size in PARTS)
    distinct: dict[Sentence, None] = {}
    while len(distinct) < total:
        distinct[world.sentence()] = None
    sentences = list(distinct)
    random.Random(SEED).shuffle(sentences)  # or the first part would get all the likeliest ones

    folder.mkdir(parents=True, exist_ok=True)
    for name, languages, size in PARTS:
        part, sentences = sentences[:size], sentences[size:]
        for language in languages:
            write_text(folder / f"{name}.{language}", "".join(f"{GRAMMARS[language](s)}\n" for s in part))
    write_text(folder / "config.yaml", CONFIG)
    return folder / "config.yaml"
