"""`mumt translate`: a prompt on a terminal, and otherwise one line out for each line in."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from itertools import zip_longest
from pathlib import Path
from typing import Any

from tf_mumt.cli.terminal import notify
from tf_mumt.cli.translating import (
    add_model_argument,
    add_search_arguments,
    add_terms_argument,
    load_translator,
    number_in,
    progress_bar,
)
from tf_mumt.errors import MumtError
from tf_mumt.files.outputs import Outputs, file_mode_from
from tf_mumt.results import BOTH, NETWORK, PHRASES
from tf_mumt.review.quality.drafts import Draft
from tf_mumt.tensorflow_startup import keep_memory_flat
from tf_mumt.text.language_names import find_language
from tf_mumt.translation.drafter import Drafter, FileRequest
from tf_mumt.translation.file_job import STDIN, FileJob, destination
from tf_mumt.translation.limits import COLDEST, DEFAULT_BEAM, HOTTEST, WIDEST_BEAM
from tf_mumt.translation.line_input import read_pairs
from tf_mumt.translation.model_folder import ModelFolder, find_model
from tf_mumt.translation.translator import Translator

Record = dict[str, Any]
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}  # to some readers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument(
        "file",
        metavar="FILE",
        type=Path,
        nargs="?",
        help="UTF-8 text, a document or a folder (default: stdin)",
    )
    parser.add_argument("--format", choices=["text"], help="read FILE as lines, whatever its extension")
    parser.add_argument("--to", metavar="LANG", help="the target language; only the prompt can do without it")
    add_search_arguments(parser)
    add_terms_argument(parser)
    parser.add_argument(
        "--output",
        "-o",
        metavar="OUT",
        type=Path,
        help="a file or a folder; one that is there and differs is kept as a numbered backup",
    )
    parser.add_argument(
        "--redraft", action="store_true", help="draft every verse again, though OUT has translations of some"
    )
    parser.add_argument(
        "--json", action="store_true", help="write JSON Lines, with scores, confidence and warnings"
    )
    parser.add_argument(
        "--review", metavar="SHEET", type=Path, help="also write the drafts as .xlsx or .csv, to be corrected"
    )
    parser.add_argument(
        "--corrections",
        metavar="SHEET",
        type=Path,
        help="use a review sheet's corrections in place of drafts",
    )
    parser.add_argument(
        "--n-best",
        metavar="N",
        type=number_in(1, WIDEST_BEAM),
        help="N translations of each line, as JSON Lines",
    )
    parser.add_argument("--sample", action="store_true", help="draw translations at random")
    parser.add_argument(
        "--temperature", metavar="T", type=number_in(COLDEST, HOTTEST), help="of sampling (default: 1)"
    )
    parser.add_argument("--seed", metavar="N", type=int, help="of sampling (default: 0)")
    parser.add_argument(
        "--score", metavar="FILE", type=Path, help="score the translations in this file instead"
    )


def run(arguments: argparse.Namespace) -> None:
    _refuse_contradictions(arguments)
    model = find_model(arguments.model)
    _, targets = model.sides
    to, source = (
        tag and find_language(tag, model.languages) for tag in (arguments.to, arguments.source_language)
    )
    request = FileRequest(
        path=None if str(arguments.file) == "-" else arguments.file,
        output=None if str(arguments.output) in ("-", "/dev/stdout") else arguments.output,
        to=to or targets[-1],
        source=source,
        engine=arguments.engine,
        beam=arguments.beam or DEFAULT_BEAM,
        batch_size=arguments.batch_size,
        n_best=arguments.n_best,
        as_lines=arguments.format == "text" or bool(_options_of_lines(arguments)),
        terms=arguments.terms,
        corrections=arguments.corrections,
        sheet=arguments.review,
        redraft=arguments.redraft,
    )
    if _wants_the_prompt(arguments):
        from tf_mumt.cli.prompt import Prompt

        translator = load_translator(model).for_request(request, notify, notify)
        Prompt(translator, request.to, request.beam, request.engine, source).run()
    elif not to:
        raise MumtError(f"Name the target language with --to. This model has: {', '.join(targets)}.")
    elif arguments.score:
        _score(model, request, arguments)
    else:
        _translate(model, request, arguments)


def _translate(model: ModelFolder, request: FileRequest, arguments: argparse.Namespace) -> None:
    notices: list[str] = []  # held back, so that none falls into the progress bar
    job = FileJob(request, model.languages, model.files(), notices.append)
    if job.total is None:
        keep_memory_flat()
    try:
        translator = load_translator(model).for_request(request, notify, notify)
        drafter = translator.drafter(job)

        def answer(lines: list[str]) -> list[str]:
            return [_line_of(record, arguments) for record in _records(translator, drafter, lines, arguments)]

        with _progress(job.total, request.output) as advance:
            job.run(drafter, advance, answer if _options_of_lines(arguments) else None)
    finally:
        for notice in notices:
            notify(notice)


def _score(model: ModelFolder, request: FileRequest, arguments: argparse.Namespace) -> None:
    pairs, sources = read_pairs(request.path, arguments.score), [request.path or STDIN, arguments.score]
    if pairs.total is None:
        keep_memory_flat()
    outputs = Outputs([*sources, *model.files()], notify)
    with destination(outputs, request.output, file_mode_from(sources)) as output:
        translator = load_translator(model)
        with _progress(pairs.total, request.output) as advance:
            for chunk in pairs.chunks:
                texts, translations = zip(*chunk, strict=True)
                scores = translator.score(texts, translations, request.to, request.batch_size)
                for text, translation, score in zip(texts, translations, scores, strict=True):
                    record = {"text": text, "translation": translation, "score": round(score, 6)}
                    output.write(f"{_line_of(record, arguments)}\n".encode())
                output.flush()
                advance(len(chunk))


def _progress(total: int | None, output: Path | None) -> AbstractContextManager[Callable[[int], None]]:
    """A bar would fall among the translations if they went to the same terminal."""
    return progress_bar(None if output is None and sys.stdout.isatty() else total)


def _options_of_lines(arguments: argparse.Namespace) -> list[str]:
    """These answer line by line, so they read any file as lines."""
    return [
        f"--{name}"
        for name in ("json", "n-best", "sample", "score")
        if vars(arguments)[name.replace("-", "_")]
    ]


def _refuse_contradictions(arguments: argparse.Namespace) -> None:
    if arguments.file and arguments.file.is_dir() and (options := _options_of_lines(arguments)):
        raise MumtError(
            f"{arguments.file} is a folder, and {options[0]} takes one file of lines. Name that file."
        )
    if not arguments.sample and (arguments.temperature, arguments.seed) != (None, None):
        raise MumtError("--temperature and --seed are settings of --sample. Add that, or leave them out.")
    if arguments.sample and arguments.beam:
        raise MumtError("--sample draws translations without a beam. Leave out one of --sample and --beam.")
    if arguments.score and (arguments.sample or arguments.n_best or arguments.beam):
        raise MumtError("--score does not translate, so it takes no --sample, --n-best or --beam.")
    if arguments.review and (arguments.sample or arguments.score):
        raise MumtError("--review lists the best translations, so it takes no --sample or --score.")
    if arguments.terms and (arguments.sample or arguments.score):
        raise MumtError("--sample and --score follow no terms. Leave out --terms.")
    if arguments.corrections and (arguments.sample or arguments.score):
        raise MumtError("--sample and --score use no corrections. Leave out --corrections.")
    if arguments.engine in (PHRASES, BOTH) and (arguments.sample or arguments.score):
        option = "--sample" if arguments.sample else "--score"
        raise MumtError(f"{option} always uses the network. Leave out --engine {arguments.engine}.")


def _wants_the_prompt(arguments: argparse.Namespace) -> bool:
    batch_options = ("file", "output", "json", "n_best", "sample", "score", "review")
    return (
        sys.stdin.isatty() and sys.stdout.isatty() and not any(vars(arguments)[key] for key in batch_options)
    )


def _records(
    translator: Translator, drafter: Drafter, lines: list[str], arguments: argparse.Namespace
) -> Iterable[Record]:
    to, n, batch_size = arguments.to, arguments.n_best or 1, arguments.batch_size
    drafts: list[Draft] = []
    if arguments.sample:
        found = translator.sample(lines, to, n, arguments.temperature or 1.0, arguments.seed or 0, batch_size)
        if arguments.json:
            drafts = translator.as_drafts(lines, found, to, engine=NETWORK, source=arguments.source_language)
    elif arguments.json:
        drafts = drafter.drafts(lines)
        found = [draft.alternatives for draft in drafts]
    else:
        found = drafter.alternatives(lines)
    for line, hypotheses, draft in zip_longest(lines, found, drafts):
        ranked = [{"translation": text, "score": round(score, 6)} for text, score in hypotheses[:n]]
        record: Record = {"text": line, **ranked[0]}
        if draft:
            warnings = [warning.as_json() for warning in draft.warnings]
            record |= {"confidence": round(draft.confidence, 4), "warnings": warnings}
        yield record | ({"alternatives": ranked} if arguments.n_best else {})


def _line_of(record: Record, arguments: argparse.Namespace) -> str:
    if arguments.json or arguments.n_best:
        return json.dumps(record, ensure_ascii=False).translate(_LINE_ENDS)
    return f"{record['score']:.6f}" if arguments.score else record["translation"]
