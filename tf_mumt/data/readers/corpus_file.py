"""A file with all that its reader needs to know, and what the reader found worth reporting."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from tf_mumt.documents.source import LARGEST_ARCHIVE, LARGEST_TEXT, Source
from tf_mumt.errors import CorpusError
from tf_mumt.files.blocks import read_blocks
from tf_mumt.files.decoding import declared_encoding, decode
from tf_mumt.files.lines import split_lines
from tf_mumt.files.xml import DECLARATION, Element, stream_xml


@dataclass(frozen=True, eq=False)
class CorpusFile:
    path: Path
    format: str  # a key of formats.TITLES
    encoding: str | None = None  # None: the one that the file declares, or UTF-8
    head_only: bool = False  # for a preview: the first block alone
    notes: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # what else it holds

    def note(self, remark: str) -> None:
        if remark not in self.notes:
            self.notes.append(remark)

    def error(self, problem: str, line: int | None = None) -> CorpusError:
        return CorpusError.at(self.path, problem, line)

    def content(self, limit: int) -> bytes:
        content = bytearray()
        for block in read_blocks(self.path):
            content += block
            if len(content) > limit:
                raise self.error(f"is larger than the limit of {limit:,} bytes. Split it into parts.")
        return bytes(content)

    def document(self) -> Source:
        """For the parsers of tf_mumt.documents, which take a file whole."""
        limit = LARGEST_ARCHIVE if self.format == "docx" else LARGEST_TEXT
        return Source(self.path, self.content(limit), self.encoding)

    def elements(self, unit: str) -> Iterator[Element]:
        """Those of one name, in an XML format that is named after its root."""
        encoding = self.encoding or declared_encoding(next(read_blocks(self.path), b""), DECLARATION)
        return stream_xml(decode(read_blocks(self.path), self.path, encoding), self.path, self.format, unit)

    def chunks(self) -> Iterator[list[str]]:
        texts = decode(read_blocks(self.path), self.path, self.encoding)
        return islice(split_lines(texts, self.path), 1 if self.head_only else None)

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(self.chunks())
