"""Interpolated, modified Kneser-Ney language models (Chen and Goodman 1998), in the decoder's form."""

from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.ngrams import MIXER, extended, fingerprints, look_up, scaled, scrambled
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import EDGE, LOG_STEPS, MULTIPLIER, ORDER, NGrams
from tf_mumt.smt.monolingual.key_index import KeyIndex, compiled
from tf_mumt.smt.monolingual.recurrence import TrainingText

LOAD, KEYS_A_PILOT = 0.9, 3
BLOCK = 1_000_000
GAIN_BITS, BACKOFF_BITS = 8, 7  # of an n-gram's code
_LEVELS = np.indices((2**GAIN_BITS, 2**BACKOFF_BITS), np.uint8).reshape(2, -1)


class LanguageModel(NamedTuple):
    ngrams: NGrams
    # By symbol, as logarithms:
    unigrams: np.ndarray
    backoffs: np.ndarray
    frequencies: np.ndarray

    def inside(self, phrases: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log-probability of each phrase [place, phrase] with no history, and its pending back-off weights."""
        symbols = self.ngrams.symbols[phrases].astype(np.int64)
        score, pending = np.zeros((2, len(lengths)), np.float32)
        for start in range(len(symbols)):
            rows, keys = np.arange(len(lengths)), np.zeros(len(lengths), np.int64)
            for end in range(start, min(start + ORDER, len(symbols))):
                reaching = lengths[rows] > end
                rows = rows[reaching]
                keys = extended(keys[reaching], symbols[end, rows])
                if end == start:
                    gain, backoff = self.unigrams[symbols[end, rows]], self.backoffs[symbols[end, rows]]
                else:
                    gain, backoff = (
                        each / np.float32(LOG_STEPS) for each in look_up(NUMPY, self.ngrams, keys)
                    )
                is_last = lengths[rows] == end + 1
                score[rows] += gain + backoff * ~is_last
                pending[rows] += backoff * is_last
        return score, pending


class _Order(NamedTuple):
    """The distinct n-grams of one length. Histories and suffixes are numbered as in the next shorter order."""

    keys: np.ndarray
    counts: np.ndarray
    histories: np.ndarray
    suffixes: np.ndarray
    opens_line: np.ndarray
    kept: np.ndarray


def estimate(text: TrainingText, symbols: np.ndarray) -> LanguageModel:
    """`symbols` maps words to what is modelled, and EDGE to itself."""
    stream, size = symbols[text.ids], int(symbols.max()) + 1
    frequencies = np.bincount(stream[1:], minlength=size) + 0.5
    orders = _count(text, stream, size)

    # Below the highest order, an n-gram counts once for each word that precedes it.
    probability = np.bincount(orders[0].suffixes, minlength=size).astype(np.float32) + 0.5
    probability /= probability.sum(dtype=float)
    unigrams, keys, gains = np.log(probability), [], []
    backoffs: list[np.ndarray] = []
    stored: list[np.ndarray] = []
    while orders:
        own, count, history, suffix, opens_line, kept = orders.pop(0)
        if orders:
            count = np.where(opens_line, count, np.bincount(orders[0].suffixes, minlength=len(own))).astype(
                np.int32
            )
        # An n-gram that is left out gives its whole count to the shorter ones.
        discount = np.where(kept, _discounts(count)[np.minimum(count, 3)], count).astype(np.float32)
        totals, spare = (
            np.bincount(history, each, len(probability)).astype(np.float32) for each in (count, discount)
        )
        spare = np.where(totals > 0, spare / np.maximum(totals, 1), 1)
        lower = spare[history] * probability[suffix]
        probability = (count.astype(np.float32) - discount) / totals[history] + lower
        backoffs.append(_steps(-np.log(spare[stored[-1]]), BACKOFF_BITS) if stored else np.log(spare))
        keys.append(own[kept])
        gains.append(_steps(np.log(probability / lower)[kept], GAIN_BITS))
        stored.append(kept)
    backoffs.append(np.zeros(len(keys[-1]), np.uint8))
    every, values = (
        np.concatenate(keys),
        np.concatenate(gains).astype(np.int32) << BACKOFF_BITS | np.concatenate(backoffs[1:]),
    )
    del keys, own, count, history, suffix, discount, totals, spare, lower, probability
    table = NGrams(symbols.astype(np.int32), *_hashed(every, values), *_LEVELS)
    return LanguageModel(
        table, unigrams, backoffs[0], np.log(frequencies / frequencies.sum(), dtype=np.float32)
    )


def _count(text: TrainingText, stream: np.ndarray, size: int) -> list[_Order]:
    """From bigrams up."""
    orders, keys, kept = [], extended(0, np.arange(size)), np.ones(size, bool)
    numbers = stream  # of the n-gram that ends at each place; -1 where it would cross a line's start
    for order in range(2, ORDER + 1):
        places = 1 + np.flatnonzero((numbers[:-1] >= 0) & ((stream[:-1] != EDGE) | (order == 2))).astype(
            np.int32
        )
        index, longer = KeyIndex(), np.full(len(stream), -1, np.int32)
        for block in np.split(places, range(BLOCK, len(places), BLOCK)):
            longer[block] = index.add(extended(keys[numbers[block - 1]], stream[block]))
        keys, example = index.keys.copy(), np.zeros(len(index), np.int32)
        del index
        example[longer[places]] = places
        counts = np.bincount(longer[places], minlength=len(keys)).astype(np.int32)
        histories, suffixes = numbers[example - 1], numbers[example]
        kept = text.kept(longer, order) & kept[histories] & kept[suffixes]
        orders.append(_Order(keys, counts, histories, suffixes, stream[example - order + 1] == EDGE, kept))
        numbers = longer
    return orders


def _steps(logs: np.ndarray, bits: int) -> np.ndarray:
    return np.rint(logs * LOG_STEPS).clip(0, 2**bits - 1).astype(np.uint8)


def _discounts(counts: np.ndarray) -> np.ndarray:
    """For counts of 0, 1, 2, and 3 or more."""
    n = np.bincount(np.minimum(counts, 5), minlength=5)[1:5] + 1.0
    k = np.arange(1, 4)
    return np.append(0, np.clip(k - (k + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1], 0.3 * k, k - 0.02))


def _hashed(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each small group of keys gets a pilot that sends all of them to free cells (Pibiri and Trani 2021)."""
    hashes = keys  # in place, to spare memory
    for start in range(0, len(keys), BLOCK):
        block = slice(start, start + BLOCK)
        hashes[block] = scrambled(NUMPY, keys[block])
        values[block] |= fingerprints(NUMPY, hashes[block]).astype(np.int32) << 16
    pilots, cells = (
        np.zeros(len(keys) // KEYS_A_PILOT + 1, np.int16),
        np.zeros(int(len(keys) / LOAD) + 8, np.int32),
    )
    groups = scaled(NUMPY, hashes, len(pilots))
    sizes = np.bincount(groups, minlength=len(pilots))
    groups <<= 32
    groups |= np.arange(len(keys), dtype=np.int32)
    groups.sort()
    members = groups.astype(np.int32)  # the low bits
    del groups
    largest_first = np.argsort(-sizes.astype(np.int8), kind="stable")
    _place(hashes[members], values[members], NUMPY.totals(sizes), largest_first, pilots, cells)
    return pilots, (cells >> 16).astype(np.uint16), cells.astype(np.uint16)


@compiled
def _place(
    hashes: np.ndarray,
    values: np.ndarray,
    firsts: np.ndarray,
    order: np.ndarray,
    pilots: np.ndarray,
    cells: np.ndarray,
) -> None:
    taken, places = np.zeros(len(cells), np.bool_), np.empty(128, np.int64)
    for group in order:
        first, size = firsts[group], firsts[group + 1] - firsts[group]
        for pilot in range(2**15):
            placed = 0
            while placed < size:
                place = (((hashes[first + placed] ^ pilot * MIXER) * MULTIPLIER >> 33) & 2**31 - 1) * len(
                    cells
                ) >> 31
                if taken[place]:
                    break
                taken[place], places[placed] = True, place
                placed += 1
            if placed == size:
                pilots[group] = pilot
                for member in range(size):
                    cells[places[member]] = values[first + member]
                break
            for member in range(placed):
                taken[places[member]] = False
