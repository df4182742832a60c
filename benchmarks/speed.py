"""Training against PyTorch, on two cores. Needs the `peers` extra and Linux."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

from race import Entry, Result, entries, race, spread
from speed_job import SHAPES, Job

from tf_mumt.runs.folder import RunFolder
from tf_mumt.training.distribute.precision import multiplies_bfloat16

PRECISIONS = ["float32", "bfloat16"][: 1 + multiplies_bfloat16()]


def contests(job: Job, large: bool) -> dict[str, dict[str, list[Entry]]]:
    """In each, the first team is compared with the others."""

    def ours(
        tokens: list[int], replicas: int = 1 if large else 2, cores: int = 2, **more: Any
    ) -> list[Entry]:
        settings = {"precision": PRECISIONS[-1:], "replicas": [replicas]} | more
        return entries("speed_ours.training", job, cores, tokens=tokens, **settings)

    tokens = [1024] if large else [1024, 4096]
    return {
        "products": {
            name: entries("speed_pytorch.matrix_products", job, precision=[name]) for name in PRECISIONS
        },
        "training": {
            "tf-mumt": ours(tokens),
            "PyTorch": entries(
                "speed_pytorch.training", job, precision=PRECISIONS, tokens=tokens, processes=[1, 2]
            ),
        },
        "em": {"supervised": ours([1024]), "EM": ours([1024], em=[True])},
        "replicas": {
            "two": entries("speed_ours.of_run", job, tokens=[2400], replicas=[2]),
            "one, on half the batch": entries("speed_ours.of_run", job, 1, tokens=[1200], replicas=[1]),
        },
    }


def show(contest: str, results: dict[str, Result], operations: float, peaks: dict[str, Result]) -> None:
    first = next(iter(results.values()))
    for name, result in results.items():
        peak = peaks.get(result.settings.get("precision", ""))
        cells = [
            contest,
            name,
            spread(result.rates, ",.0f"),
            "" if result is first else spread(first.ratios(result), ".2f"),
            f"{result.rate * operations / peak.rate:.0%}" if peak and operations else "",
            result.described,
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=RunFolder.open, help="a run on Multi30k-U; `replicas` takes any run")
    parser.add_argument("--shape", choices=SHAPES, default="default")
    parser.add_argument("--only", nargs="+", metavar="CONTEST")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1.0, help="the least for each contestant in a round")
    arguments = parser.parse_args()
    large = arguments.shape != "default"
    with tempfile.TemporaryDirectory() as scratch:
        job = Job.of(arguments.run, SHAPES[arguments.shape], Path(scratch))
        held = contests(job, large)
        products = held.pop("products")
        wanted = arguments.only or list(held)
        peaks = race(products, arguments.rounds, arguments.seconds / 2) if "training" in wanted else {}
        print(", ".join(f"{name}: {peak.rate / 1e9:.0f} GFLOP/s" for name, peak in peaks.items()))
        print(f"{len(job.outputs):,} outputs")
        print("| work | who | tokens a second | the first's speed over it | of the product rate | settings |")
        print("| --- " * 6 + "|")
        for contest in wanted:
            passes = 3 * (contest == "training")
            results = race(held[contest], arguments.rounds, arguments.seconds)
            show(contest, results, passes * job.operations_a_token(), peaks)


if __name__ == "__main__":
    main()
