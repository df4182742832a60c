"""Bytes into text, in the encoding that is stated or declared. Nothing is guessed."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from tf_mumt.errors import DocumentError

# UTF-32's mark starts with UTF-16's, so it comes first.
_MARKS = {
    "\ufeff".encode(name): name for name in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
}


class NotTextError(DocumentError):
    """Bytes that are not text in their encoding."""

    def name_the_setting(self) -> None:
        """For a caller whose user has one."""
        self.args = (f"{self} Or name its encoding beside its path, as in `encoding: cp1252`.",)


def decode(blocks: Iterable[bytes], name: Path | str, encoding: str | None = None) -> Iterator[str]:
    """By the byte-order mark, which is dropped, or else as `encoding`, or else as UTF-8."""
    blocks, head = iter(blocks), b""
    while any(mark.startswith(head) for mark in _MARKS) and (more := next(blocks, b"")):
        head += more
    if marked := marked_encoding(head):
        head = head.removeprefix("\ufeff".encode(marked))
    encoding, line = marked or encoding or "utf-8", 1
    try:
        "\n".encode(encoding)  # fails for a codec that is not for text
    except (LookupError, ValueError):
        problem = f"declares the unknown encoding {encoding[:40]!r}. Save it as UTF-8, and declare that."
        raise NotTextError.at(name, problem) from None
    try:
        for text in codecs.iterdecode(chain([head], blocks), encoding):
            before, nul, _ = text.partition("\0")
            line += before.count("\n")
            if nul:
                raise UnicodeError
            yield text
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].decode(error.encoding, "replace").count("\n")
        raise NotTextError.at(name, f"is not {encoding.upper()} text. Save it as UTF-8 text.", line) from None


def marked_encoding(head: bytes) -> str | None:
    return next((name for mark, name in _MARKS.items() if head.startswith(mark)), None)


def declared_encoding(head: bytes, pattern: bytes) -> str | None:
    """The first group of a format's declaration, which is in ASCII."""
    found = re.search(pattern, head[:65_536], re.IGNORECASE)
    return found[1].decode("latin-1") if found else None
