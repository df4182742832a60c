"""`mumt export`: write a run as the next version of a SavedModel."""

import argparse
import json
import sys
from pathlib import Path

from tf_mumt.export.saved_model.versions import export_folder
from tf_mumt.inference.backends.protocol import AUTO, ENGINES
from tf_mumt.runs.folder import RunFolder
from tf_mumt.tensorflow_startup import import_quietly


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", type=Path, help="a run's folder")
    parser.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        help="writes DIR/1, then DIR/2, ... (default: saved_models/<run name>)",
    )
    parser.add_argument(
        "--engine", choices=ENGINES, default=AUTO, help="auto, the default, takes each direction's best"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(arguments: argparse.Namespace) -> None:
    folder = RunFolder.open(arguments.run)
    out = export_folder(folder, arguments.out)
    if sys.stderr.isatty():
        print("Writing the SavedModel, then checking it in a fresh process...", file=sys.stderr)
    import_quietly()
    from tf_mumt.export.saved_model.publish import export_run

    export = export_run(folder, out, arguments.engine)
    if arguments.json:
        print(json.dumps({**export._asdict(), "path": str(export.path)}))
        return
    for warning in export.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(f"Exported {export.path}", *export.checks, sep="\n  ")
    print("\nTo serve it and call it:", *export.commands, sep="\n  ")
