"""`mumt export`: write a run as the next version of a SavedModel, as a lite file, or as a Keras file."""

import argparse
import json
import sys
from pathlib import Path

from tf_mumt.cli.terminal import show, tell
from tf_mumt.cli.translating import add_engine_argument
from tf_mumt.export import formats, kinds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", type=Path, help="a run's folder, or FILE.keras")
    parser.add_argument(
        "--out",
        metavar="PATH",
        type=Path,
        help="a folder, which gets PATH/1, then PATH/2, ...; FILE.mumt; or FILE.keras (default: saved_models/RUN)",
    )
    parser.add_argument(
        "--format",
        choices=kinds.FORMATS,
        help="lite is one file that translates without TensorFlow (default: by --out, or else saved-model)",
    )
    add_engine_argument(parser)
    for flag, dest, way in (("--from", "sources", "from"), ("--to", "targets", "into")):
        text = f"keep only the directions {way} this language; may be repeated"
        parser.add_argument(flag, dest=dest, metavar="LANG", action="append", default=[], help=text)
    parser.add_argument(
        "--with-corrections",
        action="store_true",
        help="put in an improved run's corrected sentences, which anyone who has the export can then read",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(arguments: argparse.Namespace) -> None:
    kind = arguments.format or kinds.format_of(arguments.out)
    if sys.stderr.isatty():
        tell(f"Writing the {kinds.FORMAT_NAMES[kind]}...")
    contents = arguments.with_corrections, arguments.sources, arguments.targets
    export = formats.export(arguments.run, arguments.out, arguments.engine, kind, *contents)
    if arguments.json:
        show(json.dumps({**export._asdict(), "path": str(export.path)}))
        return
    for warning in export.warnings:
        tell(f"Warning: {warning}")
    show("\n  ".join([f"Exported {export.path}", *export.checks]))
    heading = "To serve it and call it:" if kind == kinds.SAVED_MODEL else "To use it:"
    show("\n  ".join([f"\n{heading}", *export.commands]))
