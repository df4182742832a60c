"""What spelling says: which words are forms of one another, and which look alike across languages."""

import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

LONGEST_WORD = 40  # longer ones are judged by their start


def _unit_rows(features: Iterable[Iterable[str]]) -> sparse.csr_array:
    """One row of length 1 for each set of features."""
    index: dict[str, int] = {}
    rows = [sorted({index.setdefault(feature, len(index)) for feature in row}) for row in features]
    sizes = np.array([len(row) for row in rows])
    values = np.repeat(sizes**-0.5, sizes).astype(np.float32)
    return sparse.csr_array((values, np.concatenate(rows), np.append(0, np.cumsum(sizes))))


def stem_similarity(words: Sequence[str]) -> sparse.csr_array:
    """[word, word]: how far two words differ only in their last few letters."""

    def stems(word: str) -> list[str]:
        word = word[:LONGEST_WORD]
        shortest = max(min(3, len(word)), len(word) - 3, (len(word) + 1) // 2)
        return [word[:length] for length in range(shortest, len(word) + 1)]

    rows = _unit_rows(map(stems, words))
    similar = rows @ rows.T
    similar.setdiag(0)
    return similar


def spelling_similarity(a: Sequence[str], b: Sequence[str]) -> sparse.csr_array:
    """[word of a, word of b]: the cosine of their letter trigrams, accents aside."""

    def trigrams(word: str) -> list[str]:
        plain = "".join(c for c in unicodedata.normalize("NFD", f" {word} ") if not unicodedata.combining(c))
        return [plain[start : start + 3] for start in range(max(1, len(plain) - 2))]

    rows = _unit_rows(map(trigrams, [*a, *b]))
    return rows[: len(a)] @ rows[len(a) :].T
