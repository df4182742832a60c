"""BLEU of each kind of attention, trained on Multi30k-U's English-French pairs for equal updates."""

import argparse
import random
from pathlib import Path

from commands import evaluate, measured, train_words, write_config

from tf_mumt.files.lines import read_lines
from tf_mumt.runs.folder import RunFolder
from tf_mumt.text.vocabulary import Vocabulary

K = 16
CAPTIONS_A_PARAGRAPH = 4
EVERYWHERE = "model.linformer.places=[encoder, cross, decoder]"
SENTENCES = {
    "full": ["model.attention=full"],
    "default": [],
    "sharing-none": ["model.linformer.sharing=none"],
    "sharing-headwise": ["model.linformer.sharing=headwise"],
    "sharing-key_value": ["model.linformer.sharing=key_value"],
    "projection-random": ["model.linformer.projection=random"],
    "projection-pooled": ["model.linformer.projection=pooled"],
    "places-cross": ["model.linformer.places=[cross]"],
    "places-decoder": ["model.linformer.places=[decoder]"],
    "places-all": [EVERYWHERE],
}
PARAGRAPHS = {name: SENTENCES[name] for name in ("full", "default", "places-all")}


def write_paragraphs(data: Path, out: Path) -> None:
    """Training captions are grouped eight times over, each time differently; test captions once, in order."""
    for part, passes in (("pairs", 8), ("test", 1)):
        for tag in ("en", "fr"):
            lines, rng, joined = list(read_lines(data / f"{part}.{tag}")), random.Random(0), []
            for _ in range(passes):
                starts = range(0, len(lines), CAPTIONS_A_PARAGRAPH)
                joined += [" ".join(lines[start : start + CAPTIONS_A_PARAGRAPH]) for start in starts]
                rng.shuffle(lines)
            (out / f"{part}.{tag}").write_text("\n".join(joined) + "\n")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder that `mumt download multi30k` wrote")
parser.add_argument("out", type=Path, help="a folder for the runs; finished ones are not trained again")
parser.add_argument("--paragraphs", action="store_true")
parser.add_argument("--steps", type=int, default=500)
arguments = parser.parse_args()

data, out = arguments.data.resolve(), arguments.out.resolve()
out.mkdir(parents=True, exist_ok=True)
if arguments.paragraphs:
    write_paragraphs(data, out)
    data = out
settings = {
    "languages": ["en", "fr"],
    "data": {"parallel": [{"en": data / "pairs.en", "fr": data / "pairs.fr"}]},
    "vocabulary": {"size": 3000},
    "model": {"convolution": False, "linformer": {"k": K}, "split_sentences": not arguments.paragraphs},
    "train": {
        "steps": arguments.steps,
        "batch_tokens": 1024,
        "evaluations": 1,
        "stages": [{"name": "pairs", "objectives": {"supervised": 1}}],
    },
    "distribute": {"replicas": 1},
}
config = write_config(out / "pairs.yaml", settings)
for name, changes in (PARAGRAPHS if arguments.paragraphs else SENTENCES).items():
    measured(train_words(config, out / name, *changes), out / f"{name}.log")
    scores = evaluate(out / name, "fr", data / "test.en", data / "test.fr")
    print(f"{name:20} BLEU {scores['bleu']:5.1f}  chrF {scores['chrf']:5.1f}", flush=True)

vocabulary = Vocabulary.load(RunFolder(out / "default").vocabulary)
lengths = [len(ids) + 1 for ids in vocabulary.encode(list(read_lines(data / "test.en")))]
longer = sum(length > K for length in lengths) / len(lengths)
print(f"Test sources average {sum(lengths) / len(lengths):.1f} pieces; {longer:.0%} are longer than k={K}.")
