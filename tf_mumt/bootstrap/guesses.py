"""A direction's first phrase counts: from matched company, and from spelling for the rarer words."""

import numpy as np

from tf_mumt.bootstrap.phrases import OPTIONS, Counts
from tf_mumt.bootstrap.spelling import parts
from tf_mumt.bootstrap.words import ID_BITS, Words

WEIGHT = 10.0  # a word's guesses count for as much as this many sightings
TEMPERATURE = 0.05  # of the softmax over matching scores
COMMONNESS = 0.6  # the power of a candidate's count that weighs it
DROPPABLE = 30
LEAST_ODDS, MOST_ODDS = 0.02, 3.0  # of dropping one of those commonest words


def guess(scores: np.ndarray, a: Words, b: Words) -> Counts:
    """`scores` is [common word of a, common word of b]."""
    known, k = len(scores), min(OPTIONS, scores.shape[1])
    best = np.vstack([np.argpartition(block, -k)[:, -k:].copy() for block in np.array_split(scores, 16)])
    top = np.take_along_axis(scores, best, axis=1)
    shares = np.exp((top - top.max(axis=1, keepdims=True)) / TEMPERATURE) * b.counts[best] ** COMMONNESS
    shares /= shares.sum(axis=1, keepdims=True)
    options = [list(zip(*row, strict=True)) for row in zip(best.tolist(), shares.tolist(), strict=True)]
    first = best[np.arange(known), shares.argmax(axis=1)].tolist()

    def by_spelling(word: str) -> list[tuple[int, float]]:
        if word in b.index:
            return [(b.index[word], 1.0)]
        found = parts(word, a, known)
        if len(found) < 2:
            return options[found[0]] if found else []
        modifier, head = first[found[0]], first[found[1]]
        return [(modifier << ID_BITS | head, 0.4), (head << ID_BITS | modifier, 0.2), (head, 0.4)]

    options += [by_spelling(word) for word in a.words[known:]]
    rows = [(source, *option) for source, row in enumerate(options) for option in row]
    source, target, share = map(np.array, zip(*rows, strict=True))
    return Counts(source, target, WEIGHT * share)


def drops(a: Words, b: Words, guesses_from_b: Counts) -> Counts:
    """A common word that b's words seldom turn into may have no counterpart: an article, say.

    Dropping it is also how the reverse direction comes to see where it should be put in.
    """
    source, target, count = (column[guesses_from_b.target < len(a)] for column in guesses_from_b)
    expected = np.bincount(target, count / WEIGHT * b.counts[source], len(a)) * len(a.text) / len(b.text)
    common = np.arange(1, min(len(a), DROPPABLE))
    odds = np.clip(a.counts[common] / (expected[common] + 1) - 1, LEAST_ODDS, MOST_ODDS)
    return Counts(common, np.zeros_like(common), WEIGHT * odds)
