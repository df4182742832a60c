"""Training and translating against PyTorch and CTranslate2, on two cores. Needs the `peers` extra and Linux."""

import argparse
import tempfile
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

from race import Entry, Result, race
from speed_job import SHAPES, Job

from tf_mumt.runs.folder import RunFolder
from tf_mumt.training.distribute.precision import multiplies_bfloat16

PRECISIONS = ["float32", "bfloat16"][: 1 + multiplies_bfloat16()]


def contests(job: Job, large: bool) -> dict[str, dict[str, list[Entry]]]:
    """In each, the first team is compared with the others."""

    def entries(maker: str, cores: int = 2, **choices: list[Any]) -> list[Entry]:
        return [
            Entry(maker, job, dict(zip(choices, each, strict=True)), cores)
            for each in product(*choices.values())
        ]

    def ours(
        tokens: list[int], replicas: int = 1 if large else 2, cores: int = 2, em: bool = False
    ) -> list[Entry]:
        settings: dict[str, Any] = {
            "precision": PRECISIONS[-1:],
            "tokens": tokens,
            "replicas": [replicas],
            "em": [em],
        }
        return entries("speed_ours.training", cores, **settings)

    def translating(first: list[Entry], beam: int, batches: list[int]) -> dict[str, list[Entry]]:
        def peer(precision: str, threads: int, batch: list[int]) -> list[Entry]:
            settings = {"precision": [precision], "beam": [beam], "batch": batch, "threads_an_op": [threads]}
            return entries("speed_ctranslate2.translating", **settings)

        # Splitting an op pays only on the largest batch, if at all, and on small ones it takes minutes.
        return {"tf-mumt": first} | {
            f"CTranslate2 {precision}": peer(precision, 1, batches) + peer(precision, 2, batches[-1:])
            for precision in ("float32", "int8")
        }

    tokens, batches = ([1024], [32, 64]) if large else ([1024, 4096], [32, 64, 128, 256])
    return {
        "products": {name: entries("speed_pytorch.matrix_products", precision=[name]) for name in PRECISIONS},
        "training": {
            "tf-mumt": ours(tokens),
            "PyTorch": entries(
                "speed_pytorch.training", precision=PRECISIONS, tokens=tokens, processes=[1, 2]
            ),
        },
        "em": {"supervised": ours([1024]), "EM": ours([1024], em=True)},
        "replicas": {
            "two": ours([1024], 2),
            "one, on half the batch": ours([512], 1, cores=1),
            "one, on the whole batch": ours([1024], 1, cores=1),
        },
        "greedy": translating(entries("speed_ours.bulk", beam=[1], batch=[32 if large else 64]), 1, batches),
        "beam": translating(entries("speed_ours.bulk", beam=[4], batch=[32 if large else 64]), 4, batches),
        "sentence": translating(entries("speed_ours.one_sentence"), 1, [1]),
    }


def show(contest: str, results: dict[str, Result], operations: float, peaks: dict[str, Result]) -> None:
    first = next(iter(results.values()))
    for name, result in results.items():
        ratios = [ours / theirs for ours, theirs in zip(first.rates, result.rates, strict=True)]
        peak = peaks.get(result.settings.get("precision", "float32"))
        cells = [
            contest,
            name,
            f"{result.rate:,.0f} ({min(result.rates):,.0f}–{max(result.rates):,.0f})",
            "" if result is first else f"{median(ratios):.2f} ({min(ratios):.2f}–{max(ratios):.2f})",
            f"{result.rate * operations / peak.rate:.0%}" if peak and operations else "",
            " ".join(f"{key}={value}" for key, value in result.settings.items()),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=RunFolder.open, help="a run on Multi30k-U, for its vocabulary")
    parser.add_argument("data", type=Path, help="the folder that `mumt download multi30k` wrote")
    parser.add_argument("--shape", choices=SHAPES, default="default")
    parser.add_argument("--only", nargs="+", metavar="CONTEST")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1.0, help="the least for each contestant in a round")
    arguments = parser.parse_args()
    large = arguments.shape != "default"
    with tempfile.TemporaryDirectory() as scratch:
        job = Job.of(
            arguments.run, arguments.data, SHAPES[arguments.shape], 128 if large else 1024, Path(scratch)
        )
        held = contests(job, large)
        peaks = race(held.pop("products"), arguments.rounds, arguments.seconds / 2)
        print(", ".join(f"{name}: {peak.rate / 1e9:.0f} GFLOP/s" for name, peak in peaks.items()))
        print(f"{len(job.outputs):,} outputs, {len(job.lines):,} lines")
        print("| work | who | tokens a second | the first's speed over it | of the product rate | settings |")
        print("| --- " * 6 + "|")
        for contest in arguments.only or held:
            passes = {"training": 3, "greedy": 1, "sentence": 1}.get(contest, 0)
            results = race(held[contest], arguments.rounds, arguments.seconds)
            show(contest, results, passes * job.operations_a_token(), peaks)


if __name__ == "__main__":
    main()
