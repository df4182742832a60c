"""Placeholders put into training text, so that a model learns to carry them even if its corpora have none."""

from collections.abc import Sequence

import numpy as np
import regex

from tf_mumt.text.pieces import PLACEHOLDERS

RATE = 0.05
_IDEOGRAPH = regex.compile(r"[\p{Han}\p{Hiragana}。、，]")
_GAP = regex.compile(rf" |(?<={_IDEOGRAPH.pattern})(?=[\p{{Han}}\p{{Katakana}}])")


def inject_placeholders(rows: Sequence[tuple[str, ...]], rng: np.random.Generator) -> list[tuple[str, ...]]:
    """Some rows gain placeholders, between words and equally far along each side."""
    rows = list(rows)
    for index in np.flatnonzero(rng.random(len(rows)) < RATE):
        row = rows[index]
        free = [mark for mark in PLACEHOLDERS if not any(mark in text for text in row)]
        # Sentences mostly need the first few, but each must be learnt.
        skipped = rng.integers(len(free) + 1) if rng.random() < 0.4 else 0
        marks = free[skipped : skipped + rng.geometric(0.55)]
        places = np.sort(rng.random(len(marks)))
        rows[index] = tuple(_insert(text, marks, places) for text in row)
    return rows


def _insert(text: str, marks: Sequence[str], places: np.ndarray) -> str:
    """Among Chinese characters a placeholder needs no spaces. Thai words can only be told apart at a space."""
    gaps = [0, *(gap.start() for gap in _GAP.finditer(text)), len(text)]
    for mark, place in reversed(list(zip(marks, places, strict=True))):
        gap = gaps[int(place * len(gaps))]
        if _IDEOGRAPH.search(text[max(gap - 1, 0) : gap + 1]) and text[gap : gap + 1] != " ":
            text = text[:gap] + mark + text[gap:]
        else:
            text = f"{text[:gap]} {mark}{text[gap:]}" if gap else f"{mark} {text}"
    return text
