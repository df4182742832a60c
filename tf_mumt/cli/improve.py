import argparse
import shlex
import time
from pathlib import Path

from tf_mumt.cli.terminal import show, tell
from tf_mumt.config.train import IMPROVING_MINUTES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="RUN", type=Path, help="the run to start from; it stays as it is")
    parser.add_argument(
        "corrected",
        metavar="CORRECTED",
        type=Path,
        help="a review sheet, a file of pairs, a PO or XLIFF file; or, with --source, a book, a document or a folder",
    )
    parser.add_argument("--source", metavar="ORIGINAL", type=Path, help="the text that CORRECTED translates")
    told = "(default: told from its text)"
    parser.add_argument("--from", dest="source_language", metavar="LANG", help=f"ORIGINAL's language {told}")
    parser.add_argument("--to", metavar="LANG", help=f"CORRECTED's language, with --source {told}")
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
    from tf_mumt.training.improving.corrections import Corrected
    from tf_mumt.training.session import improve

    corrected = Corrected(arguments.corrected, arguments.source, arguments.to, arguments.source_language)
    status = improve(arguments.old, corrected, arguments.run, arguments.minutes, started)
    if status.state == "finished":
        quoted = shlex.quote(str(arguments.run))
        tell(f"Try it: mumt translate {quoted} --to {status.languages[-1]}")
    show(arguments.run)
