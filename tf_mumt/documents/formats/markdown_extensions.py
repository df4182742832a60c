"""The blocks that site generators add to Markdown, which CommonMark would take for prose or for code."""

import itertools
import re
from collections.abc import Iterator

import regex
from markdown_it.rules_block import StateBlock

from tf_mumt.documents.formats.html_templates import FRONT_MATTER, LISTING

# Also what stands for a snippet, a label, a table of contents, a TeX command or a module's reference.
_UNREAD = re.compile(
    rf"(?m){FRONT_MATTER}|^ *{LISTING}|^::: \w+\.[\w.]+(?:\n    .*)*$|^ *\\\[ *\n(?:.+\n){{1,99}}? *\\\] *$"
    r"|^ *(?:(?:--8<--|<<<) .*|\([\w.:-]+\)=|(?i:\[toc\]|\[\[_?toc_?\]\])|\\[a-z]{2,}) *$"
)
# MkDocs's admonitions and tabs, whose text is indented below them: !!! tip "A", === "A".
_HEADS_INDENTED = regex.compile(r'(?:(?:!!!|\?\?\?\+?) *\w[\w -]*|===[!+]* +(?="))(?:"(?P<title>.*)")?')
# A line of markup, with any title within it: :::tip A, :::tip[A], [!TIP] A, *[HTML]: A.
_TITLED = regex.compile(
    rf"{_HEADS_INDENTED.pattern}|(?:\[![A-Za-z]+\][-+]?|\*\[[^\]]+\]:) *(?P<title>.*)"
    r"|:::++ *+(?:[\w-]*\[(?P<title>.*)\](?:\{[^{}]*\})?|(?:\{[^{}]*\}|[\w-]*) *(?P<title>.*[^ :])?[ :]*)"
)


def readable(text: str) -> str:
    """With empty lines for those that hold no prose."""
    return _UNREAD.sub(lambda found: "\n" * found[0].count("\n"), text)


def indented_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A rule for the parser. The head is a paragraph, and what is indented below it is Markdown."""
    head = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]].rstrip()
    if state.is_code_block(start) or not _HEADS_INDENTED.fullmatch(head):
        return False
    if not silent:
        state.push("paragraph_open", "p", 1)
        inline = state.push("inline", "", 0)
        inline.content, inline.map = head, [start, start + 1]
        outer, state.blkIndent, state.line = state.blkIndent, state.sCount[start] + 4, start + 1
        state.md.block.tokenize(state, start + 1, end)
        state.blkIndent = outer
        state.push("paragraph_close", "p", -1)
    return True


def parts_of(kind: str, content: str, first: int) -> Iterator[tuple[str, str, int]]:
    """To CommonMark, a title and the text below it are one paragraph. Each with its kind and line."""
    lines = content.split("\n")
    marks = [kind == "paragraph_open" and _TITLED.fullmatch(line.strip()) for line in lines]
    if not any(marks):
        yield kind, content, first
        return
    for mark, group in itertools.groupby(range(len(lines)), marks.__getitem__):
        indexes = list(group)
        if not mark:
            yield kind, "\n".join(lines[index].lstrip() for index in indexes).rstrip(), first + indexes[0]
        elif mark["title"]:
            yield "title", mark["title"], first + indexes[0]
