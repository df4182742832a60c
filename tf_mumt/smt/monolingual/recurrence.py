"""Which n-grams a model may keep. Those that one passage alone has would chain up into that passage again.

So an n-gram is kept only if it recurs among other words, on its left and on its right. Copies of a sentence, however
many and however weighted, are one passage, also inside a longer line. A bigram need not recur if the text branches
there, since other sentences then cross it.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tf_mumt.smt.decoder.ngrams import extended, is_known, scrambled
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import LONGEST_PHRASE, ORDER, NGrams
from tf_mumt.smt.monolingual.texts import EMPTY, edges_of, joined, line_numbers

CONTEXT = 4  # words on either side; near a line's edge, the whole line


class TrainingText:
    """An n-gram must recur within one of the `private` texts, since one may be a conversion of another.

    All n-grams of `public` are kept. Even a bigram of `corrections` must recur: their new words show which are theirs.
    """

    def __init__(
        self, private: Sequence[np.ndarray], public: np.ndarray = EMPTY, corrections: np.ndarray = EMPTY
    ) -> None:
        self._branches = np.concatenate([[False], *map(branches, private)])
        private = [*private, corrections]
        self.ids = joined([*private, public])
        self._bounds = 1 + NUMPY.totals([len(text) - 1 for text in private])
        self._before, self._after = _contexts(self.ids[: self._bounds[-1]])

    def kept(self, numbers: np.ndarray, order: int) -> np.ndarray:
        """A flag for each n-gram. `numbers` has the one that ends at each place, or -1."""
        kept = np.zeros(numbers.max() + 1, bool)
        public = numbers[self._bounds[-1] :]
        kept[public[public >= 0]] = True
        if order == 2:
            kept[numbers[: len(self._branches)][self._branches]] = True
        for start, stop in pairwise(self._bounds):
            ends = start + np.flatnonzero(numbers[start:stop] >= 0)
            ends = ends[~kept[numbers[ends]]]
            left, right = (
                _varies(numbers[ends], context, len(kept))
                for context in (self._before[ends - order + 1], self._after[ends - 1])
            )
            kept |= left & right
        return kept


def branches(text: np.ndarray) -> np.ndarray:
    """For each bigram, whether its first word has another successor or its second another predecessor."""
    first, second, size = text[:-1], text[1:], text.max() + 1
    return _varies(first, second, size)[first] | _varies(second, first, size)[second]


def known_lengths(text: np.ndarray, model: NGrams) -> np.ndarray:
    """For each place, the longest phrase from there that shows no longer n-gram than the word model has."""
    lengths, keys = np.full(len(text), LONGEST_PHRASE, np.int8), extended(0, text.astype(np.int64))
    for order in range(2, ORDER + 1):
        keys = extended(keys, np.roll(text, 1 - order))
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
