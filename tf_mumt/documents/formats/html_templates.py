"""The tags of template languages, such as Jinja, Handlebars, ERB and PHP. They are kept byte for byte."""

import re

from tf_mumt.documents.inline import Code, Content, Role

TEMPLATE = r"\{\{\{?[^{}]*\}\}\}?|\{%[^{}]*%\}|<%(?s:(?!<%).)*?%>|<\?(?:php|=)(?s:(?!<\?).)*?\?>"
_TEMPLATE = re.compile(f"({TEMPLATE})")
_PRINTS = re.compile(r"\{\{(?![#/^!<%]|\s*else\b)|<%(?:[=:]|-(?!-))|<\?(?:=|php\s+(?:echo|print)\b)")


def masked(text: str) -> str:
    """With the same lines and columns, but nothing within a template tag that passes for HTML."""
    return _TEMPLATE.sub(lambda found: re.sub(".", "0", found[0]), text)


def template_code(tag: str) -> Code:
    """One that prints a value is a word of its sentence. Any other may open or close a branch."""
    return Code(tag, Role.WORD if _PRINTS.match(tag) else Role.BOUNDARY, plain=tag)


def with_templates(text: str) -> Content:
    pieces = enumerate(_TEMPLATE.split(text))
    return [template_code(piece) if index % 2 else piece for index, piece in pieces if piece]
