"""What pieces share by their spelling: their shape, their last two and three letters, and their first five."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from tf_mumt.text.vocabulary import WORD_START

PARTS = 5  # the piece itself, and four affixes


def row_count(pieces: int) -> int:
    """Of an embedding's table: the pieces' own rows, then the affixes'."""
    return pieces + pieces // 3 + 1024


def affix_rows(pieces: Sequence[str]) -> np.ndarray:
    """[pieces, PARTS]. The piece's own row stands in for an affix that no other has, or that finds no room."""
    affixes = list(map(_affixes, pieces))
    counts = Counter(affix for own in affixes for affix in own)
    shared = [affix for affix, count in counts.most_common(row_count(len(pieces)) - len(pieces)) if count > 1]
    rows = {affix: row for row, affix in enumerate(shared, len(pieces))}
    return np.array(
        [[piece, *(rows.get(affix, piece) for affix in own)] for piece, own in enumerate(affixes)]
    )


def _affixes(piece: str) -> tuple[str, ...]:
    letters = piece.removeprefix(WORD_START)
    word, shape = letters.lower(), f"{letters != piece:d}{letters[:1].isupper():d}"
    return f"shape {shape}{word[-1:]}", f"two {word[-2:]}", f"three {word[-3:]}", f"start {word[:5]}"
