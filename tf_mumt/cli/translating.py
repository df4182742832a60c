"""What the commands that use a model share."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from tf_mumt.results import AUTO, ENGINES
from tf_mumt.translation.limits import DEFAULT_BATCH_SIZE, DEFAULT_BEAM, REQUEST_TEXTS, WIDEST_BEAM
from tf_mumt.translation.model_folder import ModelFolder
from tf_mumt.translation.translator import Translator

Number = TypeVar("Number", int, float)


def add_model_argument(parser: argparse.ArgumentParser) -> None:
    kinds = "a run, a SavedModel, a lite file or a .keras file"
    parser.add_argument("model", metavar="MODEL", type=Path, help=kinds)


def add_engine_argument(parser: argparse.ArgumentParser) -> None:
    best = "auto, the default, takes each direction's best"
    parser.add_argument("--engine", choices=ENGINES, default=AUTO, help=best)


def add_search_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="source_language",
        metavar="LANG",
        help="the source language (default: identified for each line)",
    )
    add_engine_argument(parser)
    parser.add_argument(
        "--beam",
        metavar="N",
        type=number_in(1, WIDEST_BEAM),
        help=f"1 is the fastest (default: {DEFAULT_BEAM})",
    )
    parser.add_argument(
        "--batch-size",
        metavar="N",
        type=number_in(1, REQUEST_TEXTS),
        default=DEFAULT_BATCH_SIZE,
        help="the most sentences that the network decodes together (default: %(default)s)",
    )


def number_in(least: Number, most: Number) -> Callable[[str], Number]:
    def number(text: str) -> Number:
        if not least <= (value := type(least)(text)) <= most:
            raise argparse.ArgumentTypeError(f"give a number from {least:,} to {most:,}, not {text}")
        return value

    return number


def load_translator(model: Path | ModelFolder) -> Translator:
    return Translator.load(model, keep_ops_whole=True)


def add_terms_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--terms", metavar="FILE", type=Path, help="a word list that must be followed")


@contextmanager
def progress_bar(lines: int | None) -> Iterator[Callable[[int], None]]:
    """A function to call with each number of lines done. It draws only on a terminal, given a total."""
    if not lines or not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = ("Translating", BarColumn(), MofNCompleteColumn(), "lines", TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False, transient=True) as progress:
        task = progress.add_task("", total=lines)
        yield lambda done: progress.advance(task, done)
