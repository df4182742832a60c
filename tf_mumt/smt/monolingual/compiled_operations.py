"""The decoder's operations with its costliest as compiled loops, for the millions of words of training."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tf_mumt.smt.decoder import ngrams
from tf_mumt.smt.decoder.ngrams import FINGERPRINT, LOW_BITS, MIXER
from tf_mumt.smt.decoder.operations import Array, Operations
from tf_mumt.smt.decoder.tables import MULTIPLIER, ORDER, NGrams
from tf_mumt.smt.monolingual.key_index import compiled

CACHED_KEYS = 2**12


class CompiledOperations(Operations):
    def take(self, table: Array, indices: Array, axis: int = 0) -> Array:
        if table.ndim > 1 or np.ndim(indices) == 0 or not table.flags.c_contiguous:
            return super().take(table, indices, axis)
        return _take(table, indices.astype(np.int64, copy=False).ravel()).reshape(indices.shape)

    def search(self, ascending: Array, values: Array) -> Array:
        if len(ascending) < CACHED_KEYS:
            return super().search(ascending, values)
        return _search(ascending, values.ravel()).reshape(values.shape)

    def fastest(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return _across if function is ngrams.across else function


COMPILED = CompiledOperations()


@compiled
def _take(table: np.ndarray, indices: np.ndarray) -> np.ndarray:
    values = np.empty(len(indices), np.int64)
    for place in range(len(indices)):
        index = np.uint64(indices[place])
        if index >= len(table):
            raise IndexError
        values[place] = table[index]
    return values


@compiled
def _search(ascending: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Interpolation search, which finds one of evenly spread hashes in a few steps."""
    places = np.empty(len(values), np.int64)
    density = len(ascending) / (float(ascending[-1]) - float(ascending[0]) + 1)
    for number, value in enumerate(values):
        low = 0
        for _ in range(3):
            low = min(max(low + int((float(value) - float(ascending[low])) * density), 0), len(ascending) - 1)
        high, step = low, 2
        while low > 0 and ascending[low - 1] >= value:
            low, step = max(low - step, 0), 2 * step
        while high < len(ascending) and ascending[high] < value:
            high, step = min(high + step, len(ascending)), 2 * step
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
        places[number] = low
    return places


def _across(ops: Operations, model: NGrams, window: Array, length: Array) -> tuple[Array, Array]:
    now, later = _scores(window.reshape(len(window), -1), length.ravel(), tuple(model))
    return now.reshape(length.shape), later.reshape(length.shape)


@compiled
def _scores(
    window: np.ndarray, lengths: np.ndarray, model: tuple[np.ndarray, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """An n-gram is looked up only if the shorter ones within it were found."""
    symbols, pilots, fingerprints, codes, gains, penalties = model
    now, later = np.zeros(len(lengths), np.int64), np.zeros(len(lengths), np.int64)
    for row, length in enumerate(lengths):
        reach = min(length, ORDER - 1)
        for size in range(1, ORDER):
            key = 0
            for place in range(ORDER - 1 - size, ORDER - 1):
                key = (key + symbols[window[place, row]] + 1) * MULTIPLIER
            for count in range(1, min(reach, ORDER - size) + 1):
                key = (key + symbols[window[ORDER - 2 + count, row]] + 1) * MULTIPLIER
                mixed = (key ^ key >> 29) * MIXER
                pilot = pilots[(mixed >> 33 & LOW_BITS) * len(pilots) >> 31]
                cell = ((mixed ^ pilot * MIXER) * MULTIPLIER >> 33 & LOW_BITS) * len(codes) >> 31
                if fingerprints[cell] != mixed >> 8 & FINGERPRINT:
                    reach = count - 1
                    break
                code = codes[cell]
                now[row] += gains[code]
                if count == length:
                    later[row] -= penalties[code]
                else:
                    now[row] -= penalties[code]
    return now, later
