"""`mumt delete`: delete a run."""

import argparse
import sys
from pathlib import Path

from tf_mumt.cli.terminal import show, tell
from tf_mumt.errors import MumtError
from tf_mumt.runs.deleting import check_deletable, delete_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="the run's folder")
    parser.add_argument("--yes", action="store_true", help="do not ask first")


def run(arguments: argparse.Namespace) -> int:
    check_deletable(arguments.run)
    name = arguments.run
    if not arguments.yes:
        if not sys.stdin.isatty():
            raise MumtError(f"There is no terminal to ask on. Add --yes to delete {name}.")
        tell(f"Delete {name} and its checkpoints? [y/N] ", end="")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            show(f"Kept {name}.")
            return 1
    left = delete_run(arguments.run)
    show(f"Deleted {name}. {left}".strip())
    return 0
