"""The phrase pairs that agree with a bitext's links (Koehn et al. 2003), and how often each is seen."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.ngrams import extended
from tf_mumt.smt.decoder.tables import (
    DISCONTINUOUS,
    LONGEST_PHRASE,
    MONOTONE,
    MULTIPLIER,
    SWAP,
    UNKNOWN,
)
from tf_mumt.smt.monolingual.key_index import KeyCounts, KeyIndex, add_at, compiled, inlined
from tf_mumt.smt.monolingual.texts import Bitext, blocks, edges_of, line_numbers
from tf_mumt.smt.settings import SETTINGS

BLOCK_WORDS = 100_000
# The rows of the array that `_extract` fills.
SOURCE_START, SOURCE_LENGTH, TARGET_START, TARGET_LENGTH, LINE, BEFORE, AFTER, LOOSE = range(8)
# Pairs that are seen once are most of all. Up to so many words of text, they may be so long.
LONGEST_SINGLETON = ((5_000_000, LONGEST_PHRASE), (2**62, 1))
LONGEST_SYNTHETIC_SINGLETON = 3


class PhraseCounts(NamedTuple):
    """By phrase pair."""

    spans: np.ndarray  # [4, pairs]: where it is seen: start and length in the source, then in the target
    counts: np.ndarray
    orientations: np.ndarray  # [pairs, 6]: counts, to the phrase before and then to the one after
    weights: np.ndarray  # of the line where it is seen

    def select(self, rows: np.ndarray) -> "PhraseCounts":
        return PhraseCounts(self.spans[:, rows], *(column[rows] for column in self[1:]))


def count_phrases(
    bitext: Bitext,
    placeholders: tuple[np.ndarray, np.ndarray],
    lengths: Sequence[np.ndarray],
    synthetic: bool,
) -> PhraseCounts:
    """`placeholders` flags each side's words. A pair has as many of them on one side as on the other.

    `lengths` has, for each side, the longest phrase that may start at each place.
    """
    longest = next(size for words, size in LONGEST_SINGLETON if len(bitext.source) < words)
    longest = min(longest, LONGEST_SYNTHETIC_SINGLETON) if synthetic else longest

    def is_worth_one_sighting(found: np.ndarray) -> np.ndarray:
        short = (np.maximum(found[SOURCE_LENGTH], found[TARGET_LENGTH]) <= longest) | (
            found[SOURCE_LENGTH] == 1
        )
        return (short | (bitext.weights[found[LINE]] > SETTINGS.mined_weight)) & (
            found[LOOSE] <= (longest == LONGEST_PHRASE)
        )

    # A first pass finds which keys may repeat, in a few bytes for each word of the text.
    sightings = np.zeros(1 << (12 * len(bitext.source)).bit_length(), np.uint8)
    occurrences = _occurrences(bitext, placeholders, lengths)
    for keys, _ in occurrences(False):
        _sight(sightings, keys, 1)
    pairs, orientations = KeyCounts(), np.zeros(0, np.float32)
    line_lengths = np.diff(edges_of(bitext.source)) - 1
    examples = [np.zeros((LOOSE + 1, 0), np.int32)]
    for keys, found in occurrences(True):
        kept = _sight(sightings, keys, 0) | is_worth_one_sighting(found)
        keys, found, known = keys[kept], found[:, kept], len(pairs)
        weights = bitext.weights[found[LINE]]
        numbers = pairs.count(keys, weights)
        example = np.zeros(len(pairs) - known, np.intp)
        example[numbers[numbers >= known] - known] = np.flatnonzero(numbers >= known)
        examples.append(found[:, example])
        if len(orientations) < 6 * len(pairs):
            orientations = np.append(orientations, np.zeros(2 * len(pairs) + 6 * len(example), np.float32))
        ordered = weights * (found[SOURCE_LENGTH] < line_lengths[found[LINE]])  # a whole line shows no order
        for column in (found[BEFORE], 3 + found[AFTER]):
            add_at(orientations, 6 * numbers + column, ordered)
    counts, found = pairs.sums, np.hstack(examples)
    del sightings, pairs, examples
    weights = bitext.weights[found[LINE]]
    counted = PhraseCounts(found[:LINE], counts, orientations[: 6 * len(counts)].reshape(-1, 6), weights)
    return counted.select(((counts > weights) | is_worth_one_sighting(found)) & (counts > 0))


def phrase_hashes(text: np.ndarray, starts: np.ndarray, lengths: np.ndarray | int) -> np.ndarray:
    keys = np.zeros(len(starts), np.int64)
    for place in range(LONGEST_PHRASE):
        keys = np.where(place < lengths, extended(keys, text.take(starts + place, mode="clip")), keys)
    return keys


def line_hashes(text: np.ndarray) -> np.ndarray:
    """Of each line as a phrase."""
    edges = edges_of(text)
    return phrase_hashes(text, edges[:-1] + 1, np.diff(edges) - 1)


def occurrences_in(text: np.ndarray, weights: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """How often each phrase stands in a text, whether or not it can be extracted there. `weights` is by line."""
    index = KeyIndex()
    numbers = index.add(keys)
    counts = np.zeros(len(index) + 1, np.float32)  # the last is for all other phrases
    lines = line_numbers(text)
    for start in range(0, len(lines), 10 * BLOCK_WORDS):
        places = np.arange(start, min(start + 10 * BLOCK_WORDS, len(lines)))
        found, weight = np.zeros(len(places), np.int64), weights[lines[places]]
        for place in range(LONGEST_PHRASE):
            found = extended(found, text.take(places + place, mode="clip"))
            add_at(counts, index.find(found), weight)
    return counts[numbers]


def _occurrences(
    bitext: Bitext, placeholders: tuple[np.ndarray, np.ndarray], lengths: Sequence[np.ndarray]
) -> Callable[[bool], Iterator[tuple[np.ndarray, np.ndarray]]]:
    """A function that runs `_extract` over all lines, and takes its `describe`."""
    source, target, links, _ = bitext
    x_edges, y_edges = edges_of(source), edges_of(target)
    # The first and the last word that each word is linked to.
    bounds = []
    for text, (own, other) in ((source, links), (target, links[::-1])):
        first, last = np.full(len(text), 2**31 - 1, np.int32), np.full(len(text), -1, np.int32)
        np.minimum.at(first, own, other)
        np.maximum.at(last, own, other)
        bounds += [first, last]
    given = source, target, x_edges, y_edges, *bounds, *placeholders, *lengths
    parts = list(blocks(np.diff(x_edges), BLOCK_WORDS))
    return lambda describe: (_extract(*given, block.start, block.stop, describe) for block in parts)


@compiled
def _sight(sightings: np.ndarray, keys: np.ndarray, more: int) -> np.ndarray:
    """A counting Bloom filter. Returns which keys it has seen twice."""
    repeated = np.empty(len(keys), np.bool_)
    for index, key in enumerate(keys):
        first = key >> 24 & len(sightings) - 1
        second = first ^ (key >> 58 & 63)  # in the same cache line
        count = min(min(sightings[first], sightings[second]) + more, 2)
        sightings[first], sightings[second] = max(sightings[first], count), max(sightings[second], count)
        repeated[index] = count == 2
    return repeated


@compiled
def _extract(
    source: np.ndarray,
    target: np.ndarray,
    x_edges: np.ndarray,
    y_edges: np.ndarray,
    x_first: np.ndarray,
    x_last: np.ndarray,
    y_first: np.ndarray,
    y_last: np.ndarray,
    x_marks: np.ndarray,
    y_marks: np.ndarray,
    x_longest: np.ndarray,
    y_longest: np.ndarray,
    first_line: int,
    last_line: int,
    describe: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Each occurrence's key, and to `describe` it, its column. A word with no link may be dropped."""
    room = (x_edges[last_line] - x_edges[first_line]) * LONGEST_PHRASE * 9
    keys, found, count = np.empty(room, np.int64), np.empty((room if describe else 1, 8), np.int32), 0
    links = x_last, y_first, y_last
    for line in range(first_line, last_line):
        line_ends = x_edges[line] + 1, x_edges[line + 1], y_edges[line] + 1, y_edges[line + 1]
        x_begin, x_end, y_begin, y_end = line_ends
        for a in range(x_begin, x_end):
            low, high, source_key, marks = y_end, -1, 0, 0
            for b in range(a, min(a + x_longest[a], x_end)):
                if source[b] == UNKNOWN:
                    break
                low, high = min(low, x_first[b]), max(high, x_last[b])
                source_key, marks = (source_key + source[b] + 1) * MULTIPLIER, marks + x_marks[source[b]]
                if high < 0 and b == a and not marks:
                    keys[count] = source_key
                    found[count * describe] = a, 1, y_begin, 0, line, MONOTONE, MONOTONE, 0
                    count += 1
                consistent = 0 <= high < low + LONGEST_PHRASE
                for j in range(low, high + 1 if consistent else low):
                    consistent &= y_last[j] < 0 or (y_first[j] >= a and y_last[j] <= b)
                if not consistent:
                    continue
                # Up to two words with no link may join each end of the target phrase.
                for c in range(low, max(y_begin, low - 2) - 1, -1):
                    if c < low and y_last[c] >= 0:
                        break
                    key, left = source_key * MULTIPLIER, marks
                    for d in range(c, min(c + y_longest[c], y_end, high + 3)):
                        if target[d] == UNKNOWN or (d > high and y_last[d] >= 0):
                            break
                        key, left = (key + target[d] + 1) * MULTIPLIER, left - y_marks[target[d]]
                        if d < high or left:
                            continue
                        keys[count], count = key, count + 1
                        if describe:
                            before = _orientation(links, line_ends, a, b, c, -1)
                            after = _orientation(links, line_ends, b, a, d, 1)
                            loose = low - c + d - high + (x_last[a] < 0) + (x_last[b] < 0)
                            found[count - 1] = a, b + 1 - a, c, d + 1 - c, line, before, after, loose
    return keys[:count], found[:count].T


@inlined
def _orientation(
    links: tuple[np.ndarray, ...], line_ends: tuple[int, ...], near: int, far: int, j: int, step: int
) -> int:
    """Where the source of the next linked target word lies, going by `step` from a phrase's edge at `near`."""
    (x_last, y_first, y_last), (x_begin, x_end, y_begin, y_end) = links, line_ends
    j, near, far = j + step, near + step, far - step
    while y_begin <= j < y_end and y_last[j] < 0:
        j += step
    while x_begin <= near < x_end and x_last[near] < 0:
        near += step
    while x_begin <= far < x_end and x_last[far] < 0:
        far -= step
    if not y_begin <= j < y_end:
        return DISCONTINUOUS if x_begin <= near < x_end else MONOTONE
    if y_first[j] <= near <= y_last[j]:
        return MONOTONE
    return SWAP if y_first[j] <= far <= y_last[j] else DISCONTINUOUS
