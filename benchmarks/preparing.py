"""Time and peak memory of checking and preparing corpora of 1 and of 10 million lines."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from commands import PREPARE, measured, write_config

from tf_mumt.data.readers.lines import read_lines


def write_spliced(source: Path, target: Path, count: int) -> None:
    """The first half of one line and the second half of another, so that few lines are duplicates."""
    words = [line.split() for line in read_lines(source)]
    heads, tails = [" ".join(w[: len(w) // 2]) for w in words], [" ".join(w[len(w) // 2 :]) for w in words]
    rng = np.random.default_rng(0)
    with target.open("w") as file:
        for start in range(0, count, 100_000):
            picks = rng.integers(len(words), size=(min(100_000, count - start), 2)).tolist()
            file.writelines(f"{heads[a]} {tails[b]}\n" for a, b in picks)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder that `mumt download multi30k` wrote")
parser.add_argument("--lines", type=int, nargs=2, default=[1_000_000, 10_000_000])
arguments = parser.parse_args()

costs = []
for lines in arguments.lines:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for tag in ("en", "de"):
            write_spliced(arguments.data / f"mono.{tag}.gz", folder / tag, lines // 2)
        settings = {"languages": ["en", "de"], "data": {"monolingual": {"en": "en", "de": "de"}}}
        config = write_config(folder / "config.yaml", settings)
        costs.append(
            measured([sys.executable, "-c", PREPARE, str(config), str(folder / "run")], folder / "log")
        )
    print(f"{lines:>12,} lines: {costs[-1].seconds:.0f} s, {costs[-1].peak_gigabytes:.2f} GB", flush=True)
small, large = costs
print(
    f"{large.seconds / small.seconds:.1f} times as long, {large.peak_gigabytes - small.peak_gigabytes:+.2f} GB"
)
