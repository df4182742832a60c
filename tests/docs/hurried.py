"""`mumt` as the guides' tests run it: with a tiny budget, no network, and nobody at the keyboard."""

import gc
import sys
from pathlib import Path

from tf_mumt.__main__ import OBJECTS_A_COLLECTION
from tf_mumt.cli import main as console
from tf_mumt.demo.sample import write_demo
from tf_mumt.review.sheets.reading import read_sheet
from tf_mumt.review.sheets.writing import write_sheet

CORRECTION = "Das ist unser Garten"  # model-written
TINY = (
    "train.steps=6 train.batch_tokens=64 train.evaluations=1 train.precision=float32 distribute.replicas=1 "
    "model.width=16 model.heads=2 model.encoder_layers=1 model.decoder_layers=1 model.max_length=48 "
    "model.lexicon_bias=false"  # its graphs take twice as long to trace and export
)


def write_sample(folder: Path) -> None:
    """The demo's corpus has the captions' languages, and the same names for its config and references."""
    write_demo(folder)
    for path in folder.glob("*.??"):
        lines = path.read_bytes().splitlines(keepends=True)
        path.write_bytes(b"".join(lines[: 10 if path.stem in ("val", "test") else 150]))


def correct(path: Path) -> None:
    sheet = read_sheet(path)
    first, *others = sheet.rows
    write_sheet(path, sheet._replace(rows=[first._replace(correction=CORRECTION), *others]))


def main(words: list[str]) -> int:
    if not words:  # the app, which has tests of its own
        return 0
    arguments = console.parse(words)
    if words[0] == "download":
        write_sample(arguments.out)
        return 0
    further = {
        "train": [f"--set={each}" for each in TINY.split()],
        "improve": ["--minutes=0.05"],
        "export": ["--engine=phrases"],
    }
    code = console.main([*words, *further.get(words[0], [])])
    if code == 0 and getattr(arguments, "review", None):
        correct(arguments.review)
    return code


if __name__ == "__main__":
    gc.set_threshold(OBJECTS_A_COLLECTION)
    sys.exit(main(sys.argv[1:]))
