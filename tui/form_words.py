"""The form's names for what a config calls otherwise, so that all advice can be followed in the form."""

import re
from pathlib import Path

KINDS = {
    "text": "text",
    "pairs": "sentence pairs",
    "words": "word list",
    "words and pairs": "word list + examples",
    "validation": "validation",
}
PARTS = {"monolingual": "text", "parallel": "pairs", "dictionaries": "words", "validation": "validation"}
_PART = rf"data\.({'|'.join(PARTS)})\b(?!\.\w)"
_REWORDINGS = (
    (r"beside (its|the file's|a monolingual file's) path( in the config)?", r"in \1 Settings"),
    (r"Beside (its|the file's) path", r"In \1 Settings"),
    (r"Give a file as data\.monolingual\.([\w-]+)", r"Add a file of text in \1"),
    (rf"\b(?:[Nn]ame|[Ll]ist|[Mm]ove) (it alone|it|each|the rest) (?:under|to) (?={_PART})", None),
    (r"`languages`", "Languages"),
    (r"Paths in a config are relative to the config's own folder\.", ""),
    (r"\b(?:model\.max_length|data\.cleaning)\b", r"\g<0> (under More)"),
)


def in_form_words(message: str) -> str:
    def use(match: re.Match[str]) -> str:
        return f"{'U' if match[0][0].isupper() else 'u'}se {match[1]} as "

    message = message.replace(f"{Path.cwd()}/", "")
    for pattern, replacement in _REWORDINGS:
        message = re.sub(pattern, use if replacement is None else replacement, message)
    return re.sub(_PART, lambda match: f'"{KINDS[PARTS[match[1]]]}"', message).strip()
