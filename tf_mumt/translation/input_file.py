"""One file to translate: a document by its segments, and any other file, or a stream, by its lines."""

from collections.abc import Callable, Collection
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from tf_mumt.documents.inline import plain_text
from tf_mumt.documents.opening import (
    CATALOGUES,
    FORMATS,
    SCRIPTURE,
    UNSUPPORTED,
    declared_language,
    format_of,
    is_in_other_language,
    open_document,
    refuse_unsupported,
    starts_as_data,
)
from tf_mumt.documents.segments import Document, Segment
from tf_mumt.errors import DocumentError, MumtError
from tf_mumt.files.blocks import COMPRESSED
from tf_mumt.printable import listed
from tf_mumt.translation.drafter import Drafter
from tf_mumt.translation.limits import TEXT_BYTES
from tf_mumt.translation.line_input import CHUNK_LINES, LineInput, open_lines

Translate = Callable[[list[str]], list[str]]
_RECORDS = (".json", ".jsonl", ".ndjson", ".tsv")  # as --json and --n-best write


class InputFile:
    """One that has been checked whole, unless it is a stream. With no `path`, stdin."""

    def __init__(
        self,
        path: Path | None,
        output: Path | None,
        to: str,
        languages: Collection[str],
        as_lines: bool = False,
        redraft: bool = False,
    ) -> None:
        self.path, self.document, self.kind = path, None, None
        if path and not as_lines:
            refuse_unsupported(path, languages)
            self.kind = format_of(path)
        if not (path and self.kind):
            if path and not as_lines and starts_as_data(path):
                raise DocumentError(
                    f"{path} starts as JSON or XML does. If it is JSON, XLIFF or HTML, give it that extension. "
                    "`--format text` translates each whole line, with its keys and markup.",
                    file=path,
                )
            if output:
                _refuse_structured_name(path, output, languages, as_lines)
            self._chunks, self.total = open_lines(path)
            return
        if output:
            _refuse_other_format(path, output)
        self.document = open_document(path, to, earlier=None if redraft else output)
        self._catalogue = (
            output if output and output.is_file() and not redraft else path
        )  # whose translations are kept
        if output and is_in_other_language(output, to):
            problem = f"is declared as {declared_language(output)!r:.40}. Name another file for {to}."
            raise DocumentError.at(output, problem)
        self._chunks, self.total = self._segments()

    def opening(self) -> list[str]:
        """The first texts. A stream is waited for."""
        first = next(self._chunks, [])
        self._chunks = chain([first] if first else [], self._chunks)
        return first

    def translate(self, drafter: Drafter, translate: Translate, output: BinaryIO) -> list[str]:
        """`translate` asks the `drafter`. Returns notices for the user."""
        if self.document is None:
            for chunk in self._chunks:
                output.write("".join(f"{line}\n" for line in translate(chunk)).encode())
                output.flush()
            return []
        document, notices = self.document, list(self.document.notices)
        self._refuse_other_language(document, drafter)
        if outdated := drafter.begin(document):
            again = f"drafted {outdated:,} of the unapproved translations again, for corrections or terms"
            corrected = f"corrected {outdated:,} of the verses and headings that were there"
            notices.append(corrected if self.kind in SCRIPTURE else again)
        if stay := sum(not each.is_approved for each in document.kept.values()):
            notices.append(
                f"{stay:,} of the translations are not marked as approved, and stay as they are. To draft them "
                f"afresh, empty them in {self._catalogue}, or name a new output"
            )
        answers = (draft for chunk in self._chunks for draft in translate(chunk))
        found = dict(zip(_all_segments(document), answers, strict=True))
        segments = document.segments
        drafts = [found[each] for each in segments]
        drafted = zip(segments, drafts, strict=True)
        if doubtful := [repr(each.plain[:30]) for each, draft in drafted if not each.accepts(draft)]:
            notices.append(
                f"{len(doubtful):,} of {len(segments):,} segments came back empty or with their codes out of place, "
                f"and were mended by guess. Check those that start {listed(doubtful)}"
            )
        output.write(self.document.write(drafts))
        return [f"{self.path}: {notice}." for notice in notices]

    def _refuse_other_language(self, document: Document, drafter: Drafter) -> None:
        """Where the catalogue declares none, by its translations."""
        if document.kept and not declared_language(self._catalogue):
            texts = [each.plain for passage in document.kept for each in passage.segments]
            translations = [plain_text(each.content) for each in document.kept.values()]
            if language := drafter.other_language(texts, translations):
                problem = f"holds translations into {language}, and the drafts would be mixed with them."
                raise DocumentError.at(
                    self._catalogue, f"{problem} Translate the template into a file of its own."
                )

    def _segments(self) -> LineInput:
        assert self.document is not None
        for segment in (segments := _all_segments(self.document)):
            if (size := len(segment.text.encode())) > TEXT_BYTES:
                raise DocumentError(
                    f"{self.path}: the paragraph that starts {segment.plain[:30]!r} has {size:,} bytes; the limit "
                    f"is {TEXT_BYTES:,}. Break it up.",
                    file=self.path,
                )
        texts = [segment.text for segment in segments]
        starts = range(0, len(texts), CHUNK_LINES)
        return LineInput((texts[at : at + CHUNK_LINES] for at in starts), len(texts))


def _all_segments(document: Document) -> list[Segment]:
    return [segment for passage in document.passages for segment in passage.segments]


def is_filled_in_place(path: Path | None, output: Path | None) -> bool:
    is_same = path and output and path.exists() and output.exists() and output.samefile(path)
    return bool(path and is_same and format_of(path) in CATALOGUES)


def _refuse_structured_name(
    path: Path | None, output: Path, languages: Collection[str], as_lines: bool
) -> None:
    """For lines. Plain text passes for Markdown, and a file that is read as lines keeps its kind."""
    named = output.suffix.lower()
    is_structured = named in UNSUPPORTED or FORMATS.get(named) not in (None, "markdown")
    is_own = named == path.suffix.lower() if path else as_lines and named != ".docx"
    fits = is_own or named[1:] in languages or as_lines and named in _RECORDS
    if named in COMPRESSED or is_structured and not fits:
        raise MumtError(
            f"The translation of {path or 'the input'} is plain text. Name a .txt file, not {output}.",
            file=output,
        )


def _refuse_other_format(path: Path, output: Path) -> None:
    own, named = path.suffix.lower(), output.suffix.lower()
    kind = FORMATS.get(own, own)
    is_alias = FORMATS.get(named) == kind and kind != "subtitles"  # SRT and WebVTT only share a reader
    names_a_format = named in FORMATS or named in UNSUPPORTED or (kind, named) == ("docx", ".txt")
    if named != own and names_a_format and not is_alias:
        raise MumtError(
            f"The translation of {path} keeps its format. Name a {own} file, not {output}.", file=output
        )
