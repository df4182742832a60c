"""A document's bytes, and its text with what is needed to write text back the same way."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from tf_mumt.errors import DocumentError
from tf_mumt.files.decoding import declared_encoding, decode, marked_encoding

LARGEST_TEXT = 64_000_000  # bytes of a text or XML file, and of all the XML that is read from an archive
LARGEST_ARCHIVE = 512_000_000  # bytes, packed or unpacked
DEEPEST = 100  # levels of elements or of inline codes


@dataclass(frozen=True)
class Text:
    text: str  # with LF for every line end, and no byte-order mark
    encoding: str
    mark: str
    line_end: str

    def encode(self, text: str, errors: str = "strict") -> bytes:
        return (self.mark + text.replace("\n", self.line_end)).encode(self.encoding, errors)

    def can_spell(self, text: str) -> bool:
        return text.encode(self.encoding, "ignore").decode(self.encoding) == text


@dataclass(frozen=True)
class Source:
    name: Path | str
    data: bytes
    encoding: str | None = None  # overrules what the file declares

    @classmethod
    def read(cls, path: Path, encoding: str | None = None) -> "Source":
        limit = LARGEST_ARCHIVE if path.suffix.lower() == ".docx" else LARGEST_TEXT
        try:
            if (size := path.stat().st_size) > limit:
                cls(path, b"").refuse(f"it has {size:,} bytes; the limit is {limit:,}. Split it into parts")
            return cls(path, path.read_bytes(), encoding)
        except FileNotFoundError:
            raise DocumentError(f"{path} does not exist.", file=path) from None

    def refuse(self, problem: str, line: int | None = None) -> NoReturn:
        raise DocumentError.at(self.name, f": {problem}.", line) from None

    def decode(self, declared: str | None = None) -> Text:
        """By the byte-order mark, or else as the file declares, or else as UTF-8."""
        marked = marked_encoding(self.data)
        named = marked or self.encoding or declared or "utf-8"
        text = "".join(decode([self.data], self.name, named))
        ends = {"\n": text.count("\n"), "\r\n": 2 * text.count("\r\n"), "\r": text.count("\r")}
        line_end, mark = max(ends, key=ends.__getitem__), "\ufeff" if marked else ""
        return Text(re.sub(r"\r+\n|\r", "\n", text), codecs.lookup(named).name, mark, line_end)

    def declaration(self, pattern: bytes) -> str | None:
        return declared_encoding(self.data, pattern)
