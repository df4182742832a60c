"""Translation memories, read as a stream.

Expat opens nothing by itself, and is given no handler that would, so a DTD or an outside entity is
never fetched. Declared entities, the stuff of XML bombs, are refused.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NoReturn
from xml.parsers import expat

from tf_mumt.data.readers.labels import Labels, fold, listed
from tf_mumt.data.readers.lines import decode, read_blocks
from tf_mumt.data.readers.rows import Record
from tf_mumt.errors import CorpusError

DEEPEST_XML = 100
LARGEST_UNIT = 4_000_000  # bytes from the end of one unit to the end of the next
_INLINE_CODES = {"bpt", "ept", "it", "ph", "ut"}
_SPACING_CODES = {"lb", "x-lb", "tab", "x-tab"}


def read_tmx(path: Path, encoding: str | None, labels: Labels) -> Iterator[Record]:
    """XML declares its own encoding; `encoding` overrules that."""
    blocks: Iterable[bytes] = read_blocks(path)
    if encoding:
        blocks = (text.encode(errors="replace") for text in decode(blocks, path, encoding))
    memory = _Memory(path, labels, expat.ParserCreate("utf-8" if encoding else None))
    unfinished = 0
    for block in blocks:
        units = memory.feed(block)
        unfinished = 0 if units else unfinished + len(block)
        if unfinished > LARGEST_UNIT:
            memory.refuse(f"a translation unit is larger than the limit of {LARGEST_UNIT:,} bytes")
        yield from units
    yield from memory.feed(b"", last=True)
    if not memory.paired:
        raise CorpusError(
            f"{path} has no translation unit with {labels.wanted}; it has {listed(sorted(memory.codes))}. "
            "Correct `languages`, or match them with `columns: {LANGUAGE: CODE, ...}` beside the file's path.",
            file=path,
        )


class _Memory:
    def __init__(self, path: Path, labels: Labels, parser: Any) -> None:
        self.paired = False
        self.codes: set[str] = set()
        self._path, self._labels, self._parser = path, labels, parser
        self._units: list[Record] = []
        self._segments: dict[str, str] = {}
        self._parts: list[str] | None = None  # inside a segment
        self._code = ""
        self._line = self._depth = self._open_inline_codes = 0
        parser.buffer_text = parser.specified_attributes = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._entity

    def feed(self, block: bytes, last: bool = False) -> list[Record]:
        try:
            self._parser.Parse(block, last)
        except expat.ExpatError as error:
            if expat.ErrorString(error.code) == expat.errors.XML_ERROR_NO_ELEMENTS:
                self.refuse("the file is empty or cut short. Export or copy it again")
            if expat.ErrorString(error.code) == expat.errors.XML_ERROR_BAD_CHAR_REF:
                self.refuse(
                    f"the &#...; at column {error.offset + 1} stands for a character that XML forbids, such as a "
                    "control character. Remove it"
                )
            self.refuse(
                f"not well-formed XML at column {error.offset + 1} ({expat.ErrorString(error.code)}). Look for a "
                "bare & or <, or a file cut short. If the encoding is not the one that the file declares, "
                "set `encoding` beside its path"
            )
        except (ValueError, LookupError) as error:
            self.refuse(
                f"the declared encoding cannot be used ({error}). Set `encoding` beside the file's path"
            )
        units, self._units = self._units, []
        return units

    def refuse(self, problem: str) -> NoReturn:
        line = self._parser.CurrentLineNumber
        raise CorpusError(f"{self._path}, line {line}: {problem}.", file=self._path, line=line) from None

    def _entity(self, name: str, *_: object) -> None:
        self.refuse(
            f"the XML entity {name[:40]!r} is not supported. Write out the characters that it stands for"
        )

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2].lower()
        self._depth += 1
        if self._depth > DEEPEST_XML:
            self.refuse(f"elements are nested deeper than the limit of {DEEPEST_XML} levels")
        if self._depth == 1 and name != "tmx":
            self.refuse(f"this is not TMX: it starts with <{name[:40]}>, not <tmx>. Export it as TMX")
        if name in _INLINE_CODES:
            if attributes.get("type", "").lower() in _SPACING_CODES:  # all that parts two words
                self._characters(" ")
            self._open_inline_codes += 1
        elif name == "tu":
            self._line, self._segments = self._parser.CurrentLineNumber, {}
        elif name == "tuv":
            self._code = fold(attributes.get("xml:lang") or attributes.get("lang", ""))
            if not self._code:
                self.refuse("a <tuv> has no xml:lang to give its language")
        elif name == "seg":
            self._parts = []

    def _characters(self, text: str) -> None:
        if self._parts is not None and not self._open_inline_codes:
            self._parts.append(text)

    def _end(self, name: str) -> None:
        name = name.rpartition(":")[2].lower()
        self._depth -= 1
        if name in _INLINE_CODES:
            self._open_inline_codes -= 1
        elif name == "seg" and self._parts is not None:
            self._segments.setdefault(self._code, "".join(self._parts))
            self._parts = None
        elif name == "tu":
            codes = tuple(self._segments)
            positions = self._labels.positions(codes, self._path, self._line)
            self._units.append(
                (self._line, {tag: self._segments[codes[at]] for tag, at in positions.items()})
            )
            self.paired |= len(positions) > 1
            if len(self.codes) < 100:
                self.codes.update(codes)
