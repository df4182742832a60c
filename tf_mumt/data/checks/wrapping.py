"""Detects hard-wrapped text, whose lines end where the next word would not have fitted."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

_LINES = 2000
_NARROWEST, _WIDEST = 30, 160
_FEWEST_BREAKS, _LEAST_SHARE = 4, 0.1
_LONGEST_WORD = 20
# Whole sentences thin out slowly past any length. Wrapped lines stop at theirs, but for a few that overrun.
_MARGIN, _MOST_OVERRUNS = 10, 0.2
_SENTENCE_ENDS = tuple(".!?…:;\"'”’»)।؟۔።。！？」")


def wrapping_width(lines: Sequence[str]) -> int | None:
    """Some paragraphs may be wrapped and others not, as in text that was pasted together."""
    lines = [line.rstrip() for line in lines[:_LINES]]
    if not any(line.endswith(_SENTENCE_ENDS) for line in lines):
        return None
    lengths = Counter(map(len, filter(None, lines)))
    breaks = Counter(width for pair in pairwise(lines) for width in _widths_that_break(*pair))
    for width, count in breaks.most_common():
        overruns = sum(lengths[width + more] for more in range(1, _MARGIN + 1))
        if count >= max(_FEWEST_BREAKS, _LEAST_SHARE * lengths.total(), overruns / _MOST_OVERRUNS):
            return width
    return None


def _widths_that_break(line: str, following: str) -> range:
    """Those at which `following` could be the rest of a sentence that did not fit on `line`."""
    words = following.split(maxsplit=1)
    if not words or line.endswith(_SENTENCE_ENDS) or words[0].istitle():
        return range(0)
    # Chinese and Japanese are cut between any two characters.
    needed = 1 + len(words[0]) if len(words[0]) <= _LONGEST_WORD else 1
    return range(max(len(line), _NARROWEST), min(len(line) + needed, _WIDEST + 1))
