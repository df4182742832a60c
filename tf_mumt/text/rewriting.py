"""Tables of RE2 rules. Python applies them here, and the SavedModel applies the same tables as ops."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from typing import Any

import re2

Rule = tuple[str, str]  # a pattern, and its replacement with \0 to \9 for groups

# Normalised text has no control character but LF, so the others are free to mark places in it.
FENCE = "\x01"  # on both sides of a span, or of a piece of markup
BREAK = "\x02"  # between segments
APART = "\x03"  # between characters that a later rule must not take as neighbours
SHORT_BYTES = 1_000  # in so little text, calling a rule costs more than its search, and seldom finds a match


def rewrite(texts: Sequence[str], *rules: Rule) -> list[str]:
    """Each rule passes once over all the texts, so it must work within lines and keep their number."""
    before = whole = "\n".join(texts).encode()
    if len(rules) > 1 and len(whole) <= SHORT_BYTES and not _search_for_any(rules)(whole):
        return list(texts)
    for pattern, replacement in rules:
        whole = compiled(pattern).sub(_expander(replacement), whole)
    if whole == before:
        return list(texts)
    lines = iter(whole.decode().split("\n"))
    return ["\n".join(islice(lines, text.count("\n") + 1)) for text in texts]


@cache
def compiled(pattern: str) -> Any:
    """For UTF-8 bytes, which spare RE2 the counting of characters."""
    options = re2.Options()
    options.log_errors = False  # it would report each change to a slower method on stderr
    return re2.compile(pattern.encode(), options)


@cache
def _search_for_any(rules: tuple[Rule, ...]) -> Callable[[bytes], Any]:
    patterns = re2.Set.SearchSet()
    for pattern, _ in rules:
        patterns.Add(pattern.encode())
    patterns.Compile()
    return patterns.Match


@cache
def _expander(replacement: str) -> Callable[[Any], bytes]:
    # re2's own `expand` parses the replacement anew at every match.
    parts = re.split(rb"\\(\d)", replacement.encode().replace(b"%", b"%%"))
    groups, template = list(map(int, parts[1::2])), b"%b".join(parts[::2]).replace(b"\\\\", b"\\")
    return lambda match: template % tuple(match[group] or b"" for group in groups)
