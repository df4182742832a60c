"""CommonMark with GitHub's tables, footnotes and maths. Only the text of each block is written anew."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

import regex
from markdown_it.token import Token

from tf_mumt.documents.formats.html import HtmlReader, spelling_of
from tf_mumt.documents.formats.html_attributes import with_attributes
from tf_mumt.documents.formats.markdown_extensions import parts_of, readable
from tf_mumt.documents.formats.markdown_inline import SPACE, InlineReader, markdown_parser, spelling
from tf_mumt.documents.inline import Builder, plain_text, spell
from tf_mumt.documents.limits import TooDeep, count_segment
from tf_mumt.documents.segments import Document, Passage, Restored
from tf_mumt.documents.source import DEEPEST, Source

NARROWEST = 60  # columns to wrap at; a short paragraph's lines say little about its writer's margin

_FRAGMENT = re.compile(r"""(?:\]\(|\]:[ \t]*|href=["']?)(?!<?\w+://)[^\s#()"'\]]{0,300}#([^\s()"'>]+)""")
# At the start of a line, these would open another block.
_OPENS_BLOCK = re.compile(
    r"(?:#+|[-+*:~]|=+|-+|\d+(?=[.)](?: |$)))(?=[ .)]|$)|>|~~~|```|<|\||\$\$|\[[^\]]*\]:"
)


class _Block(NamedTuple):
    kind: str  # the token that opens it
    start: int  # of its text in the file
    end: int
    text: str  # without the prefixes of lists and quotations
    prefix: str  # of each line but the first
    line: int


class _Tokens(list[Token]):
    """Counted as the parser finds them. Those that close a block are not needed, and share one."""

    _CLOSING = Token("close", "", -1)

    def append(self, token: Token) -> None:
        if token.type != "inline" and token.nesting >= 0:
            count_segment(token.type)
        super().append(token if token.nesting >= 0 else self._CLOSING)


def read(source: Source, to: str) -> Document:
    file = source.decode()
    parser, html = markdown_parser(), HtmlReader(source)
    environment: dict[str, Any] = {}
    parser.block.parse(readable(file.text), parser, environment, tokens := _Tokens())
    blocks = list(_blocks(tokens, file.text))
    tokens.clear()
    inline = InlineReader(parser, environment, html)
    passages, attributes, anchors, repeats = [], [], {}, Counter[str]()
    for block in blocks:
        builder = Builder()
        if block.kind == "html_block":
            html.read(block.text, builder, block.line)
            passages.append(Passage(builder.finish(), block.line, spelling_of(block.text)))
        else:
            inline.read(block.text, builder)
            passages.append(Passage(builder.finish(), block.line, spelling(block.text)))
        html.end_block()
        attributes.append(html.attributes)
        html.attributes = []
        if block.kind == "heading_open" and not re.search(r"\{:?(?:[^{}]* )?#", block.text):
            name = _anchor(plain_text(builder.finish(), spelling(block.text)))
            anchors[block] = f"{name}-{repeats[name]}" if repeats[name] else name
            repeats[name] += 1
    linked = {unquote(fragment).lower() for fragment in _FRAGMENT.findall(file.text)}

    def write(restored: Restored) -> bytes:
        pieces, done = [], 0
        for block, passage, own in zip(blocks, passages, attributes, strict=True):
            if any(each.changed(restored) for each in (passage, *own)):
                content = with_attributes(passage.fill(restored), restored)
                text = (
                    spell(content) if block.kind == "html_block" else _laid_out(inline.spell(content), block)
                )
                if anchors.get(block) in linked:  # its new words give it another
                    text = f'<a id="{anchors[block]}"></a>{text}'
                pieces += [file.text[done : block.start], text.replace("\n", "\n" + block.prefix)]
                done = block.end
        return file.encode("".join(pieces) + file.text[done:])

    return Document([*passages, *itertools.chain(*attributes)], write, linked=linked)


def _anchor(heading: str) -> str:
    """The one that GitHub and most site generators give it."""
    return regex.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _blocks(tokens: list[Token], text: str) -> Iterator[_Block]:
    """The parser gives a block's lines; its text is found within them."""
    lines = text.split("\n")
    offsets = [0, *itertools.accumulate(len(line) + 1 for line in lines)]
    done = 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.level >= DEEPEST - 1:  # the parser would pass over what is deeper
            raise TooDeep
        if token.type not in ("inline", "html_block") or not token.map or not token.content.strip():
            continue
        kind = before.type if before and token.type == "inline" else token.type
        for part, content, first in parts_of(kind, token.content.rstrip(), token.map[0]):
            own = content.split("\n")
            last = first + len(own) - 1
            if kind in ("th_open", "td_open"):
                spelt = content.replace("|", "\\|")
                start = text.find(spelt, max(done, offsets[first]), offsets[first + 1])
                end = start + len(spelt)
            else:
                content = content.lstrip(" \t")
                start = text.rfind(own[0].strip(), offsets[first], offsets[first + 1])
                end = text.rfind(own[-1].strip(), offsets[last], offsets[last + 1]) + len(own[-1].strip())
            second = next((index for index in range(1, len(own)) if own[index].strip()), None)
            prefix = "" if second is None else _prefix(lines[first + second], own[second])
            if start >= done:
                yield _Block(part, start, end, content, prefix, first + 1)
                done = end


def _prefix(line: str, own: str) -> str:
    at = line.rfind(own)  # not found where the parser made spaces of a tab
    return line[: at if at >= 0 else line.rfind(own.strip())]


def _laid_out(text: str, block: _Block) -> str:
    """Wrapped if the source was, and with nothing that would end the block or open another."""
    if block.kind in ("th_open", "td_open"):
        return text.replace(SPACE, " ").replace("|", "\\|")
    if block.kind == "paragraph_open" and not _OPENS_BLOCK.match(block.text):
        text = re.sub(
            rf"\A(?:[-+>]|#+|\d+[.)])(?={SPACE}|$)|\A>",
            lambda found: f"{found[0][:-1]}\\{found[0][-1]}",
            text,
        )
    wrapped = re.search(r"(?<!  )(?<!\\)\n", block.text)
    width = max(NARROWEST, *map(len, block.text.split("\n"))) if wrapped else None
    first, *words = text.split(SPACE)
    pieces, column = [first], len(first.rpartition("\n")[2])
    for word in words:
        too_long = width and word and column + 1 + len(word.partition("\n")[0].rstrip()) > width
        breaks = too_long and not _OPENS_BLOCK.match(word) and not pieces[-1].endswith("\\")
        pieces += ["\n" if breaks else " ", word]
        column = len(word.rpartition("\n")[2]) + (0 if breaks or "\n" in word else column + 1)
    return "".join(pieces)
