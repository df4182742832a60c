"""Interpolated, modified Kneser-Ney language models (Chen and Goodman 1998), in the decoder's form."""

from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.ngrams import (
    BACKOFF_BITS,
    FINGERPRINT_BITS,
    GAIN_BITS,
    MIXER,
    extended,
    look_up,
    scaled,
    scrambled,
)
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import EDGE, LOG_STEPS, MULTIPLIER, ORDER, NGrams
from tf_mumt.smt.monolingual.key_index import KeyIndex, compiled

LOAD, KEYS_A_PILOT = 0.9, 3
BLOCK = 1_000_000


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


def estimate(text: np.ndarray, symbols: np.ndarray) -> LanguageModel:
    """`symbols` maps words to what is modelled, and EDGE to itself."""
    stream, size = symbols[text], int(symbols.max()) + 1
    keys, counts = [extended(0, np.arange(size))], [np.bincount(stream[1:], minlength=size)]
    histories, suffixes, opening = [], [], [np.zeros(size, bool)]
    numbers = stream  # of the n-gram that ends at each place; -1 where it would cross a line's start
    for order in range(2, ORDER + 1):
        places = 1 + np.flatnonzero((numbers[:-1] >= 0) & ((stream[:-1] != EDGE) | (order == 2))).astype(
            np.int32
        )
        index, longer = KeyIndex(), np.full(len(stream), -1, np.int32)
        for block in np.split(places, range(BLOCK, len(places), BLOCK)):
            longer[block] = index.add(extended(keys[-1][numbers[block - 1]], stream[block]))
        example = np.zeros(len(index), np.int32)
        example[longer[places]] = places
        keys.append(index.keys.copy())
        counts.append(np.bincount(longer[places], minlength=len(index)))
        histories.append(numbers[example - 1])
        suffixes.append(numbers[example])
        opening.append(stream[example - order + 1] == EDGE)
        numbers = longer
    frequencies = np.log((counts[0] + 0.5) / (counts[0] + 0.5).sum(), dtype=np.float32)

    # Below the highest order, an n-gram counts once for each word that precedes it.
    for order, suffix in enumerate(suffixes):
        counts[order] = np.where(
            opening[order], counts[order], np.bincount(suffix, minlength=len(counts[order]))
        )
    probability = (counts[0] + 0.5) / (counts[0] + 0.5).sum()
    unigrams, gains, backoffs = np.log(probability, dtype=np.float32), [], []
    for count, history, suffix in zip(counts[1:], histories, suffixes, strict=True):
        discount = _discounts(count)[np.minimum(count, 3)]
        totals = np.bincount(history, count, len(probability))
        spare = np.where(
            totals > 0, np.bincount(history, discount, len(probability)) / np.maximum(totals, 1), 1
        )
        lower = spare[history] * probability[suffix]
        probability = (count - discount) / totals[history] + lower
        gains.append(np.log(probability / lower, dtype=np.float32))
        backoffs.append(np.log(spare, dtype=np.float32))
    backoffs.append(np.zeros(len(probability), np.float32))
    table = _hashed(*(np.concatenate(parts) for parts in (keys[1:], gains, backoffs[1:])))
    return LanguageModel(NGrams(symbols.astype(np.int32), *table), unigrams, backoffs[0], frequencies)


def _discounts(counts: np.ndarray) -> np.ndarray:
    """For counts of 0, 1, 2, and 3 or more."""
    n = np.bincount(np.minimum(counts, 5), minlength=5)[1:5] + 1.0
    k = np.arange(1, 4)
    return np.append(0, np.clip(k - (k + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1], 0.3 * k, k - 0.02))


def _hashed(keys: np.ndarray, gains: np.ndarray, backoffs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each small group of keys gets a pilot that sends all of them to free cells (Pibiri and Trani 2021)."""
    hashes = scrambled(NUMPY, keys)
    values = (hashes >> 8 & 2**FINGERPRINT_BITS - 1).astype(np.int32)
    for logs, bits in ((gains, GAIN_BITS), (-backoffs, BACKOFF_BITS)):
        values = values << bits | np.rint(logs * LOG_STEPS).clip(0, 2**bits - 1).astype(np.int32)
    pilots, cells = (
        np.zeros(len(keys) // KEYS_A_PILOT + 1, np.int16),
        np.zeros(int(len(keys) / LOAD) + 8, np.int32),
    )
    groups = scaled(NUMPY, hashes, len(pilots))
    sizes = np.bincount(groups, minlength=len(pilots))
    members = np.sort(groups << 32 | np.arange(len(keys))) & 2**32 - 1
    largest_first = np.argsort(-sizes.astype(np.int8), kind="stable")
    _place(hashes[members], values[members], NUMPY.totals(sizes), largest_first, pilots, cells)
    return pilots, cells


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
