"""Processor time and peak memory of preparing a run, phrases included, from more and more pairs.

The Sorbian pairs are repeated, each time with new spellings for their rarer words, so that the vocabulary and
the phrases grow faster than in a real corpus.
"""

import argparse
import resource
import sys
import tempfile
from collections import Counter
from itertools import count, islice
from pathlib import Path

from commands import PREPARE, measured, write_config

from tf_mumt.files.lines import read_lines

RARE = 5


def write_repeated(source: Path, target: Path, lines: int) -> None:
    rows = [line.split() for line in read_lines(source)]
    counts = Counter(word for row in rows for word in row)

    def respelt(row: list[str], mark: str) -> str:
        least = max(RARE, min(map(counts.get, row), default=0))
        return " ".join(word[:1] + mark + word[1:] if counts[word] <= least else word for word in row) + "\n"

    with target.open("w", encoding="utf-8") as file:
        file.writelines(
            islice(
                (respelt(row, chr(97 + copy % 26) * (copy > 0)) for copy in count() for row in rows), lines
            )
        )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder that `mumt download sorbian` wrote")
parser.add_argument("--pairs", type=int, nargs="+", default=[250_000, 1_000_000])
arguments = parser.parse_args()

for pairs in arguments.pairs:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for tag in ("de", "hsb"):
            write_repeated(arguments.data / f"pairs.de-hsb.{tag}.gz", folder / tag, pairs)
        settings = {
            "languages": ["de", "hsb"],
            "data": {"parallel": [{"de": "de", "hsb": "hsb"}]},
            "train": {"phrase_words": 100 * pairs},
        }
        config, before = (
            write_config(folder / "config.yaml", settings),
            resource.getrusage(resource.RUSAGE_CHILDREN),
        )
        cost = measured([sys.executable, "-c", PREPARE, str(config), str(folder / "run")], folder / "log")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        size = (folder / "run" / "phrases.npz").stat().st_size
    print(
        f"{pairs:>10,} pairs: {cost.seconds:.0f} s, {seconds / pairs * 1e6:.0f} µs of processor time a pair, "
        f"{cost.peak_gigabytes:.2f} GB at most, phrases of {size / 1e6:.0f} MB",
        flush=True,
    )
