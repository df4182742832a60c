"""Which n-grams a model may keep. Those that one passage alone has would chain up into that passage again.

So an n-gram of three or more words is kept only if it recurs among other words, on its left and on its right.
Copies of a sentence, however many and however weighted, are one passage, also inside a longer line.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tf_mumt.smt.decoder.ngrams import extended, is_known, scrambled
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import LONGEST_PHRASE, ORDER, NGrams
from tf_mumt.smt.monolingual.texts import EMPTY, edges_of, joined, line_numbers

ALWAYS_KEPT = 2  # words. So short an n-gram soon leads to a common word, where thousands of sentences cross
CONTEXT = 4  # words on either side; near a line's edge, the whole line


class TrainingText:
    """An n-gram must recur within one of the `private` texts, since one may be a conversion of another.

    All n-grams of `public` are kept.
    """

    def __init__(self, private: Sequence[np.ndarray], public: np.ndarray = EMPTY) -> None:
        self.ids = joined([*private, public])
        self._bounds = 1 + NUMPY.totals([len(text) - 1 for text in private])
        self._before, self._after = _contexts(self.ids[: self._bounds[-1]])

    def kept(self, numbers: np.ndarray, order: int) -> np.ndarray:
        """A flag for each n-gram. `numbers` has the one that ends at each place, or -1."""
        kept = np.full(numbers.max() + 1, order <= ALWAYS_KEPT)
        public = numbers[self._bounds[-1] :]
        kept[public[public >= 0]] = True
        for start, stop in pairwise(self._bounds) if order > ALWAYS_KEPT else ():
            ends = start + np.flatnonzero(numbers[start:stop] >= 0)
            left, right = (
                _varies(numbers[ends], context, len(kept))
                for context in (self._before[ends - order + 1], self._after[ends - 1])
            )
            kept |= left & right
        return kept


def known_lengths(text: np.ndarray, model: NGrams) -> np.ndarray:
    """For each place, the longest phrase from there that shows no longer n-gram than the word model has."""
    lengths, keys = np.full(len(text), LONGEST_PHRASE, np.int8), np.zeros(len(text), np.int64)
    for order in range(1, ORDER + 1):
        keys = extended(keys, np.roll(text, 1 - order))
        if order > ALWAYS_KEPT:
            unknown = ~is_known(NUMPY, model, keys)
            for offset in range(LONGEST_PHRASE - order + 1):
                np.minimum(lengths, offset + order - 1, out=lengths, where=np.roll(unknown, -offset))
    return lengths


def _contexts(text: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Hashes of what precedes each place but the last, and of what follows each but the first."""
    edges, lines, places = edges_of(text), line_numbers(text), np.arange(len(text) - 1, dtype=np.int32)
    since_edge = places - edges[lines]
    whole = np.add.reduceat(scrambled(NUMPY, extended(since_edge << 32, text[:-1])), edges[:-1])
    whole, windows = (whole >> 32).astype(np.int32)[lines], np.zeros(len(lines), np.int64)
    for offset in range(CONTEXT):
        windows = extended(windows, np.roll(text[:-1], -offset))
    windows = (windows >> 32).astype(np.int32)
    return (
        np.where(since_edge > CONTEXT, np.roll(windows, CONTEXT), whole),
        np.where(edges[lines + 1] - places > CONTEXT + 1, np.roll(windows, -2), whole),
    )


def _varies(numbers: np.ndarray, contexts: np.ndarray, count: int) -> np.ndarray:
    example = np.zeros(count, contexts.dtype)
    example[numbers] = contexts
    return np.bincount(numbers[contexts != example[numbers]], minlength=count) > 0
