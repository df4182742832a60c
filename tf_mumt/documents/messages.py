"""A program's messages, as PO, XLIFF and JSON hold them: format fields, markup and line breaks within plain text."""

import re
from collections.abc import Collection
from typing import NamedTuple

import regex

from tf_mumt.documents.inline import VERBATIM, Builder, Code, Content, Role, Spelling, plain_text
from tf_mumt.documents.segments import Passage, Restored
from tf_mumt.languages import canonical

_WIDTH = r"(?:\d+|\*(?:\d+\$)?)"
_PRINTF = (
    rf"{_WIDTH}?(?:\.{_WIDTH}?)?(?:<PRI\w+>|(?:hh?|ll?|[Lqjzt])(?=[diouxXnfeEgGcs]))?(?:(?<=>)|[A-Za-z@])"
)
_NAMED = "|".join(
    [
        r"%%|%#@\w+@|%\{\w+\}|%[A-Z][A-Z_]+%",
        rf"%(?:\d+\$|\([^()]*\)|<(?!PRI)\w+>)[-+#0' ]*{_PRINTF}",
        r"%L?\d+(?![\d$.]|l{0,2}[sdiufxX]\b)",  # Qt
        r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|\{\{|\}\}",
        r"\$?\{\s*[\w$.\[\]-]+\s*(?:[!:,](?:[^{}]|\{\w*\})*)?\}",
        r"\$\(\w+\)|\$[A-Za-z_]\w*\$?|(?<![\w:]):[a-z_]{2,}\b",
        r"&#?[\w.]+;",
        r"(?:\x1b|\\033|\\x1[bB])\[[\d;]*[A-Za-z]|\\(?:[0-7]{1,3}|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|[a'\"])",
        r"(?<![\w-])--[a-z][\w-]*(?:=[A-Z_]+)?",  # a command's option
    ]
)
# i18next's nesting, Vue's links and literals, Chrome's numbered fields, and the [[name]] of some others.
_JSON_NAMED = (
    r"\$t\([^()]*\)|@(?:\.\w+)?:(?:\([^()]*\)|[\w.-]*\w)|\{'[^']*'\}|\$\d+|\$\$|\[\[\w+\]\]|__\w+__|"
)
_SELECTOR = r"\s*(?:=\d+|[\w-]+)\s*\{"
_ICU_START = rf"\{{\s*[\w.]+\s*,\s*(?:plural|select|selectordinal)\s*,(?:\s*offset:\d+)?{_SELECTOR}"
_PRINTF_FORMATS = {
    "c",
    "objc",
    "python",
    "php",
    "perl",
    "ruby",
    "awk",
    "lua",
    "tcl",
    "javascript",
    "java-printf",
    "go",
}
_VOID = ("br", "hr", "img", "input", "wbr")
_BLOCKS = ("p", "div", "li", "ul", "ol", "td", "th", "tr", "table", "hr", "h1", "h2", "h3", "h4", "h5", "h6")

# As in &Open, E&xit and Save _As, but not in AT&T, a=1&b=2 or user_name.
_ACCESS_KEY = regex.compile(
    r"(?<![\w&])(?:&(?=\p{L})|_(?=\p{Lu}[^_]*$))|(?<=\b\p{Lu}\p{Ll}*)&(?=\p{Ll})|(?<=\b\p{Lu})_(?=\p{Ll})"
)
LONGEST_LABEL = 60  # characters of a message that may have an access key


class Pair(NamedTuple):
    """A message and its finished translation. The languages are as the file spells them, if it does."""

    line: int
    source: str
    target: str
    source_language: str | None
    target_language: str | None


class Message(Passage):
    """A label is translated without its access key's sign, which then goes before that letter, or the first."""

    __slots__ = ("_key", "_source")

    def __init__(self, content: Content, line: int, spelling: Spelling = VERBATIM, place: str = "") -> None:
        self._source = content
        keys = [
            (node, found) for node in content if isinstance(node, str) for found in _ACCESS_KEY.finditer(node)
        ]
        self._key = ""
        if len(keys) == 1 and len(plain_text(content)) <= LONGEST_LABEL:
            text, at = keys[0][0], keys[0][1].start()
            self._key = text[at : at + 2]
            content = [text[:at] + text[at + 1 :] if node == text else node for node in content]
        super().__init__(content, line, spelling, place)

    def fill(self, restored: Restored) -> Content:
        if not self.changed(restored):
            return self._source
        content = super().fill(restored)
        if not self._key or self._signs(content) >= self._signs(self._source):  # a correction has its own
            return content
        for letter in (self._key[1], r"\p{L}"):
            for index, node in enumerate(content):
                if isinstance(node, str) and (found := regex.search(f"(?i){letter}", node)):
                    content[index] = node[: found.start()] + self._key[0] + node[found.start() :]
                    return content
        return content

    def _signs(self, content: Content) -> int:
        return len(regex.findall(rf"{self._key[0]}\p{{L}}", plain_text(content)))


def without_access_key(text: str) -> str:
    plain, keys = _ACCESS_KEY.subn("", text) if len(text) <= LONGEST_LABEL else (text, 0)
    return plain if keys == 1 else text


class MessageReader:
    def __init__(self, whole: str, formats: Collection[str] = (), indented: bool = False) -> None:
        """`formats` are gettext's, such as "c", or "json". In `indented` XML, a line break before spaces is space."""
        # Only where a message is known to be a format is the "% s" of "100% sure" a field.
        unnamed = rf"%[-+#0'{' ' if has_printf_fields(formats) else ''}]*{_PRINTF}|\{{(?:[!:][^{{}}]*)?\}}"
        if {"lisp", "scheme"} & set(formats):
            unnamed += r"|~[\d,#vV]*[:@]*\S"
        icu = re.search(_ICU_START, whole)
        is_json = "json" in formats
        kinds = {
            "choice": rf"{_ICU_START}|\}}{_SELECTOR}|\}}\s*\}}" if icu else "(?!)",
            "tag": r"<(?P<slash>/?)(?P<name>[A-Za-z][\w:-]*|\d+)(?:\s[^<>]*)?/?>",
            "plural": r"(?<! ) *+\|++ *" if is_json else "(?!)",  # as Vue and Polyglot part the forms
            "named": _JSON_NAMED * is_json + _NAMED + ("|#" if icu else ""),
            "unnamed": unnamed,
            "lines": r"(?<! ) *+(?:\n(?![ \t])|\\n)\s*" if indented else r"(?<! ) *+(?:[\n\r\f\v]|\\n)\s*",
            "columns": "(?!)" if indented else r"(?<! )(?: *+\t[ \t]*| {2,})",
        }
        self._pattern = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items()))

    def read(self, text: str, builder: Builder) -> None:
        done = 0
        for found in self._pattern.finditer(text):
            builder.add(text[done : found.start()])
            markup, kind, done = found[0], found.lastgroup, found.end()
            if kind == "tag":
                _read_tag(markup, found["name"].lower(), bool(found["slash"]), builder)
            elif kind in ("named", "unnamed"):
                builder.add(Code(markup, Role.WORD, plain=markup, ordered=kind == "unnamed"))
            elif kind == "lines" and markup.count("\n") < 2:
                builder.add(Code(markup, Role.BREAK))
            else:
                builder.add(Code(markup, Role.BOUNDARY))
        builder.add(text[done:])

    def fields(self, text: str) -> list[str]:
        return sorted(
            found[0] for found in self._pattern.finditer(text) if found["named"] or found["unnamed"]
        )


def has_printf_fields(formats: Collection[str]) -> bool:
    return not _PRINTF_FORMATS.isdisjoint(formats)


def locale_name(tag: str) -> str:
    """As gettext and Flutter spell it: pt_BR, zh_Hans."""
    language, *rest = canonical(tag).split("-")
    return "_".join([language, *({2: part.upper(), 4: part.title()}.get(len(part), part) for part in rest)])


def _read_tag(markup: str, name: str, closes: bool, builder: Builder) -> None:
    if name in _BLOCKS:
        builder.end(Code(markup, Role.BOUNDARY))
    elif closes:
        builder.close(name, markup)
    elif name in _VOID or markup.endswith("/>"):
        builder.add(Code(markup, Role.BREAK if name == "br" else Role.WORD, ordered=True))
    else:  # an attribute may hold an unnamed field
        builder.open(name, Code(markup, Role.PAIR, ordered=bool(re.search(r"%[a-z@]|\{\}", markup))))
