"""`mumt export`: write a run as the next version of a SavedModel, or as a lite file."""

import argparse
import json
import sys
from pathlib import Path

from tf_mumt.cli.terminal import show, tell
from tf_mumt.cli.translating import add_engine_argument
from tf_mumt.export import formats
from tf_mumt.runs.folder import RunFolder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", type=Path, help="a run's folder")
    parser.add_argument(
        "--out",
        metavar="PATH",
        type=Path,
        help="a folder, which gets PATH/1, then PATH/2, ...; or FILE.mumt (default: saved_models/<run name>)",
    )
    parser.add_argument(
        "--format",
        choices=formats.FORMATS,
        help="lite is one file that translates without TensorFlow (default: saved-model, unless --out ends in .mumt)",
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
    folder = RunFolder.open(arguments.run)
    kind = arguments.format or formats.format_of(arguments.out)
    if sys.stderr.isatty():
        tell(f"Writing the {'lite file' if kind == formats.LITE else 'SavedModel'}, then checking it...")
    contents = arguments.with_corrections, arguments.sources, arguments.targets
    export = formats.export(folder, arguments.out, arguments.engine, kind, *contents)
    if arguments.json:
        show(json.dumps({**export._asdict(), "path": str(export.path)}))
        return
    for warning in export.warnings:
        tell(f"Warning: {warning}")
    show("\n  ".join([f"Exported {export.path}", *export.checks]))
    heading = "To use it:" if kind == formats.LITE else "To serve it and call it:"
    show("\n  ".join([f"\n{heading}", *export.commands]))
