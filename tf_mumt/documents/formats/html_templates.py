"""The tags of template languages, such as Jinja, Handlebars, ERB and PHP. They are kept byte for byte."""

import re

from tf_mumt.documents.inline import Code, Content, Role

FRONT_MATTER = r"\A(?:---[ \t]*\n(?!\s*\n)(?:.*\n)*?(?:---|\.\.\.)|\+\+\+[ \t]*\n(?:.*\n)*?\+\+\+)[ \t]*(?!.)"
_START = r"\{[%{][-<]? *"
# Jekyll's and Hugo's program code and comments, with the tags around them.
LISTING = (
    rf"{_START}(?:highlight|comment)\b(?s:(?!{_START}(?:highlight|comment)\b).)*?"
    rf"{_START}(?:end|/ *)(?:highlight|comment)\b[^{{}}]*\}}\}}?"
)
_WITHIN = r"(?:[^{}]|\{[^{}]*\})*?"  # with a dictionary, if it has one
TEMPLATE = (
    rf"{LISTING}|\{{\{{{_WITHIN}\}}\}}|\{{%{_WITHIN}%\}}|\{{#{_WITHIN}#\}}"
    r"|<%(?s:(?!<%).)*?%>|<\?(?:php|=)(?s:(?!<\?).)*?(?:\?>|\Z)"
)
_TEMPLATE = re.compile(f"({FRONT_MATTER}|{TEMPLATE})")
_PRINTS = re.compile(r"\{\{(?![#/^!<%]|\s*else\b)|<%(?:[=:]|-(?!-))|<\?(?:=|php\s+(?:echo|print)\b)")


def masked(text: str, pattern: re.Pattern[str] = _TEMPLATE) -> str:
    """With the same lines and columns, but nothing within a template tag, group 1, that passes for HTML."""
    return pattern.sub(lambda found: re.sub(".", "0", found[1]) if found[1] else found[0], text)


def template_code(tag: str) -> Code:
    """One that prints a value is a word of its sentence. Any other may open or close a branch."""
    return Code(tag, Role.WORD if _PRINTS.match(tag) else Role.BOUNDARY, plain=tag)


def with_templates(text: str) -> Content:
    pieces = enumerate(_TEMPLATE.split(text))
    return [template_code(piece) if index % 2 else piece for index, piece in pieces if piece]
