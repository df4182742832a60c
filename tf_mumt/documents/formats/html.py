"""HTML pages and fragments. Tags are kept as they were written, so nothing is added, closed or reordered."""

import html
import itertools
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import NamedTuple

from tf_mumt.documents.formats.html_attributes import StartTag, with_attributes
from tf_mumt.documents.formats.html_templates import masked, with_templates
from tf_mumt.documents.inline import Builder, Code, Role, Spelling, spell
from tf_mumt.documents.language import Target
from tf_mumt.documents.limits import TooDeep, count_segment
from tf_mumt.documents.segments import Document, Passage, Restored
from tf_mumt.documents.source import DEEPEST, Source

DEEPEST_HTML = 5 * DEEPEST  # pages leave elements open, and browsers allow about this many


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_INLINE = _names(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i img input ins kbd label mark math nobr q rp rt "
    "ruby s samp small span strike strong sub sup svg time tt u var wbr"
)
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_KEPT = _names("code kbd math pre rp rt samp script style svg textarea tt var")
# The start tags that close an element whose end tag may be left out. Any block closes a <p>.
_CLOSED_BY = {
    "li": _names("li"),
    "option": _names("option optgroup"),
    "head": _names("body"),
    "tr": _names("tr tbody tfoot"),
    **dict.fromkeys(("dt", "dd"), _names("dt dd")),
    **dict.fromkeys(("td", "th"), _names("td th tr tbody tfoot")),
}
_DECLARATION = rb"""<(?:meta\s[^>]*?charset|\?xml\s[^>]*?encoding)\s*=\s*["']?\s*([\w.:-]+)"""
# As browsers read these names.
_ENCODINGS = {
    **dict.fromkeys(("iso-8859-1", "latin1", "us-ascii", "ascii"), "cp1252"),
    **{"gb2312": "gbk", "shift_jis": "cp932", "windows-874": "cp874", "utf-16": "utf-8", "utf8mb4": "utf-8"},
}


def read(source: Source, to: str) -> Document:
    declared = source.declaration(_DECLARATION)
    file = source.decode(declared and _ENCODINGS.get(declared.lower(), declared))
    reader = HtmlReader(source)
    reader.read(file.text, builder := Builder())
    passage = Passage(builder.finish(), spelling=spelling_of(file.text))

    def write(restored: Restored) -> bytes:
        target = Target.of(to, restored) if to and restored else None
        content = with_attributes(passage.fill(restored), restored, target)
        return file.encode(spell(content), "xmlcharrefreplace")

    return Document([passage, *reader.attributes], write)


def spelling_of(page: str) -> Spelling:
    space = "&nbsp;" if "&nbsp;" in page else "\xa0"  # XHTML need not know that name
    return Spelling(html.unescape, lambda text: html.escape(text, quote=False).replace("\xa0", space))


class _Token(NamedTuple):
    kind: str  # start, empty, end, text or other
    name: str
    translate: str  # what its attributes ask, if it is yes or no
    line: int
    column: int


class _Tokenizer(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tokens: list[_Token] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag not in _INLINE:
            count_segment(f"<{tag}>")
        attributes = {name: value or "" for name, value in attrs}
        wish = attributes.get("translate", "inherit").lower() or "yes"
        if wish != "yes" and "notranslate" in attributes.get("class", "").split():
            wish = "no"
        self.tokens.append(_Token("empty" if tag in _VOID else "start", tag, wish, *self.getpos()))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        self.tokens[-1] = self.tokens[-1]._replace(kind="empty")

    def handle_endtag(self, tag: str) -> None:
        self.tokens.append(_Token("end", tag, "", *self.getpos()))

    def handle_data(self, data: str) -> None:
        self.tokens.append(_Token("text", "", "", *self.getpos()))

    def handle_comment(self, data: str) -> None:
        self.tokens.append(_Token("other", "", "", *self.getpos()))

    def handle_decl(self, decl: str) -> None:
        self.handle_comment(decl)

    def close(self) -> None:
        """A tag that never ends is kept as it is. The parser would try it again from each of its <."""
        if self.rawdata.startswith("<"):
            self.handle_comment(self.rawdata)
        else:
            super().close()

    handle_pi = unknown_decl = handle_comment


class HtmlReader:
    """Remembers the open elements from one piece of HTML to the next, as Markdown needs."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.attributes: list[Passage] = []  # the texts within the tags
        self._open: list[tuple[str, bool, str]] = []  # each element, whether its text is translated, its tag
        self._kept: Code | None = None  # gathers an inline element that is not

    @property
    def translating(self) -> bool:
        return not self._open or self._open[-1][1]

    def read(self, text: str, builder: Builder, first_line: int = 1) -> None:
        for token, markup in self._tokens(text):
            line = first_line + token.line - 1
            if token.kind in ("start", "empty") and token.name not in _INLINE and token.name != "br":
                self._close_implied(token.name)
            before = self.translating
            markup = self._noted(token, markup, line)
            self._follow(token, markup)
            if before and self.translating:
                _add(token, markup, line, builder)
            elif before and token.kind == "start" and token.name in _INLINE:
                builder.add(kept := Code(markup, Role.WORD))
                self._kept = kept
            elif self.translating and (token.kind == "start" or token.name not in _INLINE):
                if self._kept:  # left open, or around translate="yes", it must stay where it is
                    self._kept.role = Role.BOUNDARY
                builder.end(Code(markup, Role.BOUNDARY, line=line))
            else:
                self.keep(markup, builder, shown=token.kind == "text")
            if self.translating:
                self._kept = None

    def keep(self, markup: str, builder: Builder, shown: bool = True) -> None:
        if self._kept:
            self._kept.content.append(Code(markup, Role.WORD, plain=html.unescape(markup) if shown else ""))
        else:
            builder.end(Code(markup, Role.BOUNDARY))

    def end_block(self) -> None:
        """In Markdown, an inline element that was left open ends with its paragraph."""
        self._kept = None
        while self._open and self._open[-1][0] in _INLINE:
            self._open.pop()

    def _noted(self, token: _Token, markup: str, line: int) -> str:
        """A start tag with what a translation may change in it. Its element's words tell its language."""
        if token.kind == "text" and self.translating and any(map(str.isalpha, html.unescape(masked(markup)))):
            for _, _, tag in self._open:
                if isinstance(tag, StartTag):
                    tag.has_words = True
        if token.kind not in ("start", "empty"):
            return markup
        is_root = not self._open and token.name not in _INLINE
        if not (is_root or "=" in markup or token.name in _KEPT):
            return markup
        translate = token.translate == "yes" or self.translating and token.translate != "no"
        tag = StartTag(markup).read(token.name, line, translate, is_root)
        self.attributes += tag.passages.values()
        return tag

    def _tokens(self, text: str) -> Iterator[tuple[_Token, str]]:
        tokenizer = _Tokenizer()
        try:
            tokenizer.feed(masked(text))
            tokenizer.close()
        except AssertionError:  # how the parser refuses an unknown <![...
            self._source.refuse(
                "a section that starts with <![ cannot be read. Remove it", tokenizer.getpos()[0]
            )
        lines = [0, *itertools.accumulate(len(line) + 1 for line in text.split("\n"))]
        tokens = [_Token("other", "", "", 1, 0), *tokenizer.tokens]  # for what the parser passes over
        starts = [lines[token.line - 1] + token.column for token in tokens]
        for token, start, end in zip(tokens, starts, [*starts[1:], len(text)], strict=True):
            if start < end:
                yield token, text[start:end]

    def _close_implied(self, name: str) -> None:
        for index in reversed(range(len(self._open))):
            other = self._open[index][0]
            if (
                other == "p"
                and name not in ("script", "button", "select")
                or name in _CLOSED_BY.get(other, ())
            ):
                del self._open[index:]
            elif other not in _INLINE or other in ("svg", "math"):
                return

    def _follow(self, token: _Token, markup: str) -> None:
        if token.kind == "start":
            if len(self._open) == DEEPEST_HTML:
                raise TooDeep(DEEPEST_HTML)
            kept = token.translate == "no" or token.name in _KEPT or not self.translating
            self._open.append((token.name, token.translate == "yes" or not kept, markup))
        elif token.kind == "end":
            found = (at for at in reversed(range(len(self._open))) if self._open[at][0] == token.name)
            del self._open[next(found, len(self._open)) :]


def _add(token: _Token, markup: str, line: int, builder: Builder) -> None:
    if token.kind == "text":
        for node in with_templates(markup):
            builder.add(node)
    elif token.kind == "other" or token.name == "wbr":
        builder.add(Code(markup, Role.MARK, ordered=True))
    elif token.name == "br":
        builder.add(Code(markup, Role.BREAK, line=line))
    elif token.name not in _INLINE:
        builder.end(Code(markup, Role.BOUNDARY, line=line))
    elif token.kind == "empty":
        builder.add(Code(markup, Role.MARK))
    elif token.kind == "start":
        builder.open(token.name, Code(markup, Role.LINK if token.name in ("a", "label") else Role.PAIR))
    else:
        builder.close(token.name, markup)
