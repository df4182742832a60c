"""One direction's phrase pairs with their features: what tuning works on, before weights make it a table."""

from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import EDGE, LONGEST_PHRASE, UNKNOWN
from tf_mumt.smt.decoder.tokenizer import PLACEHOLDER
from tf_mumt.smt.estimation.extraction import PhraseCounts, count_phrases, occurrences_in, phrase_hashes
from tf_mumt.smt.estimation.features import FROM_PAIRS, PHRASE_FEATURES
from tf_mumt.smt.estimation.key_index import KeyCounts, KeyIndex
from tf_mumt.smt.estimation.texts import Bitext, line_numbers
from tf_mumt.smt.estimation.words import Words
from tf_mumt.smt.settings import SETTINGS

BLOCK = 500_000
MOST_OPTIONS = 24  # kept for a source phrase, so that tuning has some to choose from


class PhrasePairs(NamedTuple):
    """Each array's last axis is the pairs."""

    keys: np.ndarray  # of the source phrases
    source_words: np.ndarray  # where the source is one word; else -1
    targets: np.ndarray  # [LONGEST_PHRASE, pairs]
    links: np.ndarray  # the same
    lengths: np.ndarray
    features: np.ndarray  # [PHRASE_FEATURES and ORIENTATION_FEATURES, pairs]

    def select(self, rows: np.ndarray | slice) -> "PhrasePairs":
        return PhrasePairs(*(column[..., rows] for column in self))

    @classmethod
    def together(cls, parts: list["PhrasePairs"]) -> "PhrasePairs":
        return cls(*(np.concatenate(columns, axis=-1) for columns in zip(*parts, strict=True)))


def phrase_pairs(bitext: Bitext, source: Words, target: Words) -> PhrasePairs:
    marks = source.kinds == PLACEHOLDER, target.kinds == PLACEHOLDER
    counted = _with_every_word(count_phrases(bitext, marks), bitext, marks)
    x_start, x_length, y_start, y_length = counted.spans
    keys = phrase_hashes(bitext.source, x_start, x_length)
    # Absolute discounting, against all sightings of the phrase: one that seldom translates whole is unsure.
    discounted = counted.counts - SETTINGS.phrase_discount * np.minimum(
        counted.counts, bitext.weights[line_numbers(bitext.source)[x_start]].clip(max=1)
    )
    forward = np.log(
        discounted / np.maximum(occurrences_in(bitext.source, bitext.weights, keys), counted.counts)
    )
    totals = occurrences_in(bitext.target, bitext.weights, phrase_hashes(bitext.target, y_start, y_length))
    backward = np.log(discounted / np.maximum(totals, counted.counts)) * (y_length > 0)

    lexical = []  # running sums, by the place of a target word, then of a source word
    for x_units, y_units in (
        (side.affixes(first) for side in (source, target)) for first in (0, SETTINGS.stem)
    ):
        lexical += [
            _lexical_sums(bitext, x_units, y_units),
            _lexical_sums(bitext.reversed(), y_units, x_units),
        ]
    parents = np.full(len(bitext.target), -1, np.int32)
    parents[bitext.links[1, ::-1]] = bitext.links[0, ::-1]
    spelling_sizes = np.diff(target.codes[1]).astype(np.float32)
    prior = counted.orientations.sum(axis=0) + np.array([8, 1, 1] * 2, np.float32)
    prior *= 2 / prior.sum()

    def features_of(rows: np.ndarray | slice) -> np.ndarray:
        a, n, b, m = counted.spans[:, rows]
        sums = [
            each[b + m] - each[b] if side % 2 == 0 else each[a + n] - each[a]
            for side, each in enumerate(lexical)
        ]
        return np.array(
            [forward[rows], backward[rows], *sums, 1 / counted.counts[rows].clip(min=1)], np.float32
        )

    def described(rows: np.ndarray) -> PhrasePairs:
        a, n, b, m = counted.spans[:, rows]
        places = np.arange(LONGEST_PHRASE, dtype=np.int32)[:, None]
        targets = bitext.target.take(b + places, mode="clip") * (places < m)
        links = parents.take(b + places, mode="clip") - a
        for place in range(LONGEST_PHRASE):  # a word with no link goes with the word before
            unlinked = (links[place] < 0) | (links[place] >= n)
            links[place] = np.where(unlinked, links[place - 1] if place else 0, links[place])
        # The nth placeholder of the target is the nth of the source.
        x_marks, y_marks = marks[0][bitext.source.take(a + places, mode="clip")], marks[1][targets]
        place, row = np.nonzero(y_marks)
        links[place, row] = (x_marks[:, row].cumsum(axis=0) < y_marks.cumsum(axis=0)[place, row]).sum(axis=0)
        seen = counted.orientations[rows].T + SETTINGS.orientation_smoothing * prior[:, None]
        orientations = np.log(seen / (counted.counts[rows] + SETTINGS.orientation_smoothing))
        letters = (spelling_sizes[targets] * (places < m)).sum(axis=0)
        zeros = np.zeros(len(rows))
        features = np.vstack(
            [features_of(rows), zeros + 1, m, letters, m == 0, zeros, zeros, orientations], dtype=np.float32
        )
        words = np.where(n == 1, bitext.source[a], -1)
        return PhrasePairs(
            keys[rows], words, targets, links.astype(np.int8), m.astype(np.int8), features.astype(np.float16)
        )

    merit = np.concatenate(
        [
            np.zeros(0),
            *(
                FROM_PAIRS[:7] @ features_of(slice(start, start + BLOCK))
                for start in range(0, len(keys), BLOCK)
            ),
        ]
    )
    kept = best_of_each(keys, merit + y_length, MOST_OPTIONS)
    parts = [described(rows) for rows in np.split(kept, range(BLOCK, len(kept), BLOCK))]
    return PhrasePairs.together([_fixed_pairs(np.log(prior)), *parts])


def best_of_each(keys: np.ndarray, merit: np.ndarray, most: int) -> np.ndarray:
    """The rows of each key's best few, in order of key and then of merit."""
    index = KeyIndex()
    numbers = index.add(keys)
    ranks = np.empty(len(index), np.int64)
    ranks[np.argsort(index.keys)] = np.arange(len(index))
    groups = ranks[numbers]
    order = np.argsort(
        groups << 24 | np.rint(2**23 - 1024 * merit).clip(0, 2**24 - 1).astype(np.int64), kind="stable"
    )
    return order[NUMPY.spread(np.bincount(groups))[1] < most]


def _lexical_sums(bitext: Bitext, x_units: np.ndarray, y_units: np.ndarray) -> np.ndarray:
    """Running sums of log p(target word | the words that it is linked to, or none)."""
    (i, j), y = bitext.links, y_units[bitext.target]
    weights = np.append(bitext.weights[line_numbers(bitext.target)], 0)
    x, table = x_units[bitext.source[i]].astype(np.int64), KeyCounts()
    numbers = table.count(x << 32 | y[j], weights[j])
    given = table.sums[numbers] / (np.bincount(x, weights[j])[x] + SETTINGS.lexical_smoothing)
    links = np.bincount(j, minlength=len(y))
    unlinked = np.bincount(y, weights * (links == 0) * (bitext.target != EDGE)) + 1e-3
    probability = np.where(
        links > 0, np.bincount(j, given, len(y)) / np.maximum(links, 1), unlinked[y] / (unlinked.sum() + 1)
    )
    return np.append(0, np.cumsum(np.log(probability + 1e-7)))


def _with_every_word(
    counted: PhraseCounts, bitext: Bitext, marks: tuple[np.ndarray, np.ndarray]
) -> PhraseCounts:
    """A word that was never extracted alone gets the words that it is linked to, each by itself."""
    has_entry = marks[0].copy()
    x_start, x_length, _, y_length = counted.spans
    has_entry[bitext.source[x_start[(x_length == 1) & (y_length > 0)]]] = has_entry[UNKNOWN] = True
    i, j = bitext.links
    x, y = bitext.source[i].astype(np.int64), bitext.target[j]
    wanted = np.flatnonzero(~has_entry[x] & ~marks[1][y] & (y != UNKNOWN))
    rows = wanted[np.unique(x[wanted] << 32 | y[wanted], return_index=True)[1]]
    ones, counts = np.ones(len(rows), np.int32), bitext.weights[line_numbers(bitext.source)[i[rows]]] / 2
    orientations = counts[:, None] * np.array([1, 0, 0] * 2, np.float32)
    # A rare word with no link was missed by the aligner: it is better copied than dropped.
    kept = (
        (y_length > 0)
        | (
            counted.counts
            >= SETTINGS.least_drops * bitext.weights[line_numbers(bitext.source)[x_start]].clip(max=1)
        )
        | (bitext.weights[line_numbers(bitext.source)[x_start]] == counted.counts)
        & (bitext.target[counted.spans[2]] == EDGE)
    )
    return PhraseCounts(
        np.hstack([counted.spans[:, kept], [i[rows], ones, j[rows], ones]]),
        np.append(counted.counts[kept], counts),
        np.vstack([counted.orientations[kept], orientations]),
    )


def _fixed_pairs(orientations: np.ndarray) -> PhrasePairs:
    """The line feed, and the copying of any word."""
    words = np.array([EDGE, UNKNOWN], np.int32)
    features = np.zeros((len(PHRASE_FEATURES) + 6, 2), np.float16)
    features[[PHRASE_FEATURES.index(name) for name in ("phrases", "words", "copied")], 1] = 1
    features[len(PHRASE_FEATURES) :] = orientations[:, None]
    targets = np.zeros((LONGEST_PHRASE, 2), np.int32)
    targets[0] = words
    ones = np.ones(2, np.int8)
    return PhrasePairs(
        phrase_hashes(words, np.arange(2), ones), words, targets, targets.astype(np.int8) * 0, ones, features
    )
