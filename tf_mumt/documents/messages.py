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
_MODIFIER = (
    r"<PRI\w+>|(?:hh?|ll?|[Lqjzt])(?=[diouxXnfeEgGcs])|[tTq](?=[A-Za-z]\b)"  # as in %ld, and Java's %tY
)
_PRINTF = rf"{_WIDTH}?(?:\.{_WIDTH}?)?(?:{_MODIFIER})?(?:(?<=>)|[A-Za-z@])"
_NAMED = "|".join(
    [
        r"%%|%#@\w+@|%\{\w+\}|%[A-Z][A-Z_]+%",
        rf"%(?:\d+\$|\[\d+\]|\([^()]*\)|<(?!PRI)\w+>)[-+#0', ]*{_PRINTF}",
        r"%\d+%(?![\w%])|%\|[^| ]+\||%\d+:[dfgsux]\b",  # Boost and Pascal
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
_PERCENT_NAMED = rf"%(?!{_PRINTF}%)(?a:[A-Za-z_][\w.-]*\w%(?!\.?\w))|"
_JAVA_QUOTED = r"'[{}](?:[^']|'')*+'|"
_JAVA_LIMIT = r"\s*-?(?:[\d.]+|∞)\s*[#<≤]"
_JAVA_CHOICE = rf"\{{\d+\s*,\s*choice\s*,{_JAVA_LIMIT}"
_INTERVAL = (
    r"(?:\{[\d, ]+\}|[\[\]] *-?(?:\d+|Inf|\*) *, *\+?(?:\d+|Inf|\*) *[\[\]]) *"  # Symfony's and Laravel's
)
_SELECTOR = r"\s*(?:=[\d.]+|[\w-]+)\s*\{"
_ICU_START = rf"\{{\s*[\w.]+\s*,\s*(?:plural|select|selectordinal)\s*,(?:\s*offset:\s*\d+)?{_SELECTOR}"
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
    "elisp",
    "librep",
    "d",
}
_VOID = ("br", "hr", "img", "input", "wbr")
_BLOCKS = ("p", "div", "li", "ul", "ol", "td", "th", "tr", "table", "hr", "h1", "h2", "h3", "h4", "h5", "h6")

# As in &Open, E&xit, Cu_t, Select _all, As u_ser and 開く(&O), but not in AT&T, a=1&b=2 or user_name.
_ACCESS_KEY = regex.compile(
    r" ?\((?P<sign>[&_])(?P<letter>[\p{Lu}\d])\)|(?:(?<![\w&])(?P<sign>&)"
    r"|(?<=(?:\b\p{Lu}| \p{Ll})\p{Ll}*)(?P<sign>&)(?=\p{Ll}++(?!=))"
    r"|(?<![\w&])(?P<sign>_)(?=\p{Lu}[^_]*$)"
    r"|(?<=\b\p{Lu}\p{Ll}*|^\p{Lu}[^_]* [a-w]?)(?P<sign>_)(?=\p{Ll}++(?![\w(=]|\.\w)))(?=(?P<letter>\p{L}))"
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
        self._source, self._key = content, ""
        label = _label(content)
        keys = [found for node in label if isinstance(node, str) for found in _ACCESS_KEY.finditer(node)]
        if len(keys) == 1 and len(plain_text(content)) <= LONGEST_LABEL:
            self._key = keys[0]["sign"] + keys[0]["letter"]
            content = _relabelled(
                content, [_ACCESS_KEY.sub("", node) if isinstance(node, str) else node for node in label]
            )
        super().__init__(content, line, spelling, place)

    def fill(self, restored: Restored) -> Content:
        if not self.changed(restored):
            return self._source
        content = super().fill(restored)
        if any(isinstance(node, Code) and re.match(_ICU_START, str(node.markup)) for node in self._source):
            content = self.without_icu_quotes(content)
        if not self._key or self._signs(content) >= self._signs(self._source):  # a correction has its own
            return content
        return _relabelled(content, self._with_key(_label(content)))

    def without_icu_quotes(self, translation: Content) -> Content:
        """Unless the source quotes syntax of its own."""
        return _curled(translation) if _curled(self._source) == self._source else translation

    def _with_key(self, content: Content) -> Content:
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


def _label(content: Content) -> Content:
    """What is within the markup around all of it, as in <b>_Name</b>."""
    match content:
        case [Code(role=Role.PAIR) as pair]:
            return _label(pair.content)
    return content


def _relabelled(content: Content, label: Content) -> Content:
    match content:
        case [Code(role=Role.PAIR) as pair]:
            return [replace(pair, content=_relabelled(pair.content, label))]
    return label


def _curled(content: Content) -> Content:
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
        unnamed += r"|%,[\d.]*[df]\b"  # Java's thousands
        if {"lisp", "scheme"} & set(formats):
            unnamed += r"|~[\d,#vV]*[:@]*\S"
        icu = re.search(_ICU_START, whole)
        choice = "(?!)"
        if icu:
            choice = rf"{_ICU_START}|\}}{_SELECTOR}|\}}\s*\}}"
        elif re.search(_JAVA_CHOICE, whole):
            choice = rf"{_JAVA_CHOICE}|\|{_JAVA_LIMIT}|\}}"
        is_json = "json" in formats
        is_java = "java" in formats
        # Vue, Polyglot and Symfony part their plural forms with bars.
        has_forms = "|" in whole and (is_json or "%count%" in whole or re.match(_INTERVAL, whole))
        named = (
            _JSON_NAMED * is_json + _JAVA_QUOTED * is_java + _PERCENT_NAMED * (not has_printf_fields(formats))
        )
        kinds = {
            "apostrophe": "''" if is_java else "(?!)",
            "choice": choice,
            "tag": r"<(?P<slash>/?)(?P<name>[A-Za-z][\w:-]*|\d+)(?:\s[^<>]*)?/?>",
            "plural": rf"(?<! ) *+\|++ *(?:{_INTERVAL})?|\A{_INTERVAL}" if has_forms else "(?!)",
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


def java_quoted(content: Content, apostrophe: str = "''") -> Content:
    """For MessageFormat, where a lone apostrophe starts a quotation that hides the fields after it."""
    quoted: Content = []
    for node in content:
        if isinstance(node, str):
            quoted.append(re.sub(r"[{}](?:['{}]*[{}])?", r"'\g<0>'", node.replace("'", apostrophe)))
            continue
        if node.role is Role.BOUNDARY and re.fullmatch(rf"{_JAVA_CHOICE}|\}}", str(node.markup)):
            # A choice's text is unquoted once or twice, by whether it has a field.
            apostrophe = "''" if node.markup == "}" else "’"
        quoted.append(replace(node, content=java_quoted(node.content, apostrophe)))
    return quoted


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
