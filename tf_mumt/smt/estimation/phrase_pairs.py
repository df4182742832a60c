"""One direction's phrase pairs with their features: what tuning works on, before weights make it a table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.tables import EDGE, LONGEST_PHRASE, UNKNOWN, NGrams
from tf_mumt.smt.decoder.tokenizer import PLACEHOLDER
from tf_mumt.smt.estimation.extraction import (
    PhraseCounts,
    count_phrases,
    line_hashes,
    occurrences_in,
    phrase_hashes,
)
from tf_mumt.smt.estimation.features import FROM_PAIRS, PHRASE_FEATURES
from tf_mumt.smt.monolingual.key_index import KeyCounts, KeyIndex, add_at
from tf_mumt.smt.monolingual.recurrence import known_lengths
from tf_mumt.smt.monolingual.texts import Bitext, line_numbers
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.settings import SETTINGS
from tf_mumt.smt.threads import release_memory

BLOCK = 200_000
MOST_OPTIONS = 24  # kept for a source phrase, so that tuning has some to choose from


class PhrasePairs(NamedTuple):
    """Each array's last axis is the pairs."""

    keys: np.ndarray  # of the source phrases
    source_words: np.ndarray  # where the source is one word; else -1
    targets: np.ndarray  # [LONGEST_PHRASE, pairs]
    links: np.ndarray  # the same
    lengths: np.ndarray
    features: np.ndarray  # [PHRASE_FEATURES and ORIENTATION_FEATURES, pairs]

    def select(self, rows: np.ndarray) -> "PhrasePairs":
        return PhrasePairs(*(column.take(rows, -1) for column in self))


class Permitted(NamedTuple):
    """The phrases of a language that a table may hold: those that its word model shows anyway, and a word list's."""

    model: NGrams
    listed: np.ndarray  # a text

    def lengths(self, text: np.ndarray) -> np.ndarray:
        """Of the longest from each place."""
        lengths, listed = known_lengths(text, self.model), KeyIndex.of(line_hashes(self.listed))
        for length in range(1, LONGEST_PHRASE + 1) if len(listed) else ():
            short = np.flatnonzero(lengths < length)
            lengths[short[listed.has(phrase_hashes(text, short, length))]] = length
        return lengths


def phrase_pairs(
    bitext: Bitext, source: Words, target: Words, synthetic: bool = False, permitted: Sequence[Permitted] = ()
) -> PhrasePairs:
    """`permitted` is by side."""
    scorer = _Scorer(bitext, source, target, synthetic, permitted)
    every = np.split(np.arange(len(scorer.keys)), range(BLOCK, len(scorer.keys), BLOCK))
    merit = np.concatenate(
        [FROM_PAIRS[: PHRASE_FEATURES.index("phrases")] @ scorer.probabilities(rows) for rows in every]
    )
    kept = best_of_each(scorer.keys, merit + scorer.counted.spans[3], MOST_OPTIONS)
    del every, merit
    release_memory()
    fixed = _fixed_pairs(np.log(scorer.orientations))
    pairs = fixed.select(np.arange(len(fixed.keys) + len(kept)).clip(max=1))
    for start in range(0, len(kept), BLOCK):
        for whole, part in zip(pairs, scorer.described(kept[start : start + BLOCK]), strict=True):
            whole[..., len(fixed.keys) + start :][..., :BLOCK] = part
    return pairs


class _Scorer:
    def __init__(
        self, bitext: Bitext, source: Words, target: Words, synthetic: bool, permitted: Sequence[Permitted]
    ) -> None:
        self._bitext = bitext
        self._marks = source.kinds == PLACEHOLDER, target.kinds == PLACEHOLDER
        longest = [each.lengths(text) for each, text in zip(permitted, bitext, strict=False)]
        longest = longest or [np.full(len(text), LONGEST_PHRASE, np.int8) for text in bitext[:2]]
        counted = count_phrases(bitext, self._marks, longest, synthetic)
        self.counted = counted = _with_every_word(
            _without_false_drops(counted, bitext, source), bitext, self._marks
        )
        x_start, x_length, y_start, y_length = counted.spans
        self.keys = phrase_hashes(bitext.source, x_start, x_length)

        # Absolute discounting, against all sightings of the phrase: one that seldom translates whole is unsure.
        discounted = counted.counts - SETTINGS.phrase_discount * np.minimum(
            counted.counts, counted.weights.clip(max=1)
        )
        self._forward, self._backward = (
            np.log(discounted / np.maximum(occurrences_in(text, bitext.weights, keys), counted.counts))
            for text, keys in (
                (bitext.source, self.keys),
                (bitext.target, phrase_hashes(bitext.target, y_start, y_length)),
            )
        )
        self._backward *= y_length > 0
        self._lexical = []  # of words, then of stems: along the target and along the source
        for letters in (0, SETTINGS.stem):
            x, y = source.affixes(letters), target.affixes(letters)
            self._lexical.append((_lexical_logs(bitext, x, y), _lexical_logs(bitext.reversed(), y, x)))

        self._parents = np.full(len(bitext.target), -1, np.int32)  # the first word that each is linked to
        self._parents[bitext.links[1, ::-1]] = bitext.links[0, ::-1]
        self._letters = np.diff(target.codes[1]).astype(np.float32)
        seen = counted.orientations.sum(axis=0, dtype=float) + np.array([8, 1, 1] * 2)
        self.orientations = (2 * seen / seen.sum()).astype(np.float32)  # their probabilities, for any phrase

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        """The features up to `rarity`."""
        a, n, b, m = self.counted.spans[:, rows]
        lexical = [each for y, x in self._lexical for each in (_sums(y, b, m), _sums(x, a, n))]
        rarity = 1 / self.counted.counts[rows].clip(min=1)
        return np.array([self._forward[rows], self._backward[rows], *lexical, rarity], np.float32)

    def described(self, rows: np.ndarray) -> PhrasePairs:
        source, target = self._bitext[:2]
        (a, n, b, m), _, orientations, _ = self.counted.select(rows)
        places = np.arange(LONGEST_PHRASE, dtype=np.int32)[:, None]
        targets = target.take(b + places, mode="clip") * (places < m)
        links = self._parents.take(b + places, mode="clip") - a
        for place in range(LONGEST_PHRASE):  # a word with no link goes with the word before
            unlinked = (links[place] < 0) | (links[place] >= n)
            links[place] = np.where(unlinked, links[place - 1] if place else 0, links[place])
        # The nth placeholder of the target is the nth of the source.
        x_marks, y_marks = self._marks[0][source.take(a + places, mode="clip")], self._marks[1][targets]
        marked = np.nonzero(y_marks)
        links[marked] = (x_marks[:, marked[1]].cumsum(axis=0) < y_marks.cumsum(axis=0)[marked]).sum(axis=0)

        letters, zeros = (self._letters[targets] * (places < m)).sum(axis=0), np.zeros(len(rows))
        reordering = np.log((orientations + self.orientations).T / (orientations[:, :3].sum(axis=1) + 1))
        features = np.vstack(
            [self.probabilities(rows), zeros + 1, m, letters, m == 0, zeros, reordering], dtype=np.float32
        )
        words = np.where(n == 1, source[a], -1)
        return PhrasePairs(
            self.keys[rows],
            words,
            targets,
            links.astype(np.int8),
            m.astype(np.int8),
            features.astype(np.float16),
        )


def best_of_each(keys: np.ndarray, merit: np.ndarray, most: int) -> np.ndarray:
    """The rows of each key's best few, in order of key and then of merit."""
    index = KeyIndex()
    numbers = index.add(keys)
    ranks = np.empty(len(index), np.int64)
    ranks[np.argsort(index.keys)] = np.arange(len(index))
    groups = ranks[numbers]
    del index, numbers, ranks
    order = np.argsort(
        groups << 24 | np.rint(2**23 - 1024 * merit).clip(0, 2**24 - 1).astype(np.int64), kind="stable"
    )
    groups = groups[order]
    return order[np.append(np.ones(most, bool), groups[most:] != groups[:-most])[: len(order)]]


def _lexical_logs(bitext: Bitext, x_units: np.ndarray, y_units: np.ndarray) -> np.ndarray:
    """For each place in the target, log p(its word | the words that it is linked to, or none)."""
    (i, j), y = bitext.links, y_units[bitext.target]
    weights = np.append(bitext.weights[line_numbers(bitext.target)], np.float32(0))
    table, totals, numbers = KeyCounts(), np.zeros(x_units.max() + 1, np.float32), []
    parts = [slice(start, start + BLOCK) for start in range(0, len(i), BLOCK)]
    for part in parts:
        x = x_units[bitext.source[i[part]]]
        numbers.append(table.count(x.astype(np.int64) << 32 | y[j[part]], weights[j[part]]))
        add_at(totals, x, weights[j[part]])
    given, (sums, links) = table.sums / (totals[table.keys >> 32] + 1e-9), np.zeros((2, len(y)), np.float32)
    for part, number in zip(parts, numbers, strict=True):
        add_at(sums, j[part], given[number])
        add_at(links, j[part], np.ones(len(number), np.float32))
    alone = np.flatnonzero((links == 0) & (bitext.target != EDGE))
    unlinked = np.bincount(y[alone], weights[alone], y_units.max() + 1) + 1e-3
    sums[alone] = unlinked[y[alone]] / (unlinked.sum() + 1)
    return np.log(sums / np.maximum(links, 1) + 1e-7).astype(np.float16)


def _sums(values: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    places = np.arange(LONGEST_PHRASE, dtype=np.int32)[:, None]
    return (values.take(starts + places, mode="clip").astype(np.float32) * (places < lengths)).sum(axis=0)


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
    ones, weights = np.ones(len(rows), np.int32), bitext.weights[line_numbers(bitext.source)[i[rows]]]
    counts = weights / 2 + 1e-6
    return PhraseCounts(
        np.hstack([counted.spans, [i[rows], ones, j[rows], ones]]),
        np.append(counted.counts, counts),
        np.vstack([counted.orientations, np.zeros((len(rows), 6), np.float32)]),
        np.append(counted.weights, weights),
    )


def _without_false_drops(counted: PhraseCounts, bitext: Bitext, source: Words) -> PhraseCounts:
    x_start, _, _, y_length = counted.spans
    return counted.select(
        (y_length > 0) | (bitext.source[x_start] < min(SETTINGS.droppable_words, source.seen(20)))
    )


def _fixed_pairs(orientations: np.ndarray) -> PhrasePairs:
    """The line feed, and the copying of any word."""
    words = np.array([EDGE, UNKNOWN], np.int32)
    features = np.zeros((len(PHRASE_FEATURES) + 6, 2), np.float16)
    features[[PHRASE_FEATURES.index(name) for name in ("phrases", "words")], 1] = 1
    features[len(PHRASE_FEATURES) :] = orientations[:, None]
    targets = np.zeros((LONGEST_PHRASE, 2), np.int32)
    targets[0] = words
    ones = np.ones(2, np.int8)
    return PhrasePairs(
        phrase_hashes(words, np.arange(2), ones), words, targets, targets.astype(np.int8) * 0, ones, features
    )
