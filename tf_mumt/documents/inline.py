"""Text with inline codes: the form that every format is read into and written from."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from tf_mumt.documents.limits import TooDeep
from tf_mumt.documents.source import DEEPEST


class Role(Enum):
    """What a code is to the sentence around it."""

    PAIR = auto()  # around some of its words, as bold is
    LINK = auto()  # a pair; in a row of nothing else, as in a menu, each is a text of its own
    WORD = auto()  # one of its words, but never translated: a format field, a piece of program code
    MARK = auto()  # no part of it: a bookmark, or a footnote, whose content is a text of its own
    SPACE = auto()  # a break that it runs over unless it has ended: a line of poetry
    BREAK = auto()  # a break that ends it unless it plainly runs on: <br>
    BOUNDARY = auto()  # its end


PAIRED = (Role.PAIR, Role.LINK)
SPACING = (Role.SPACE, Role.BREAK)


@dataclass(eq=False, slots=True)
class Code:
    markup: Any  # the format's own: a string, or XML elements
    role: Role
    content: list[Any] = field(default_factory=list)
    closing: Any = ""
    plain: str = ""  # how a word reads
    ordered: bool = False  # such codes must keep their order, as %s and %d must
    line: int = 0
    place: str = ""  # of the text after a boundary, such as MRK 4:3
    look: Hashable = None  # in a Word file, what tells bold from italics


Content = list[str | Code]  # its strings are as the file spells them


class Spelling(NamedTuple):
    """From a format's way of writing characters to the characters, and back."""

    unescape: Callable[[str], str] = str
    escape: Callable[[str], str] = str


VERBATIM = Spelling()


class Builder:
    """Pairs the codes of a flat stream. One that finds no partner stands alone and keeps its order."""

    def __init__(self) -> None:
        self._content: Content = []
        self._open: list[tuple[Hashable, Code]] = []

    def add(self, node: str | Code) -> None:
        if node:
            (self._open[-1][1].content if self._open else self._content).append(node)

    def open(self, key: Hashable, code: Code) -> None:
        if len(self._open) == DEEPEST:
            raise TooDeep
        self.add(code)
        self._open.append((key, code))

    def close(self, key: Hashable, markup: Any) -> None:
        if all(key != other for other, _ in self._open):
            self.add(Code(markup, Role.MARK, ordered=True))
            return
        while self._open[-1][0] != key:
            self._unpair()
        self._open.pop()[1].closing = markup

    def end(self, code: Code) -> None:
        """Adds a code that no pair may enclose."""
        self.finish().append(code)

    def finish(self) -> Content:
        while self._open:
            self._unpair()
        return self._content

    def _unpair(self) -> None:
        code = self._open.pop()[1]
        content, code.content, code.role, code.ordered = code.content, [], Role.MARK, True
        for node in content:
            self.add(node)


def plain_text(content: Iterable[str | Code], spelling: Spelling = VERBATIM) -> str:
    """Without codes or footnotes, and with single spaces."""

    def read(node: str | Code) -> str:
        if isinstance(node, str):
            return spelling.unescape(node)
        if node.role in (*PAIRED, Role.WORD):
            return node.plain + "".join(map(read, node.content))
        return "" if node.role is Role.MARK else " "

    return " ".join(
        filter(None, "".join(map(read, content)).replace("\n", " ").replace("\t", " ").split(" "))
    )


def spell(content: Iterable[str | Code]) -> str:
    """For a format whose markup is strings."""
    return "".join(
        node if isinstance(node, str) else node.markup + spell(node.content) + node.closing
        for node in content
    )
