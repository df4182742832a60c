"""`mumt ui`: open the terminal app."""

import argparse
import sys
from pathlib import Path

from tf_mumt.errors import MumtError
from tf_mumt.runs.folder import DEFAULT_RUNS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--runs", type=Path, default=DEFAULT_RUNS, metavar="DIR", help="default: runs")


def run(arguments: argparse.Namespace) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise MumtError("The app needs a terminal. `mumt --help` lists the commands that work without one.")
    if arguments.runs.is_file():
        raise MumtError(f"{arguments.runs} is a file. Give --runs the folder that holds the runs.")
    from tui.app import run_app

    run_app(arguments.runs)
