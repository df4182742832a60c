"""`mumt evaluate`: BLEU and chrF on given files, or on a run's validation data, with its sources ranked."""

import argparse
import json
from pathlib import Path

from tf_mumt.cli.terminal import show
from tf_mumt.cli.translating import add_model_argument, add_search_arguments, load_translator, progress_bar
from tf_mumt.evaluation.api import Evaluator
from tf_mumt.evaluation.tables import report
from tf_mumt.translation.limits import DEFAULT_BEAM


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument(
        "source",
        metavar="SOURCE",
        type=Path,
        nargs="?",
        help="lines, a document, a verse table or a folder to translate (default: the run's own held-out text)",
    )
    parser.add_argument("reference", metavar="REFERENCE", type=Path, nargs="?", help="its translation")
    parser.add_argument("--to", metavar="LANG", help="the target language")
    parser.add_argument(
        "--against",
        metavar="MODEL",
        type=Path,
        action="append",
        default=[],
        help="compare with this model by paired bootstrap; may be repeated",
    )
    add_search_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(arguments: argparse.Namespace) -> None:
    files = arguments.model, arguments.source, arguments.reference
    evaluator = Evaluator(*files, arguments.to, arguments.source_language, arguments.against)
    with progress_bar(evaluator.total) as advance:
        result = evaluator.run(
            load_translator, advance, arguments.engine, arguments.beam or DEFAULT_BEAM, arguments.batch_size
        )
    show(json.dumps(result, indent=1) if arguments.json else report(result))
