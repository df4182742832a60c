"""A document's bytes, and its text with what is needed to write text back the same way."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from tf_mumt.errors import DocumentError

LARGEST_TEXT = 64_000_000  # bytes of a text or XML file, and of all the XML that is read from an archive
LARGEST_ARCHIVE = 512_000_000  # bytes, packed or unpacked
DEEPEST = 100  # levels of XML elements or of inline codes

# UTF-32's mark starts with UTF-16's, so it comes first.
_MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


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
        place = f"{self.name}, line {line}" if line else self.name
        file = self.name if isinstance(self.name, Path) else None
        raise DocumentError(f"{place}: {problem}.", file=file, line=line) from None

    def decode(self, declared: str | None = None) -> Text:
        """By the byte-order mark, or else as the file declares, or else as UTF-8."""
        marked = marked_encoding(self.data)
        named = marked or self.encoding or declared or "utf-8"
        try:
            encoding = codecs.lookup(named).name
            text = self.data.decode(encoding)
        except UnicodeDecodeError as error:
            line = self.data[: error.start].decode(named, "replace").count("\n") + 1
            self.refuse(f"this is not {named.upper()} text. Save the file as UTF-8", line)
        except (LookupError, ValueError):
            self.refuse(
                f"it declares the unknown encoding {named[:40]!r}. Save it as UTF-8, and declare that"
            )
        if "\0" in text:
            self.refuse("it holds null bytes, so it is damaged or not text. Save it as UTF-8")
        ends = {"\n": text.count("\n"), "\r\n": 2 * text.count("\r\n"), "\r": text.count("\r")}
        mark = "\ufeff" if marked else ""
        return Text(
            re.sub(r"\r+\n|\r", "\n", text[len(mark) :]), encoding, mark, max(ends, key=ends.__getitem__)
        )

    def declaration(self, pattern: bytes) -> str | None:
        """The first group of a pattern that is looked for before the encoding is known."""
        found = re.search(pattern, self.data[:65_536], re.IGNORECASE)
        return found[1].decode("latin-1") if found else None


def marked_encoding(data: bytes) -> str | None:
    return next((name for name in _MARKED if data.startswith("\ufeff".encode(name))), None)
