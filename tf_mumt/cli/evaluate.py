"""`mumt evaluate`: BLEU and chrF on given files, or on every direction of a run's validation data."""

import argparse
import json
import statistics
from pathlib import Path

from tf_mumt.cli.score_tables import describe
from tf_mumt.cli.terminal import show
from tf_mumt.cli.translating import add_model_argument, add_search_arguments, load_translator, progress_bar
from tf_mumt.errors import CorpusError, MumtError
from tf_mumt.evaluation.grid import (
    EvaluationSet,
    Output,
    score_direction,
    score_engines,
    translate_direction,
    validation_directions,
)
from tf_mumt.evaluation.significance import MOST_LINES
from tf_mumt.results import AUTO
from tf_mumt.text.language_names import find_language
from tf_mumt.translation.limits import DEFAULT_BEAM
from tf_mumt.translation.line_input import read_pairs
from tf_mumt.translation.model_folder import ModelFolder, find_model

_WITH_FILES = "Give a test set: mumt evaluate MODEL --to LANG SOURCE REFERENCE."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument(
        "source",
        metavar="SOURCE",
        type=Path,
        nargs="?",
        help="text to translate (default: the validation data)",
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
    paths = [arguments.model, *arguments.against]
    models = [find_model(path) for path in paths]
    to, source = (
        tag and find_language(tag, models[0].languages) for tag in (arguments.to, arguments.source_language)
    )
    directions = (
        [_from_files(arguments, source, to)] if arguments.source else _from_validation(models, source, to)
    )
    _refuse_unfit(models, directions)

    beam = arguments.beam or DEFAULT_BEAM
    # Without --from, each line's language is identified as in `mumt translate`, in validation data too.
    settings = {
        "beam": beam,
        "batch_size": arguments.batch_size,
        "engine": arguments.engine,
        "source": source,
    }
    outputs: list[list[Output]] = [[] for _ in directions]
    with progress_bar(len(models) * sum(len(direction.texts) for direction in directions)) as advance:
        for index, model in enumerate(models):
            translator = load_translator(model.path)
            compare = index == 0 and arguments.engine == AUTO
            for direction, output in zip(directions, outputs, strict=True):
                output.append(translate_direction(translator, direction, settings, compare, advance))

    names = [str(path) for path in paths]
    results = [
        score_direction(direction, [each.lines for each in output], names)
        | score_engines(direction, output[0])
        for direction, output in zip(directions, outputs, strict=True)
    ]
    if not arguments.json:
        show(describe(names[0], beam, results))
    elif arguments.source:
        show(json.dumps({"model": names[0], "beam": beam, **results[0]}, indent=1))
    else:
        means = {
            metric: statistics.fmean(result[metric] for result in results) for metric in ("bleu", "chrf")
        }
        signature = "; ".join(dict.fromkeys(result["signature"] for result in results))
        summary = {"model": names[0], "beam": beam, **means, "signature": signature, "directions": results}
        show(json.dumps(summary, indent=1))


def _from_files(arguments: argparse.Namespace, source: str | None, to: str | None) -> EvaluationSet:
    if not to or arguments.reference is None:
        missing = "The references are" if arguments.reference is None else "The target language is"
        raise MumtError(f"{missing} missing. {_WITH_FILES}")
    pairs = [pair for chunk in read_pairs(arguments.source, arguments.reference).chunks for pair in chunk]
    if not any(reference.strip() for _, reference in pairs):
        raise CorpusError(f"{arguments.reference} has no text to score against.")
    return EvaluationSet(source, to, *zip(*pairs, strict=True))


def _from_validation(models: list[ModelFolder], source: str | None, to: str | None) -> list[EvaluationSet]:
    """That of the first run that has any."""
    for model in models:
        directions = validation_directions(model.run) if model.run else []
        directions = [found for found in directions if source in (None, found.source)]
        if directions := [found for found in directions if to in (None, found.target)]:
            return directions
    kind = "an export" if models[0].export or models[0].lite else "a .keras file"
    lack = "has no validation data" if models[0].run else f"is {kind}, which holds no validation data"
    sides = f"{f' from {source}' if source else ''}{f' in {to}' if to else ''}"
    raise MumtError(f"{models[0].path} {lack}{sides}. {_WITH_FILES}")


def _refuse_unfit(models: list[ModelFolder], directions: list[EvaluationSet]) -> None:
    for direction in directions:
        for model in models:
            if direction.target not in model.languages:
                raise MumtError(
                    f"{model.path} cannot translate into {direction.target}. "
                    f"Choose one of its languages ({', '.join(model.languages)}) with --to."
                )
        if len(models) > 1 and len(direction.texts) > MOST_LINES:
            raise MumtError(
                f"--against takes at most {MOST_LINES:,} lines; this test set has {len(direction.texts):,}."
            )
