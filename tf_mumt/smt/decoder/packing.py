"""Arrays of integers in as few bits as they need, which are read in place. Only `HighBits` loses anything."""

from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.operations import NUMPY, Array, Operations

BLOCK_BITS = 5
BLOCK = 2**BLOCK_BITS  # values; so many of any width fill whole words
SPARE_HASH_BITS = 22  # beyond those that tell the hashes apart: one absent hash in 4 million is found


class Bits(NamedTuple):
    """Values below 2**32, each in as many bits as the greatest."""

    words: Array  # uint32, with one to spare
    width: Array
    size: Array

    @classmethod
    def of(cls, values: np.ndarray) -> "Bits":
        width = max(1, int(values.max()).bit_length())
        words = np.zeros((-(-len(values) // BLOCK), width + 1), np.uint32)
        for place in range(BLOCK):
            word, shift = divmod(place * width, 32)
            shifted = values[place::BLOCK].astype(np.uint64) << np.uint64(shift)
            words[: len(shifted), word : word + 2] |= shifted.view(np.uint32).reshape(-1, 2)
        return cls(np.append(words[:, :width], np.uint32(0)), np.array(width), np.array(len(values)))

    def take(self, ops: Operations, indices: Array) -> Array:
        bit = indices * self.width
        word = ops.shift_right(bit, 5)
        both = ops.take(self.words, word) + ops.take(self.words, word + 1) * 2**32
        return ops.shift_right(both, bit & 31) & ops.shift_right(ops.integers(2**32 - 1), 32 - self.width)


class Coded(NamedTuple):
    """Each distinct value, or row of up to eight bytes, is stored once."""

    codes: Bits
    levels: Array

    @classmethod
    def of(cls, values: np.ndarray) -> "Coded":
        levels, codes = distinct_rows(values)
        return cls(Bits.of(codes), levels)

    @property
    def size(self) -> Array:
        return self.codes.size

    def take(self, ops: Operations, indices: Array) -> Array:
        return ops.take(self.levels, self.codes.take(ops, indices))


class Ascending(NamedTuple):
    """Each value is stored as its distance from the first of its block."""

    bases: Array
    distances: Bits

    @classmethod
    def of(cls, values: np.ndarray) -> "Ascending":
        bases = values[::BLOCK].copy()
        return cls(bases, Bits.of(values - bases.repeat(BLOCK)[: len(values)]))

    @property
    def size(self) -> Array:
        return self.distances.size

    def take(self, ops: Operations, indices: Array) -> Array:
        return ops.take(self.bases, ops.shift_right(indices, BLOCK_BITS)) + self.distances.take(ops, indices)


class HighBits(NamedTuple):
    """Of ascending hashes, which end with the greatest integer."""

    high: Ascending
    shift: Array

    @classmethod
    def of(cls, hashes: np.ndarray) -> "HighBits":
        shift = 64 - len(hashes).bit_length() - SPARE_HASH_BITS
        whole_blocks = np.pad(hashes, (0, -len(hashes) % BLOCK), "edge")
        return cls(Ascending.of(whole_blocks >> shift), np.array(shift))

    def find(self, ops: Operations, hashes: Array) -> tuple[Array, Array]:
        (bases, distances), wanted = self.high, ops.shift_right(hashes, self.shift)
        block = ops.maximum(ops.search(bases, wanted + 1) - 1, 0)
        distance, places = wanted - ops.take(bases, block), block * BLOCK
        for bit in reversed(range(BLOCK_BITS)):
            further = places + 2**bit
            places = ops.where(distances.take(ops, further) <= distance, further, places)
        return places, distances.take(ops, places) == distance


def take(ops: Operations, values: Array, indices: Array) -> Array:
    """From a packed or a plain array."""
    return (
        values.take(ops, indices)
        if isinstance(values, Bits | Coded | Ascending)
        else ops.take(values, indices)
    )


def find(ops: Operations, hashes: Array, wanted: Array) -> tuple[Array, Array]:
    """The place of each among ascending hashes, and whether it is there. If not, the place is a real one nearby."""
    if isinstance(hashes, HighBits):
        return hashes.find(ops, wanted)
    places = ops.search(hashes, wanted)
    return places, ops.take(hashes, places) == wanted


def unpack(values: Bits | Coded | Ascending) -> np.ndarray:
    if isinstance(values, Coded):
        return values.levels[unpack(values.codes)]
    return values.take(NUMPY, np.arange(values.size)).astype(np.int32)


def distinct_rows(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` along the first axis with its inverse, but many times as fast, and in another order."""
    rows = np.ascontiguousarray(values).view(np.uint8).reshape(len(values), -1)
    keys = np.pad(rows, ((0, 0), (0, 8 - rows.shape[1]))).view(np.int64).ravel()
    distinct, codes = np.unique(keys, return_inverse=True)
    examples = np.empty(len(distinct), np.int64)
    examples[codes] = np.arange(len(codes))
    return values[examples], codes
