"""One file to translate: a document by its segments, and any other file, or a stream, by its lines."""

from collections.abc import Callable, Collection
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from tf_mumt.documents.opening import (
    CATALOGUES,
    FORMATS,
    UNSUPPORTED,
    format_of,
    open_document,
    refuse_unsupported,
)
from tf_mumt.errors import DocumentError, MumtError
from tf_mumt.printable import listed
from tf_mumt.translation.limits import TEXT_BYTES
from tf_mumt.translation.line_input import CHUNK_LINES, LineInput, open_lines

Translate = Callable[[list[str]], list[str]]


class InputFile:
    """One that has been checked whole, unless it is a stream. With no `path`, stdin."""

    def __init__(
        self,
        path: Path | None,
        output: Path | None,
        to: str,
        languages: Collection[str],
        as_lines: bool = False,
        is_corrected: Callable[[str], bool] = lambda text: False,
    ) -> None:
        """A catalogue keeps what `output` has, but for unapproved drafts of texts that are corrected."""
        self.path, self.document, self.kind = path, None, None
        if path and not as_lines:
            refuse_unsupported(path, languages)
            self.kind = format_of(path)
        self.in_place = self.kind in CATALOGUES and _is_same(path, output)
        if not (path and self.kind):
            self._chunks, self.total = open_lines(path)
            return
        if output:
            _refuse_other_format(path, output)
        self.document = open_document(path, to, earlier=output, is_corrected=is_corrected)
        self._chunks, self.total = self._segments()

    def opening(self) -> list[str]:
        """The first texts. A stream is waited for."""
        first = next(self._chunks, [])
        self._chunks = chain([first] if first else [], self._chunks)
        return first

    def translate(self, translate: Translate, output: BinaryIO) -> list[str]:
        """Returns notices for the user."""
        if self.document is None:
            for chunk in self._chunks:
                output.write("".join(f"{line}\n" for line in translate(chunk)).encode())
                output.flush()
            return []
        drafts = [draft for chunk in self._chunks for draft in translate(chunk)]
        segments, notices = self.document.segments, list(self.document.notices)
        drafted = zip(segments, drafts, strict=True)
        if doubtful := [repr(each.plain[:30]) for each, draft in drafted if not each.accepts(draft)]:
            notices.append(
                f"{len(doubtful):,} of {len(segments):,} segments came back empty or with their codes out of place, "
                f"and were mended by guess. Check those that start {listed(doubtful)}"
            )
        output.write(self.document.write(drafts))
        return [f"{self.path}: {notice}." for notice in notices]

    def _segments(self) -> LineInput:
        assert self.document is not None
        for segment in self.document.segments:
            if (size := len(segment.text.encode())) > TEXT_BYTES:
                raise DocumentError(
                    f"{self.path}: the paragraph that starts {segment.plain[:30]!r} has {size:,} bytes; the limit "
                    f"is {TEXT_BYTES:,}. Break it up.",
                    file=self.path,
                )
        texts = [segment.text for segment in self.document.segments]
        starts = range(0, len(texts), CHUNK_LINES)
        return LineInput((texts[at : at + CHUNK_LINES] for at in starts), len(texts))


def _is_same(path: Path | None, output: Path | None) -> bool:
    return bool(path and output and path.exists() and output.exists() and output.samefile(path))


def _refuse_other_format(path: Path, output: Path) -> None:
    own, named = path.suffix.lower(), output.suffix.lower()
    kind = FORMATS[own]
    is_alias = FORMATS.get(named) == kind and kind != "subtitles"  # SRT and WebVTT only share a reader
    names_a_format = named in FORMATS or named in UNSUPPORTED or (kind, named) == ("docx", ".txt")
    if named != own and names_a_format and not is_alias:
        raise MumtError(
            f"The translation of {path} keeps its format. Name a {own} file, not {output}.", file=output
        )
