"""A file with all that its reader needs to know, and what the reader found worth reporting."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from tf_mumt.errors import CorpusError
from tf_mumt.files.lines import decode, read_blocks, split_lines


@dataclass(frozen=True, eq=False)
class CorpusFile:
    path: Path
    format: str  # a key of formats.TITLES
    encoding: str | None = None  # None: the one that the file declares, or UTF-8
    format_1: bool = False  # read as a run of format 1 read it, so that the run can resume
    head_only: bool = False  # for a preview: the first block alone
    notes: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # what else it holds

    def note(self, remark: str) -> None:
        if remark not in self.notes:
            self.notes.append(remark)

    def blocks(self) -> Iterator[bytes]:
        return read_blocks(self.path, every_stream=not self.format_1)

    def content(self, limit: int) -> bytes:
        content = bytearray()
        for block in self.blocks():
            content += block
            if len(content) > limit:
                raise CorpusError(
                    f"{self.path} is larger than the limit of {limit:,} bytes. Split it into parts.",
                    file=self.path,
                )
        return bytes(content)

    def texts(self) -> Iterator[str]:
        return decode(self.blocks(), self.path, self.encoding)

    def chunks(self) -> Iterator[list[str]]:
        return islice(split_lines(self.texts(), self.path), 1 if self.head_only else None)

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(self.chunks())
