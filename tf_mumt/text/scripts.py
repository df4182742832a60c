"""The writing system of a line."""

import unicodedata
from collections import Counter
from functools import cache

# Japanese mixes these within a line.
_WITH_HAN = ("CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC")


def script_of(text: str) -> str | None:
    """The script of most of its letters. Latin needs more, since its names turn up in every other."""
    counts = Counter(map(_script_of_letter, text[:200]))
    del counts[None]
    return max(counts, key=lambda script: counts[script] * (1 if script == "Latin" else 3), default=None)


@cache
def _script_of_letter(character: str) -> str | None:
    if not character.isalpha():
        return None
    word = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "").partition(" ")[0]
    return "Han or kana" if word in _WITH_HAN else word.capitalize() or None
