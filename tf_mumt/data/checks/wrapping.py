"""Detects hard-wrapped text, whose lines end where the next word would not have fitted."""

from collections.abc import Sequence
from itertools import pairwise

_LINES = 2000
_NARROWEST, _WIDEST = 38, 135
_FEWEST_BREAKS, _LEAST_SHARE = 4, 0.1
_SENTENCE_ENDS = tuple(".!?…:;\"'”’»)।؟۔።")


def wrapping_width(lines: Sequence[str]) -> int | None:
    lines = [line.rstrip() for line in lines[:_LINES]]
    lengths = sorted(map(len, filter(None, lines)))
    width = lengths[len(lengths) * 98 // 100] if lengths else 0  # an address or a table may overrun
    if not _NARROWEST <= width <= _WIDEST or not any(line.endswith(_SENTENCE_ENDS) for line in lines):
        return None
    breaks = sum(
        len(line) <= width < len(line) + 1 + len(following.split()[0]) and not line.endswith(_SENTENCE_ENDS)
        for line, following in pairwise(lines)
        if " " in line and following.strip()
    )
    return width if breaks >= max(_FEWEST_BREAKS, _LEAST_SHARE * len(lengths)) else None
