"""The demo's synthetic corpus: French-English pairs, and no pair with German."""

import random
from pathlib import Path

from tf_mumt.demo.grammar import english, french, german
from tf_mumt.demo.meanings import Sentence, World
from tf_mumt.files.outputs import Outputs

SEED = 1
SETTINGS = "train.steps=500", "train.evaluations=5"  # in minutes, a slow machine could end before EM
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
    texts = {"config.yaml": CONFIG}
    for name, languages, size in PARTS:
        part, sentences = sentences[:size], sentences[size:]
        texts |= {f"{name}.{tag}": "".join(f"{GRAMMARS[tag](s)}\n" for s in part) for tag in languages}
    for name, text in texts.items():
        with Outputs().open(folder / name) as file:
            file.write(text.encode())
    return folder / "config.yaml"


def demo_files(folder: Path) -> list[Path]:
    """What `write_demo` wrote there; nothing, if the config is not the demo's as it wrote it."""
    config = folder / "config.yaml"
    if folder.is_symlink() or not config.is_file() or config.read_bytes() != CONFIG.encode():
        return []
    return [config, *(folder / f"{name}.{tag}" for name, languages, _ in PARTS for tag in languages)]
