import argparse
import shlex
import time
from pathlib import Path

from tf_mumt.cli.terminal import show, tell
from tf_mumt.config.train import IMPROVING_MINUTES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="RUN", type=Path, help="the run to start from; it stays as it is")
    parser.add_argument(
        "sheet", metavar="SHEET", type=Path, help="a review sheet, a file of pairs, or a PO or XLIFF file"
    )
    parser.add_argument(
        "--run",
        type=Path,
        required=True,
        metavar="NEW",
        help="the new run's folder; the same one again resumes",
    )
    parser.add_argument(
        "--minutes",
        type=float,
        default=IMPROVING_MINUTES,
        metavar="N",
        help="a limit, not a budget: after it, only the gentlest change to the phrases is still tried "
        "(default: %(default)g)",
    )


def run(arguments: argparse.Namespace) -> None:
    started = time.monotonic()
    from tf_mumt.training.session import improve

    status = improve(arguments.old, arguments.sheet, arguments.run, arguments.minutes, started)
    if status.state == "finished":
        quoted = shlex.quote(str(arguments.run))
        tell(f"Try it: mumt translate {quoted} --to {status.languages[-1]}")
    show(arguments.run)
