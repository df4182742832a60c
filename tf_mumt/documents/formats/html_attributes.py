"""The attributes that a translation changes: those that hold text, and the language and its direction."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from tf_mumt.documents.formats.html_templates import masked, with_templates
from tf_mumt.documents.inline import Content, Spelling, spell
from tf_mumt.documents.language import Target
from tf_mumt.documents.segments import Passage, Restored

_ATTRIBUTE = re.compile(r"""(?P<name>[^\s/>=]+)(?:\s*=\s*(?P<value>"[^"]*"|'[^']*'|[^\s>]*))?""")
_TEXTS = ("alt", "title", "placeholder", "aria-label", "aria-description")
_OWN_TEXTS = {"optgroup": "label", "option": "label", "track": "label", "th": "abbr"}
_BUTTONS = ("submit", "reset", "button")
_SUMMARY = re.compile(r"(?:og:|twitter:)?(?:title|description|keywords|image:alt)")  # names of <meta>
_SPELLING = Spelling(html.unescape, lambda text: html.escape(text, quote=False).replace('"', "&quot;"))
_SINGLY_QUOTED = Spelling(html.unescape, html.escape)


class StartTag(str):
    """Its markup, with a passage for each attribute that a reader sees."""

    def read(self, name: str, line: int, translate: bool, is_root: bool) -> "StartTag":
        self._name, self._is_root = name, is_root
        self.has_words = False  # whether its element holds text that is translated
        self.passages: dict[tuple[int, int], Passage] = {}  # by the place of the value
        spans = dict(self._attributes()) if translate and name not in ("link", "style") else {}
        values = {attribute: _unquoted(self[slice(*span)])[1] for attribute, span in spans.items()}
        for attribute, span in spans.items():
            if attribute in (*_TEXTS, _own_text(name, values)):
                spelling = _SINGLY_QUOTED if self[span[0]] == "'" else _SPELLING
                self.passages[span] = Passage(with_templates(values[attribute]), line, spelling)
        return self

    def written(self, restored: Restored, target: Target | None) -> str:
        values = {
            span: spell(each.fill(restored)) for span, each in self.passages.items() if each.changed(restored)
        }
        added = ""
        if target:
            spans = dict(self._attributes())
            for name, value in self._declarations(target).items():
                if name not in spans:
                    added += f' {name}="{value}"' * self._needs(name, target)
                elif re.fullmatch(r"(?i)(?!auto)[\w-]*", _unquoted(self[slice(*spans[name])])[1]):
                    values[spans[name]] = value
        markup = str(self)
        for (start, end), value in sorted(values.items(), reverse=True):
            quote = _unquoted(markup[start:end])[0]
            markup = f"{markup[:start]}{quote}{value}{quote}{markup[end:]}"
        end = len(markup.removesuffix(">").rstrip())
        return markup[:end] + added + markup[end:]

    def _attributes(self) -> Iterator[tuple[str, tuple[int, int]]]:
        for found in _ATTRIBUTE.finditer(masked(self), 1 + len(self._name)):
            if found["value"]:
                yield found["name"].lower(), found.span("value")

    def _declarations(self, target: Target) -> dict[str, str]:
        if self.has_words:
            direction = "rtl" if target.right_to_left else "ltr"
            return {"lang": target.tag, "xml:lang": target.tag, "dir": direction}
        return {"dir": "ltr"} if self._name in ("pre", "code") and target.right_to_left else {}

    def _needs(self, attribute: str, target: Target) -> bool:
        """A fragment takes its language from the page around it, but cannot count on its direction."""
        if attribute == "dir":
            return target.right_to_left and (self._is_root or not self.has_words)
        return (
            attribute == "lang" and self._is_root and (target.right_to_left or self._name in ("html", "body"))
        )


def with_attributes(content: Content, restored: Restored, target: Target | None = None) -> Content:
    return [
        node
        if isinstance(node, str)
        else replace(
            node,
            markup=node.markup.written(restored, target)
            if isinstance(node.markup, StartTag)
            else node.markup,
            content=with_attributes(node.content, restored, target),
        )
        for node in content
    ]


def _own_text(element: str, values: dict[str, str]) -> str | None:
    """The attribute that holds text in this kind of element alone. A named button sends its value to a program."""
    if element == "input" and values.get("type", "").lower() in _BUTTONS and "name" not in values:
        return "value"
    if element == "meta" and _SUMMARY.fullmatch(values.get("name", values.get("property", "")).lower()):
        return "content"
    return _OWN_TEXTS.get(element)


def _unquoted(value: str) -> tuple[str, str]:
    """The quotation mark to write it with, and its text."""
    return (value[0], value[1:-1]) if value[0] in "\"'" else ('"', value)
