"""A Word paragraph as text with codes.

Word cuts text into runs wherever it was edited, even within a word. Here runs that look alike are joined. The
commonest look is the paragraph's own, and each other one is a pair around its words.
"""

import copy
import itertools
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from tf_mumt.documents.inline import Code, Content, Role
from tf_mumt.documents.limits import TooDeep
from tf_mumt.documents.source import DEEPEST
from tf_mumt.files.xml import XML, Element, name_of

_CONTAINERS = ("hyperlink", "ins", "moveTo", "smartTag", "customXml", "sdt", "dir", "bdo")
_PROPERTIES = ("pPr", "rPr", "smartTagPr", "customXmlPr")
_RECOMPUTED = ("proofErr", "lastRenderedPageBreak")  # by Word, when it opens the file
_UNSEEN = (
    "lang",
    "noProof",
    "spacing",
    "kern",
    "webHidden",
    "rtl",
    "cs",
)  # properties that make no other look
_CHARACTERS = {"noBreakHyphen": "\u2011", "softHyphen": ""}
_ROLES = {
    **dict.fromkeys(("tab", "ptab", "fldChar", "instrText"), Role.BOUNDARY),
    **dict.fromkeys(("br", "cr"), Role.BREAK),
    **dict.fromkeys(("fldSimple", "oMath", "sym", "object", "ruby"), Role.WORD),
}


class _Piece(NamedTuple):
    """A child of a run, or a sibling of runs."""

    element: Element
    run: Element | None


class _Look(NamedTuple):
    run: Element  # one that has it


class _Container(NamedTuple):
    element: Element
    look: _Look | None  # of the text within


class _Link(NamedTuple):
    """A field whose text is its author's, as a hyperlink's is."""

    pieces: list[_Piece]  # from its start to its text
    look: _Look | None


class Paragraph:
    def __init__(self, element: Element) -> None:
        self.element = element
        self._w = element.tag.removesuffix("p")
        self._look: _Look | None = None

    def read(self) -> Content:
        content, self._look = self._content(self._pieces(self.element))
        return content

    def write(self, content: Content) -> None:
        self._refill(self.element, content, self._look)

    def _pieces(self, parent: Element) -> list[_Piece]:
        pieces = []
        for child in parent:
            pieces += (
                [_Piece(each, child) for each in child]
                if child.tag == self._w + "r"
                else [_Piece(child, None)]
            )
        return [piece for piece in pieces if name_of(piece.element) not in (*_PROPERTIES, *_RECOMPUTED)]

    def _content(self, pieces: list[_Piece], depth: int = 0) -> tuple[Content, _Look | None]:
        if depth > DEEPEST:
            raise TooDeep
        nodes = list(self._nodes(pieces, depth))
        lengths: Counter[Hashable] = Counter()
        looks: dict[Hashable, _Look] = {}
        for node, run in nodes:
            if isinstance(node, str):
                lengths[key := self._key(run)] += len(node.strip())
                looks.setdefault(key, _Look(run))
        # Text with no look of its own is the ground, however little of it there is.
        own = () if lengths[()] else max(lengths, key=lengths.__getitem__, default=())
        content: Content = []
        pair: Code | None = None
        waiting: Content = []  # marks, which do not end a look if it goes on behind them
        for node, run in nodes:
            if isinstance(node, Code) and node.role is Role.MARK:
                waiting.append(node)
                continue
            key = self._key(run) if isinstance(node, str) else own
            if pair and key != own and pair.markup is looks[key]:
                pair.content += [*waiting, node]
            else:
                pair = None if key == own else Code(looks[key], Role.PAIR, [node], look=key)
                content += [*waiting, pair or node]
            waiting = []
        return content + waiting, looks.get(own)

    def _nodes(self, pieces: list[_Piece], depth: int) -> Iterator[tuple[str | Code, Element]]:
        fields, at = self._fields(pieces), 0
        while at < len(pieces):
            element, run = pieces[at]
            name, (separator, end) = name_of(element), fields.get(at, (at, at))
            if end > at:
                yield self._field(pieces[at : separator + 1], pieces[separator + 1 : end + 1], depth), run
            elif run is not None and (name == "t" or name in _CHARACTERS):
                yield _CHARACTERS.get(name, element.text or ""), run
            elif name in _CONTAINERS or self._is_link(element.get(self._w + "instr", "")):
                content, look = self._content(self._pieces(self._inside(element)), depth + 1)
                yield Code(_Container(element, look), Role.PAIR, content), run
            else:
                role = _ROLES.get(name, Role.MARK)
                shown = self._text([pieces[at]]) if role is Role.WORD else ""
                yield Code([pieces[at]], role, plain=shown, ordered=name.endswith(("Start", "End"))), run
            at = end + 1

    def _inside(self, container: Element) -> Element:
        """A content control holds its runs one level down."""
        return next(container.iterchildren(self._w + "sdtContent"), container)

    def _fields(self, pieces: list[_Piece]) -> dict[int, tuple[int, int]]:
        """From the start of each field that also ends here, to the end of its instruction and its own end."""
        fields, started = {}, []
        for at, (element, _) in enumerate(pieces):
            kind = element.get(self._w + "fldCharType")
            if kind == "begin":
                started.append([at, at])
            elif kind == "separate" and started:
                started[-1][1] = at
            elif kind == "end" and started:
                start, separator = started.pop()
                fields[start] = (separator, at)
        return fields

    def _field(self, instruction: list[_Piece], result: list[_Piece], depth: int) -> Code:
        """Word computes a field's text, except a hyperlink's and what was typed into a form."""
        if not self._is_link(self._text(instruction, "instrText")):
            return Code(instruction + result, Role.WORD, plain=self._text(result))
        content, look = self._content(result[:-1], depth + 1)
        return Code(_Link(instruction, look), Role.PAIR, content, result[-1:])

    @staticmethod
    def _is_link(instruction: str) -> bool:
        return instruction.lstrip().upper().startswith(("HYPERLINK", "FORMTEXT"))

    def _text(self, pieces: list[_Piece], name: str = "t") -> str:
        return "".join(each.text or "" for piece in pieces for each in piece.element.iter(self._w + name))

    def _key(self, run: Element) -> Hashable:
        """What tells one look from another."""
        described = (
            (each.tag, *sorted(item for item in each.items() if item[0] != self._w + "hint"))
            for each in run.iterfind(f"{self._w}rPr/*")
            if name_of(each) not in _UNSEEN
        )
        return tuple(each for each in described if each != (self._w + "rFonts",))

    def _refill(self, parent: Element, content: Content, look: _Look | None) -> None:
        children = list(self._elements(content, look))
        parent[:] = [child for child in parent if name_of(child) in _PROPERTIES] + children

    def _elements(self, content: Content, look: _Look | None) -> Iterator[Element]:
        """What is not text is moved, not copied: it may hold a text box, whose paragraphs are written too."""
        for is_text, nodes in itertools.groupby(content, lambda node: isinstance(node, str)):
            if is_text:
                text = self.element.makeelement(self._w + "t", {XML + "space": "preserve"})
                text.text = "".join(map(str, nodes))
                yield self._run(look and look.run, text)
                continue
            for code in (node for node in nodes if isinstance(node, Code)):
                yield from self._code(code, look)

    def _code(self, code: Code, look: _Look | None) -> Iterator[Element]:
        markup = code.markup
        if isinstance(markup, _Look):
            yield from self._elements(code.content, markup)
        elif isinstance(markup, _Container):
            self._refill(self._inside(markup.element), code.content, markup.look or look)
            yield markup.element
        else:
            is_link = isinstance(markup, _Link)
            yield from map(self._placed, markup.pieces if is_link else markup)
            yield from self._elements(code.content, is_link and markup.look or look)
            yield from map(self._placed, code.closing)

    def _placed(self, piece: _Piece) -> Element:
        return piece.element if piece.run is None else self._run(piece.run, piece.element)

    def _run(self, like: Element | None, child: Element) -> Element:
        run = self.element.makeelement(self._w + "r")
        if like is not None:
            run.extend(map(copy.deepcopy, like.findall(self._w + "rPr")))
        run.append(child)
        return run
