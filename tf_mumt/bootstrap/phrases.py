"""Phrases of up to two words and their translations, of up to two words.

A phrase is two ids packed into an integer, with 0 for no word: 0, `word`, or `first << ID_BITS | second`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tf_mumt.bootstrap.alignment import Links
from tf_mumt.bootstrap.words import EDGE, ID_BITS, UNKNOWN, ranks_within

PHRASE_BITS = 2 * ID_BITS
UNFIT = 2**PHRASE_BITS - 1  # stands for any translation that is no such phrase
OPTIONS, DOUBLE_OPTIONS = 6, 3  # translations kept for one word, and for two
RAREST, DOUBLE_RAREST = 0.01, 0.05
DOUBLE_DISCOUNT = 0.7


class Counts(NamedTuple):
    source: np.ndarray
    target: np.ndarray
    weight: np.ndarray


def _children(parent: np.ndarray, y: np.ndarray, size: int) -> tuple[np.ndarray, ...]:
    first, final = np.full(size, len(y)), np.full(size, -1)
    np.minimum.at(first, parent, np.arange(len(y)))
    np.maximum.at(final, parent, np.arange(len(y)))
    return first, final, np.bincount(parent, minlength=size)


def count_phrases(links: Links, weight: float = 1.0) -> Counts:
    """Each word of y has one parent in x, and a phrase of x translates as its words' children."""
    x, y = links.x, links.y
    parent = np.where(y == EDGE, 0, -1)
    order = np.argsort(links.strength, kind="stable")
    parent[links.j[order]] = links.i[order]
    # A word with no link (an article, say) goes with the next word that has one.
    linked = np.flatnonzero(parent >= 0)
    parent = parent[linked[np.searchsorted(linked, np.arange(len(y)))]]

    first, final, size = _children(parent, y, len(x))
    usable = (x != EDGE) & (x != UNKNOWN)
    doubles = np.where(usable[:-1] & usable[1:], x[:-1] << ID_BITS | x[1:], 0)
    source = np.append(np.where(usable, x, 0), doubles).astype(np.int64)
    first = np.append(first, np.minimum(first[:-1], first[1:]))
    final = np.append(final, np.maximum(final[:-1], final[1:]))
    size = np.append(size, size[:-1] + size[1:])
    padded = np.append(y, EDGE).astype(np.int64)  # so that a phrase with no children reads as empty
    head, tail = padded[first], padded[final]
    target = np.where(size == 2, head << ID_BITS | tail, tail)
    # A translation that does not fit still counts against the phrase's other translations.
    fits = ((size < 2) | ((size == 2) & (final == first + 1))) & (head != UNKNOWN) & (tail != UNKNOWN)
    target[~fits] = UNFIT
    return Counts(source[source > 0], target[source > 0], np.full((source > 0).sum(), weight))


def without_drops(counts: Counts) -> Counts:
    return Counts(*(column[counts.target > 0] for column in counts))


@dataclass(frozen=True)
class PhraseTable:
    sources: np.ndarray  # [phrase], ascending; the first is 0 and has no translation
    targets: np.ndarray  # [phrase, option], the likeliest first
    probabilities: np.ndarray  # [phrase, option]; 0 where there is none

    @classmethod
    def of(cls, *evidence: Counts) -> "PhraseTable":
        source, target, count = map(np.concatenate, zip(*evidence, strict=True))
        keys, entry = np.unique(np.append(0, source << PHRASE_BITS | target), return_inverse=True)
        count = np.bincount(entry, np.append(0, count))
        sources, row = np.unique(keys >> PHRASE_BITS, return_inverse=True)
        target, double = keys & UNFIT, keys >> PHRASE_BITS > UNKNOWN
        # Two words that were seldom seen together are better translated one by one.
        probability = (count - DOUBLE_DISCOUNT * double) / (np.bincount(row, count)[row] + double + 1e-9)
        likely = probability > np.where(double, DOUBLE_RAREST, RAREST)
        kept = np.flatnonzero(likely & (target != UNFIT) & (keys > UNFIT))
        kept = kept[np.lexsort((-probability[kept], row[kept]))]
        used, row, sizes = np.unique(row[kept], return_inverse=True, return_counts=True)
        rank = ranks_within(sizes)
        top = rank < np.where(double[kept], DOUBLE_OPTIONS, OPTIONS)
        cells, kept = (row[top] + 1, rank[top]), kept[top]
        targets = np.zeros((len(used) + 1, OPTIONS), np.int64)
        probabilities = np.zeros(targets.shape, np.float32)
        targets[cells], probabilities[cells] = target[kept], probability[kept]
        return cls(np.append(0, sources[used]), targets, probabilities)

    def rows(self, phrases: np.ndarray) -> np.ndarray:
        """0 for a phrase that the table lacks."""
        rows = np.searchsorted(self.sources, phrases, side="right") - 1
        return rows * (self.sources[rows] == phrases)
