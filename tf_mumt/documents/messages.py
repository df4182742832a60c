"""A program's messages, as PO, XLIFF and JSON hold them: format fields, markup and line breaks within plain text."""

import itertools
import re
from collections.abc import Collection
from dataclasses import replace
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
        r"\$?\{\s*[\w$.\[\]-]+\s*(?:[!:,](?:[^{}]|\{[^{}]*\})*)?\}",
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
# Symfony's %count%, but not %dx%d or %ld%%.
_PERCENT_NAMED = rf"%(?!{_PRINTF}%)(?a:[A-Za-z_][\w.]*\w%(?!\.?\w))|"
_JAVA_QUOTED = r"'[{}](?:[^']|'')*+'|"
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

# As in &Open, E&xit, Cu_t, Select _all and 開く(&O), but not in AT&T, a=1&b=2 or user_name.
_ACCESS_KEY = regex.compile(
    r" ?\((?P<sign>[&_])(?P<letter>[\p{Lu}\d])\)|(?:(?<![\w&])(?P<sign>&)|(?<=\b\p{Lu}\p{Ll}*)(?P<sign>&)(?=\p{Ll})"
    r"|(?<![\w&])(?P<sign>_)(?=\p{Lu}[^_]*$)"
    r"|(?<=\b\p{Lu}\p{Ll}*|^\p{Lu}[^_]* )(?P<sign>_)(?=\p{Ll}++(?![\w(=]|\.\w)))(?=(?P<letter>\p{L}))"
)
_HAS_NO_KEYS = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")  # these are typed by composing
LONGEST_LABEL = 60  # characters of a message that may have an access key


class Pair(NamedTuple):
    """A message and its finished translation. The languages are as the file spells them, if it does."""

    line: int
    source: str
    target: str
    source_language: str | None
    target_language: str | None


class Message(Passage):
    """A label is translated without its access key's sign, which then goes before that letter, or the first.

    In Chinese, Japanese and Korean, the key follows the text in brackets.
    """

    __slots__ = ("_key", "_source")

    def __init__(self, content: Content, line: int, spelling: Spelling = VERBATIM, place: str = "") -> None:
        self._source = content
        keys = [
            (node, found) for node in content if isinstance(node, str) for found in _ACCESS_KEY.finditer(node)
        ]
        self._key = ""
        if len(keys) == 1 and len(plain_text(content)) <= LONGEST_LABEL:
            text, found = keys[0]
            self._key = found["sign"] + found["letter"]
            content = [_ACCESS_KEY.sub("", text) if node == text else node for node in content]
        super().__init__(content, line, spelling, place)

    def fill(self, restored: Restored) -> Content:
        if not self.changed(restored):
            return self._source
        content = super().fill(restored)
        if _is_icu(self._source):
            content = _without_icu_quotes(content)
        if not self._key or self._signs(content) >= self._signs(self._source):  # a correction has its own
            return content
        if _HAS_NO_KEYS.search(plain_text(content)):
            return _with_suffix(content, f"({self._key.upper()})")
        for letter in (self._key[1], r"\p{L}"):
            for index, node in enumerate(content):
                if isinstance(node, str) and (found := regex.search(f"(?i){letter}", node)):
                    content[index] = node[: found.start()] + self._key[0] + node[found.start() :]
                    return content
        return content

    def _signs(self, content: Content) -> int:
        return len(regex.findall(rf"{self._key[0]}[^\W_]", plain_text(content)))


def _is_icu(content: Content) -> bool:
    """Whether it has a choice, and quotes no syntax of its own."""
    has_choice = any(isinstance(node, Code) and re.match(_ICU_START, str(node.markup)) for node in content)
    return has_choice and _without_icu_quotes(content) == content


def _without_icu_quotes(content: Content) -> Content:
    """An apostrophe before a field would quote it. Not every reader takes a doubled one, but all take ’."""
    return [
        re.sub(r"(?<!')'\Z", "’", node)
        if isinstance(node, str) and isinstance(after, Code) and str(after.markup).startswith(tuple("{}#"))
        else node
        for node, after in itertools.zip_longest(content, content[1:])
    ]


def _with_suffix(label: Content, suffix: str) -> Content:
    """Before its closing dots or colon, and before a column such as a shortcut."""
    end = len(label)
    for index, node in enumerate(label):
        if isinstance(node, Code) and node.role is Role.BOUNDARY and plain_text(label[:index]):
            end = index
            break
    if isinstance(last := label[end - 1], str):
        words = last.rstrip(" .…:：")
        return [*label[: end - 1], words + suffix + last[len(words) :], *label[end:]]
    return [*label[:end], suffix, *label[end:]]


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
        is_java = "java" in formats
        named = (
            _JSON_NAMED * is_json + _JAVA_QUOTED * is_java + _PERCENT_NAMED * (not has_printf_fields(formats))
        )
        kinds = {
            "apostrophe": "''" if is_java else "(?!)",
            "choice": rf"{_ICU_START}|\}}{_SELECTOR}|\}}\s*\}}" if icu else "(?!)",
            "tag": r"<(?P<slash>/?)(?P<name>[A-Za-z][\w:-]*|\d+)(?:\s[^<>]*)?/?>",
            "plural": r"(?<! ) *+\|++ *" if is_json else "(?!)",  # as Vue and Polyglot part the forms
            "named": named + _NAMED + ("|#" if icu else ""),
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
            if kind == "apostrophe":
                builder.add("'")
            elif kind == "tag":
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


def java_quoted(content: Content) -> Content:
    """For MessageFormat, where a lone apostrophe starts a quotation that hides the fields after it."""
    return [
        re.sub(r"[{}](?:['{}]*[{}])?", r"'\g<0>'", node.replace("'", "''"))
        if isinstance(node, str)
        else replace(node, content=java_quoted(node.content))
        for node in content
    ]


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
