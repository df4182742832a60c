"""`mumt delete`: delete a run."""

import argparse
import sys
from pathlib import Path

from tf_mumt.errors import MumtError
from tf_mumt.printable import printable
from tf_mumt.runs.deleting import check_deletable, delete_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="the run's folder")
    parser.add_argument("--yes", action="store_true", help="do not ask first")


def run(arguments: argparse.Namespace) -> int:
    check_deletable(arguments.run)
    name = printable(str(arguments.run))
    if not arguments.yes:
        if not sys.stdin.isatty():
            raise MumtError(f"There is no terminal to ask on. Add --yes to delete {name}.")
        print(f"Delete {name} and its checkpoints? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            print(f"Kept {name}.")
            return 1
    delete_run(arguments.run)
    print(f"Deleted {name}.")
    return 0
