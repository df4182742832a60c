"""What spelling says: which words are forms of one another, and which look alike across languages."""

import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from tf_mumt.bootstrap.words import Words

SHORTEST_PART = 4
LONGEST_WORD = 40  # longer ones are judged by their start


def _unit_rows(features: Iterable[Iterable[str]]) -> sparse.csr_array:
    """One row of length 1 for each set of features."""
    index: dict[str, int] = {}
    rows = [sorted({index.setdefault(feature, len(index)) for feature in row}) for row in features]
    sizes = np.array([len(row) for row in rows])
    values = np.repeat(sizes**-0.5, sizes).astype(np.float32)
    return sparse.csr_array((values, np.concatenate(rows), np.append(0, np.cumsum(sizes))))


def kinship(words: Sequence[str]) -> sparse.csr_array:
    """[word, word]: how far two words differ only in their last few letters."""

    def stems(word: str) -> list[str]:
        word = word[:LONGEST_WORD]
        shortest = max(min(3, len(word)), len(word) - 3, (len(word) + 1) // 2)
        return [word[:length] for length in range(shortest, len(word) + 1)]

    rows = _unit_rows(map(stems, words))
    kin = rows @ rows.T
    kin.setdiag(0)
    return kin


def likeness(a: Sequence[str], b: Sequence[str]) -> sparse.csr_array:
    """[word of a, word of b]: the cosine of their letter trigrams, accents aside."""

    def trigrams(word: str) -> list[str]:
        plain = "".join(c for c in unicodedata.normalize("NFD", f" {word} ") if not unicodedata.combining(c))
        return [plain[start : start + 3] for start in range(max(1, len(plain) - 2))]

    rows = _unit_rows(map(trigrams, [*a, *b]))
    return rows[: len(a)] @ rows[len(a) :].T


def parts(word: str, language: Words, known: int) -> list[int]:
    """Words among the first `known` that stand for a rarer one: a compound's two parts, or another form."""

    def find(pieces: Iterable[str]) -> list[int]:
        ranks = (language.index.get(piece, known) for piece in pieces)
        return [rank for rank in ranks if rank < known][:1]

    cuts = range(SHORTEST_PART, min(len(word), LONGEST_WORD))
    stem = find(word[:cut] for cut in reversed(cuts))
    if stem and len(word) - len(language.words[stem[0]]) <= 2:
        return stem
    head = find(word[cut:] for cut in range(3, min(len(word), LONGEST_WORD) - SHORTEST_PART + 1))
    if not head:
        return []
    room = min(LONGEST_WORD, len(word) - len(language.words[head[0]]))
    return find(word[:cut] for cut in range(room, 2, -1)) + head
