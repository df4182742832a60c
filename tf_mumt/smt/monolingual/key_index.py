"""Numbers for 64-bit keys, in order of first sight: a hash table that takes whole arrays."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np

from tf_mumt.smt.decoder.ngrams import MIXER

inlined: Any = numba.njit(inline="always")  # a call would count references to each array that it takes


def compiled(function: Callable) -> Any:
    dispatcher = numba.njit(function, nogil=True, fastmath=True, error_model="numpy")
    with suppress(RuntimeError):  # no folder can be written, so each process compiles anew
        dispatcher.enable_caching()
    return dispatcher


@inlined
def slot_of(slots: np.ndarray, keys: np.ndarray, key: int) -> int:
    """The slot that holds the key's number, or the empty one (-1) where it belongs."""
    slot = ((key ^ (key >> 29)) * MIXER >> 30) & (len(slots) - 1)
    while slots[slot] >= 0 and keys[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@compiled
def _number(
    slots: np.ndarray, keys: np.ndarray, size: int, wanted: np.ndarray, add: bool
) -> tuple[np.ndarray, int]:
    numbers = np.empty(len(wanted), np.int32)
    for index, key in enumerate(wanted):
        slot = slot_of(slots, keys, key)
        if add and slots[slot] < 0:
            slots[slot], keys[size] = size, key
            size += 1
        numbers[index] = slots[slot]
    return numbers, size


@compiled
def add_at(sums: np.ndarray, places: np.ndarray, values: np.ndarray) -> None:
    """As `np.add.at`, which holds the interpreter's lock."""
    for index, place in enumerate(places):
        sums[place] += values[index]


class KeyIndex:
    def __init__(self) -> None:
        self.slots = np.full(16, -1, np.int32)
        self._keys = np.empty(8, np.int64)
        self._size = 0

    @staticmethod
    def of(keys: np.ndarray) -> "KeyIndex":
        index = KeyIndex()
        index.add(keys)
        return index

    def __len__(self) -> int:
        return self._size

    @property
    def keys(self) -> np.ndarray:
        return self._keys[: self._size]

    def add(self, keys: np.ndarray) -> np.ndarray:
        if self._size + len(keys) > len(self._keys):
            known, room = self.keys, 1 << (self._size + len(keys)).bit_length()
            self.slots, self._keys = np.full(2 * room, -1, np.int32), np.empty(room, np.int64)
            _number(self.slots, self._keys, 0, known, True)
        numbers, self._size = _number(
            self.slots, self._keys, self._size, np.ascontiguousarray(keys, np.int64), True
        )
        return numbers

    def find(self, keys: np.ndarray) -> np.ndarray:
        """-1 for a key that was never added."""
        return _number(self.slots, self._keys, self._size, np.ascontiguousarray(keys, np.int64), False)[0]

    def has(self, keys: np.ndarray) -> np.ndarray:
        return self.find(keys) >= 0


class KeyCounts(KeyIndex):
    """A sum for each key."""

    def __init__(self) -> None:
        super().__init__()
        self._sums = np.zeros(8, np.float32)

    @property
    def sums(self) -> np.ndarray:
        return self._sums[: len(self)]

    def count(self, keys: np.ndarray, weights: np.ndarray) -> np.ndarray:
        numbers = self.add(keys)
        if len(self) > len(self._sums):
            self._sums = np.append(self._sums, np.zeros(len(self), np.float32))
        add_at(self._sums, numbers, weights.astype(np.float32))
        return numbers

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        numbers = self.find(keys)
        return self._sums[numbers] * (numbers >= 0)
