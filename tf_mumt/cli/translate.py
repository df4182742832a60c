"""`mumt translate`: a prompt on a terminal, and otherwise one line out for each line in."""

import argparse
import json
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO

from tf_mumt.cli import translate_documents
from tf_mumt.cli.reviewing import Review
from tf_mumt.cli.translating import (
    add_search_arguments,
    add_terms_argument,
    load_translator,
    number_in,
    progress_bar,
    with_terms_and_corrections,
)
from tf_mumt.errors import MumtError
from tf_mumt.files.atomic import atomic_file
from tf_mumt.languages import find_language
from tf_mumt.results import BOTH, NETWORK, PHRASES
from tf_mumt.review.quality.drafts import Draft
from tf_mumt.tensorflow_startup import keep_memory_flat
from tf_mumt.translation.limits import COLDEST, DEFAULT_BEAM, HOTTEST, WIDEST_BEAM
from tf_mumt.translation.line_input import LineInput, open_lines, read_pairs
from tf_mumt.translation.model_folder import find_model
from tf_mumt.translation.translator import Translator

Record = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", type=Path, help="a run, a SavedModel, a lite file or a .keras file"
    )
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
        help="a file or a folder; each file is written whole, or not at all",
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
    languages = find_model(arguments.model).languages
    if arguments.to is not None:
        arguments.to = languages[find_language(arguments.to, languages)]
    if arguments.source_language is not None:
        find_language(arguments.source_language, languages)
    if _wants_the_prompt(arguments):
        from tf_mumt.cli.prompt import Prompt

        translator = with_terms_and_corrections(load_translator(arguments.model), arguments)
        to, beam = arguments.to or languages[-1], arguments.beam or DEFAULT_BEAM
        Prompt(translator, to, beam, arguments.engine, arguments.source_language).run()
        return
    if arguments.to is None:
        raise MumtError(f"Name the target language with --to. This model has: {', '.join(languages)}.")
    review = Review(arguments) if arguments.review else None
    if translate_documents.applies(arguments):
        translate_documents.run(arguments, languages, _destination, review)
        return

    lines: LineInput = (
        read_pairs(arguments.file, arguments.score) if arguments.score else open_lines(arguments.file)
    )
    if lines.total is None:
        keep_memory_flat()
    with _destination(arguments.output) as output:
        translator = with_terms_and_corrections(load_translator(arguments.model), arguments)
        answer = _scores if arguments.score else partial(_translations, review=review)
        show = _format(arguments)
        # A bar would fall among the translations if they went to the same terminal.
        with progress_bar(None if output.isatty() else lines.total) as advance:
            for chunk in lines.chunks:
                records = answer(translator, chunk, arguments)
                output.write("".join(f"{show(record)}\n" for record in records).encode())
                output.flush()
                advance(len(chunk))
        if review:
            review.write()


def _refuse_contradictions(arguments: argparse.Namespace) -> None:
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


def _destination(path: Path | None) -> AbstractContextManager[BinaryIO]:
    if path is None or str(path) in ("-", "/dev/stdout"):
        return nullcontext(sys.stdout.buffer)
    if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
        return path.open("wb")
    if not path.parent.is_dir():
        raise MumtError(f"{path} cannot be written: there is no folder {path.parent}.")
    return _whole_file(path.resolve())


@contextmanager
def _whole_file(path: Path) -> Iterator[BinaryIO]:
    """Not even SIGTERM or SIGHUP leaves a part behind."""

    def end(number: int, _: object) -> None:  # raises nothing: TensorFlow's import could swallow it
        Path(file.name).unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    # Under nohup, SIGHUP stays ignored. Windows has none.
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [each for each in endings if signal.getsignal(each) == signal.SIG_DFL]
    with atomic_file(path) as file:
        for number in fatal:
            signal.signal(number, end)
        try:
            yield file
        finally:
            for number in fatal:
                signal.signal(number, signal.SIG_DFL)


def _translations(
    translator: Translator, lines: list[str], arguments: argparse.Namespace, review: Review | None
) -> Iterable[Record]:
    to, n, batch_size = arguments.to, arguments.n_best or 1, arguments.batch_size
    beam, source = arguments.beam or DEFAULT_BEAM, arguments.source_language
    drafts: list[Draft] = []
    if arguments.sample:
        found = translator.sample(lines, to, n, arguments.temperature or 1.0, arguments.seed or 0, batch_size)
        if arguments.json:
            drafts = translator.as_drafts(lines, found, to, engine=NETWORK, source=source)
    elif review:
        drafts = review.drafts(translator, lines)
        found = [draft.alternatives for draft in drafts]
    elif arguments.json:
        drafts = translator.drafts(lines, to, beam, batch_size, n=n, engine=arguments.engine, source=source)
        found = [draft.alternatives for draft in drafts]
    else:
        found = translator.alternatives(
            lines, to, n, beam, batch_size, engine=arguments.engine, source=source
        )
    for line, hypotheses, draft in zip_longest(lines, found, drafts):
        ranked = [{"translation": text, "score": round(score, 6)} for text, score in hypotheses[:n]]
        record: Record = {"text": line, **ranked[0]}
        if draft:
            warnings = [warning.as_json() for warning in draft.warnings]
            record |= {"confidence": round(draft.confidence, 4), "warnings": warnings}
        yield record | ({"alternatives": ranked} if arguments.n_best else {})


def _scores(
    translator: Translator, pairs: list[tuple[str, str]], arguments: argparse.Namespace
) -> Iterable[Record]:
    texts, translations = zip(*pairs, strict=True)
    scores = translator.score(texts, translations, arguments.to, arguments.batch_size)
    for (text, translation), score in zip(pairs, scores, strict=True):
        yield {"text": text, "translation": translation, "score": round(score, 6)}


def _format(arguments: argparse.Namespace) -> Callable[[Record], str]:
    if arguments.json or arguments.n_best:
        # Some readers end a line at these characters too.
        escapes = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}
        return lambda record: json.dumps(record, ensure_ascii=False).translate(escapes)
    return lambda record: f"{record['score']:.6f}" if arguments.score else record["translation"]
