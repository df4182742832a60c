"""XML, read as a stream.

Expat opens nothing by itself, and is given no handler that would, so a DTD or an outside entity is
never fetched. Declared entities, the stuff of XML bombs, are refused.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Generic, NoReturn, TypeVar
from xml.parsers import expat

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.errors import CorpusError

DEEPEST_XML = 100
LARGEST_UNIT = 4_000_000  # bytes from the end of one unit to the end of the next

Unit = TypeVar("Unit")


class XmlStream(ABC, Generic[Unit]):
    """A format's handlers add each unit to `finished` as it ends."""

    root: str
    unit_name: str

    def __init__(self, file: CorpusFile) -> None:
        self.finished: list[Unit] = []
        self._file, self._depth = file, 0
        self._parser = parser = expat.ParserCreate("utf-8" if file.encoding else None)
        parser.buffer_text = parser.specified_attributes = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self.characters
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._entity

    @abstractmethod
    def start(self, name: str, attributes: dict[str, str]) -> None: ...

    @abstractmethod
    def characters(self, text: str) -> None: ...

    @abstractmethod
    def end(self, name: str) -> None: ...

    @property
    def line(self) -> int:
        return self._parser.CurrentLineNumber

    def units(self) -> Iterator[Unit]:
        """XML declares its own encoding; the file's `encoding` overrules that."""
        blocks: Iterable[bytes] = self._file.blocks()
        if self._file.encoding:
            blocks = (text.encode(errors="replace") for text in self._file.texts())
        unfinished = 0
        for block in blocks:
            units = self._feed(block)
            unfinished = 0 if units else unfinished + len(block)
            if unfinished > LARGEST_UNIT:
                self.refuse(f"{self.unit_name} is larger than the limit of {LARGEST_UNIT:,} bytes")
            yield from units
        yield from self._feed(b"", last=True)

    def refuse(self, problem: str) -> NoReturn:
        path = self._file.path
        raise CorpusError(f"{path}, line {self.line}: {problem}.", file=path, line=self.line) from None

    def _feed(self, block: bytes, last: bool = False) -> list[Unit]:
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
        units, self.finished = self.finished, []
        return units

    def _entity(self, name: str, *_: object) -> None:
        self.refuse(
            f"the XML entity {name[:40]!r} is not supported. Write out the characters that it stands for"
        )

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2].lower()
        self._depth += 1
        if self._depth > DEEPEST_XML:
            self.refuse(f"elements are nested deeper than the limit of {DEEPEST_XML} levels")
        if self._depth == 1 and name != self.root:
            title = self.root.upper()
            self.refuse(
                f"this is not {title}: it starts with <{name[:40]}>, not <{self.root}>. Export it as {title}"
            )
        self.start(name, attributes)

    def _end(self, name: str) -> None:
        self._depth -= 1
        self.end(name.rpartition(":")[2].lower())
