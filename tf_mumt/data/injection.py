"""Placeholders put into training text, so that a model learns to carry them even if its corpora have none."""

from collections.abc import Sequence

import numpy as np

from tf_mumt.text.pieces import PLACEHOLDERS

RATE = 0.05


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
    space = " " if " " in text or len(text) < 8 else ""
    words = text.split(" ") if space else list(text)
    gaps = len(words) + 1
    for mark, place in reversed(list(zip(marks, places, strict=True))):
        words.insert(int(place * gaps), mark)
    return space.join(words)
