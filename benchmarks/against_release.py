"""Today's code against an earlier checkout, on a short run that the earlier one trains: same text, same speed?

python benchmarks/against_release.py CHECKOUT DATA OUT

Each version lives in processes of its own, so imports and tracing are not timed. A ratio above 1 means faster.
"""

import argparse
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

import in_checkout
from commands import MUMT, train_words, write_config
from race import SETTLING_SECONDS

TODAY = Path(__file__).resolve().parents[1]
LANGUAGES = ["en", "de"]
SEARCHES = {"beam": 4, "greedy": 1}
STAGES = {"first": 0.0, "last": 0.999}
Processes = dict[str, ProcessPoolExecutor]


def process(checkout: Path) -> ProcessPoolExecutor:
    spawn = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(1, spawn, in_checkout.import_only_from, (checkout.resolve(),))


def on_all(processes: Processes, work: Callable, *arguments: Any) -> list[Any]:
    """At the same time, so it is not for timing."""
    started = [each.submit(work, *arguments) for each in processes.values()]
    return [future.result() for future in started]


def print_ratios(title: str, processes: Processes, rounds: int, work: Callable, *arguments: Any) -> None:
    """Each version's speed over that of the one before it, as the median of the rounds' ratios."""
    names = list(processes)
    seconds: dict[str, list[float]] = {name: [] for name in names}
    for turn in range(rounds):
        for name in names[:: 1 if turn % 2 else -1]:
            time.sleep(SETTLING_SECONDS)
            seconds[name].append(processes[name].submit(in_checkout.timed, work, *arguments).result())
    for before, name in zip(names, names[1:], strict=False):
        ratios = [theirs / ours for theirs, ours in zip(seconds[before], seconds[name], strict=True)]
        print(
            f"{title}: {name} has {median(ratios):.3f}× the speed of {before} ({min(ratios):.2f}–{max(ratios):.2f}); "
            f"{median(seconds[name]):.2f} s against {median(seconds[before]):.2f} s",
            flush=True,
        )


def print_agreement(translators: Processes, lines: list[str], target: str) -> None:
    for search, beam in SEARCHES.items():
        earlier, today = on_all(translators, in_checkout.translate, lines, target, beam)
        differing = [row for row in zip(lines, earlier, today, strict=True) if row[1] != row[2]]
        print(
            f"into {target}, {search}: {len(lines) - len(differing):,} of {len(lines):,} lines are the same"
        )
        for row in differing:
            print("  source:  {}\n  earlier: {}\n  today:   {}".format(*row))


def main() -> None:
    # Not at the top: every child process imports this file, and must not get today's tf_mumt with it.
    from corpus_folder import references, training_settings

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checkout", type=Path, help="of an earlier commit")
    parser.add_argument("data", type=Path, help="the folder that `mumt download multi30k` wrote")
    parser.add_argument("out", type=Path, help="a folder for the run; a finished one is not trained again")
    parser.add_argument("--steps", type=int, default=150, help="of the run")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--updates", type=int, default=4, help="timed in each round")
    parser.add_argument("--lines", type=int, default=500, help="timed in each round")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    if not (arguments.checkout / "tf_mumt").is_dir():
        parser.error(f"{arguments.checkout} is not a checkout: it has no tf_mumt folder")
    checkouts, run = {"earlier": arguments.checkout, "today": TODAY}, arguments.out / "run"

    train = {"steps": arguments.steps, "evaluations": 1, "mining_rounds": 0}
    settings = training_settings(arguments.data, LANGUAGES) | {"train": train}
    words = train_words(write_config(arguments.out / "config.yaml", settings), run, *arguments.set)
    with process(arguments.checkout) as trainer:
        if code := trainer.submit(in_checkout.mumt, words[len(MUMT) :]).result():
            raise SystemExit(code)

    translators = {name: process(checkout) for name, checkout in checkouts.items()}
    on_all(translators, in_checkout.load_translator, run)
    for (_, target), (lines, _) in references(arguments.data, "test", LANGUAGES).items():
        print_agreement(translators, lines, target)
    for search, beam in SEARCHES.items():
        job = (lines[: arguments.lines], target, beam)
        print_ratios(
            f"{len(job[0]):,} lines, {search}", translators, arguments.rounds, in_checkout.translate, *job
        )
    for each in translators.values():
        each.shutdown()

    trainers = {name: process(checkout) for name, checkout in checkouts.items()}
    on_all(trainers, in_checkout.load_trainer, run)
    for stage, progress in STAGES.items():
        updates = (progress, arguments.updates)
        on_all(trainers, in_checkout.update, *updates)
        print_ratios(
            f"{arguments.updates} updates, {stage} stage",
            trainers,
            arguments.rounds,
            in_checkout.update,
            *updates,
        )
    for each in trainers.values():
        each.shutdown()


if __name__ == "__main__":
    main()
