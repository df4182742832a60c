"""Markdown's inline markup. markdown-it finds it; here it also says where, so that it is kept as written."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import regex
from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from tf_mumt.documents.formats.html import HtmlReader
from tf_mumt.documents.formats.html_templates import TEMPLATE, masked, template_code
from tf_mumt.documents.formats.markdown_extensions import indented_block
from tf_mumt.documents.inline import Builder, Code, Content, Role, Spelling, spell
from tf_mumt.documents.source import DEEPEST

SPACE = "\0"  # in a translation, a space at which a line may be broken

Rule = Callable[[StateInline, bool], bool]
_WHOLE_RULES = ("backticks", "autolink", "html_inline", "math_inline", "footnote_ref")
_AS_HTML = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "del"}
# The attributes of a block, or of the link or emphasis before them: {#id}, { .wide }, {: width="9" }.
_ATTRIBUTES = re.compile(r"\\?\{(?::|/\*| *[#.][\w-]| *[\w-]+=)[^{}\n]*\}")
# What common tools read in text that CommonMark leaves alone.
_EXTENSIONS = re.compile(
    r"(?P<BREAK>(?:(?<! ) {2,}|(?<!\\)\\)\n[ \t]*)"
    rf"|(?P<template>{TEMPLATE})|(?P<BOUNDARY>\A\[[ xX]\]\s|{_ATTRIBUTES.pattern}"
    r"|(?<= )\^[\w-]+\Z|\A(?:import .* from ['\"]|export const )(?s:.*))"
    r"|(?P<MARK>\[\^[^\s\[\]]+\])"
    r"|(?P<WORD>!?\[\[[^\[\]]+\]\]|(?<![\w:]):[a-z][a-z0-9_+-]*:(?!\w)"
    r"|\\\((?:\w|[^\\\n^_=+]*+(?:[\^_=+]|\\[a-z]).{0,300}?)\\\)"  # maths, but no words in escaped brackets
    r"|\\[a-z]{2,}\{[^{}]*\}|\+\+\w+(?:\+\w+)*\+\+|\[-?@\w[^\[\]]*\]"  # TeX, keys, citations
    r"|\b(?:[a-z]{2,8}://|www\.)[^\s<>]*[^\s<>.,;:!?)\]'\"])"
)
_TEMPLATE_OUTSIDE_CODE = re.compile(rf"({TEMPLATE})|`[^`]+`")
_ROLE = regex.compile(r"(?r)\{[\w:-]+\}")  # of MyST, before its code: {ref}`intro`
_UNDERSCORE_IN_ADDRESS = regex.compile(r"(?=_+[^\W_])(?<=://[^\s()<>]{1,300})")
_SPECIAL = (
    r"\\(?![^\W_])|[`*]|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?])|&(?=#?\w+;)|~(?=~)|(?<=~)~|\](?=[(\[:])"
)


def markdown_parser() -> MarkdownIt:
    """Inline tokens get their place in the text as meta["span"]."""
    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    parser.use(deflist_plugin)
    parser.block.ruler.before("fence", "indented", indented_block, {"alt": ["paragraph"]})
    rules = parser.inline.ruler
    for name, rule in zip(rules.get_active_rules(), rules.getRules(""), strict=True):
        if name in (*_WHOLE_RULES, "link", "image", "emphasis", "strikethrough"):
            rules.at(name, _with_spans(name, rule))
    return parser


def _with_spans(name: str, rule: Rule) -> Rule:
    def noting(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if _UNDERSCORE_IN_ADDRESS.match(state.src, start) or not rule(state, silent):
            return False
        marked = [token for token in state.tokens[count:] if token.type != "text"]
        if silent:
            return True
        if name in ("link", "image"):
            label = start + 1 + (name == "image")
            label_end = state.md.helpers.parseLinkLabel(state, label - 1)
            closing = state.src[label_end : state.pos]
            if closing in ("]", "][]"):  # its text is its reference's name too
                marked[-1].meta["name"] = " ".join(state.src[label:label_end].split())
            marked[0].meta["span"] = (start, label)
            marked[-1].meta["span"] = (start if name == "image" else label_end, state.pos)
        elif name in _WHOLE_RULES and marked:
            marked[0].meta.update(span=(start, state.pos), whole=True)
        elif name not in _WHOLE_RULES:  # a token for each delimiter, which a later rule may pair
            size = 1 if name == "emphasis" else 2
            for token, end in zip(
                reversed(state.tokens), range(state.pos, start + size - 1, -size), strict=False
            ):
                token.meta["span"] = (end - size, end)
        return True

    return noting


def spelling(source: str) -> Spelling:
    """A translation gets the escapes that keep it text, and no others."""
    return _spelling(_SPECIAL + (r"|[\[\]]" if "\\[" in source else "") + (r"|\$" if "\\$" in source else ""))


@cache
def _spelling(special: str) -> Spelling:
    def escape(text: str) -> str:
        pattern = special if text.count("[") == text.count("]") else special + r"|[\[\]]"
        return re.sub(pattern, r"\\\g<0>", text).replace(" ", SPACE)

    return Spelling(unescapeAll, escape)


class InlineReader:
    def __init__(self, parser: MarkdownIt, environment: dict[str, Any], html: HtmlReader) -> None:
        self._parser, self._environment, self._html = parser, environment, html

    def read(self, text: str, builder: Builder) -> None:
        done = 0
        for token, start, end in self._marked(masked(text, _TEMPLATE_OUTSIDE_CODE)):
            if start < done:  # within attributes
                continue
            if token.type == "code_inline" and (role := _ROLE.match(text, done, start)):
                start = role.start()
            self._read_text(text, done, start, builder)
            if token.nesting <= 0 and token.type != "html_inline" and (found := _ATTRIBUTES.match(text, end)):
                end = found.end()
            markup, done = text[start:end], end
            if token.type == "html_inline":
                self._html.read(markup, builder)
            elif not self._html.translating:
                self._html.keep(markup, builder)
            elif token.type == "image":
                label_end = 2 + len(token.content)
                self.read(markup[2:label_end], alt := Builder())
                builder.add(Code("![", Role.MARK, alt.finish(), _closing(token, markup[label_end:])))
            elif token.meta.get("whole"):
                is_mark = token.type == "footnote_ref"
                shown = markup.strip("` ") if token.type == "code_inline" else markup.strip("<>")
                builder.add(Code(markup, Role.MARK if is_mark else Role.WORD, plain=shown))
            elif token.nesting > 0:
                builder.open((token.tag,), Code(markup, Role.LINK if token.tag == "a" else Role.PAIR))
            else:
                builder.close((token.tag,), _closing(token, markup))
        self._read_text(text, done, len(text), builder)

    def spell(self, content: Content) -> str:
        """Emphasis needs the right neighbours. Where a translation leaves it none, it is written in HTML."""
        texts = spell(content), spell(_with_html(content))
        found = [sum(1 for _ in self._marked(text.replace(SPACE, " "))) for text in texts]
        return texts[found[0] != found[1]]

    def _marked(self, text: str) -> Iterator[tuple[Token, int, int]]:
        for token in self._parser.inline.parse(text, self._parser, self._environment, []):
            if token.type != "text" and "span" in token.meta:
                start, end = token.meta["span"]
                # Of the two characters of strong emphasis, the inner one has the token.
                yield token, start - (token.type == "strong_open"), end + (token.type == "strong_close")

    def _read_text(self, text: str, start: int, end: int, builder: Builder) -> None:
        if not self._html.translating:
            self._html.keep(text[start:end], builder)
            return
        for found in _EXTENSIONS.finditer(text, start, end):
            builder.add(text[start : found.start()])
            kind, markup = found.lastgroup or "", found[0]
            builder.add(
                template_code(markup) if kind == "template" else Code(markup, Role[kind], plain=markup)
            )
            start = found.end()
        builder.add(text[start:end])


def _closing(token: Token, markup: str) -> str:
    """A reference that goes by its own text is named, since that text changes."""
    name = token.meta.get("name")
    return f"][{name}]" + markup.lstrip("[]") if name else markup


def _with_html(content: Content) -> Content:
    def converted(code: Code) -> Code:
        name = _AS_HTML.get(code.markup) if code.role is Role.PAIR else None
        markup, closing = (
            (f"<{name}>", f"</{name}>")
            if name and code.closing == code.markup
            else (code.markup, code.closing)
        )
        return replace(code, markup=markup, content=_with_html(code.content), closing=closing)

    return [node if isinstance(node, str) else converted(node) for node in content]
