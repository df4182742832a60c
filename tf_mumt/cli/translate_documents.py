"""`mumt translate` for a document or a folder."""

import argparse
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO

from tf_mumt.cli.reviewing import Review
from tf_mumt.cli.translating import load_translator, progress_bar, with_terms_and_corrections
from tf_mumt.documents.opening import UNSUPPORTED, format_of
from tf_mumt.errors import MumtError
from tf_mumt.translation.files import InputFile, InputFolder, Translate
from tf_mumt.translation.limits import DEFAULT_BEAM

Destination = Callable[[Path | None], AbstractContextManager[BinaryIO]]
_OF_LINES = {"json": "--json", "n_best": "--n-best", "sample": "--sample", "score": "--score"}


def applies(arguments: argparse.Namespace) -> bool:
    """The options that answer line by line read any file as lines."""
    path = arguments.file
    if path is None:
        return False
    of_lines = [flag for name, flag in _OF_LINES.items() if vars(arguments)[name]]
    if path.is_dir() and of_lines:
        raise MumtError(f"{path} is a folder, and {of_lines[0]} takes one file of lines. Name that file.")
    is_document = bool(format_of(path)) or path.suffix.lower() in UNSUPPORTED
    return path.is_dir() or is_document and arguments.format != "text" and not of_lines


def run(
    arguments: argparse.Namespace, languages: tuple[str, ...], destination: Destination, review: Review | None
) -> None:
    """The input is checked before the model is loaded."""
    path, output = arguments.file, arguments.output
    if path.is_dir():
        if output is None or str(output) == "-":
            raise MumtError(f"{path} is a folder. Name one for the translations with -o.")
        folder = InputFolder(path, output, arguments.to, languages, arguments.format == "text")
        notices = _with_model(arguments, review, folder.total, folder.translate)
    else:
        file = InputFile(path, arguments.to)
        if output:
            file.refuse_unfit_output(output)
        with destination(output) as written:
            if written.isatty() and format_of(path) == "docx":
                raise MumtError("A Word file cannot be shown in a terminal. Name a file for it with -o.")
            total = None if written.isatty() else file.total
            notices = _with_model(
                arguments, review, total, lambda translate: file.translate(translate, written)
            )
    for notice in notices:
        print(f"mumt: {notice}", file=sys.stderr)


def _with_model(
    arguments: argparse.Namespace,
    review: Review | None,
    total: int | None,
    work: Callable[[Translate], list[str]],
) -> list[str]:
    translator = with_terms_and_corrections(load_translator(arguments.model), arguments)
    beam, choice = (
        arguments.beam or DEFAULT_BEAM,
        {"engine": arguments.engine, "source": arguments.source_language},
    )
    with progress_bar(total, "segments") as advance:

        def translate(texts: list[str]) -> list[str]:
            if review:
                drafts = [draft.text for draft in review.drafts(translator, texts)]
            else:
                drafts = translator.translate(texts, arguments.to, beam, arguments.batch_size, **choice)
            advance(len(texts))
            return drafts

        notices = work(translate)
    if review:
        review.write()
    return notices
