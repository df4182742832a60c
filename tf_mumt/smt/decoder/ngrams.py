"""Language-model scores of the n-grams that span two phrases.

In an interpolated model, log p(word | history) is the word's own log-probability, plus the log back-off
weight of each history that was seen, plus a gain for each longer n-gram that was seen. So the n-grams inside a
phrase can be summed in advance.
"""

import numpy as np

from tf_mumt.smt.decoder.operations import Array, Operations
from tf_mumt.smt.decoder.tables import MULTIPLIER, ORDER, NGrams

FINGERPRINT = 2**16 - 1
MIXER = 0x2545F4914F6CDD1D
LOW_BITS = 2**31 - 1
# The phrase's words in each n-gram that spans the join, from the bigram up.
_REACH = np.array([count for order in range(2, ORDER + 1) for count in range(1, order)])[:, None, None]


def extended(keys: Array, symbols: Array) -> Array:
    """The keys of n-grams, with one more symbol. The empty n-gram's is 0."""
    return (keys + symbols + 1) * MULTIPLIER


def scrambled(ops: Operations, keys: Array) -> Array:
    hashes = ops.shift_right(keys, 29)
    hashes ^= keys
    hashes *= MIXER
    return hashes


def scaled(ops: Operations, hashes: Array, size: Array) -> Array:
    """From 0 up to `size`, by the high bits."""
    high = ops.shift_right(hashes, 33)
    high &= LOW_BITS
    high *= size
    return ops.shift_right(high, 31)


def fingerprints(ops: Operations, hashes: Array) -> Array:
    return ops.shift_right(hashes, 8) & FINGERPRINT


def _cells(ops: Operations, model: NGrams, keys: Array) -> tuple[Array, Array]:
    """Each n-gram's cell, and whether it was seen."""
    hashes = scrambled(ops, keys)
    mixed = ops.take(model.pilots, scaled(ops, hashes, ops.size(model.pilots)))
    mixed *= MIXER
    mixed ^= hashes
    mixed *= MULTIPLIER
    cells = scaled(ops, mixed, ops.size(model.codes))
    return cells, ops.take(model.fingerprints, cells) == fingerprints(ops, hashes)


def is_known(ops: Operations, model: NGrams, keys: Array) -> Array:
    return _cells(ops, model, keys)[1]


def look_up(ops: Operations, model: NGrams, keys: Array) -> tuple[Array, Array]:
    """Gains and log back-off weights; 0 for an unseen n-gram."""
    gains, backoffs = _values(ops, model, *_cells(ops, model, keys))
    return gains, -backoffs


def _values(ops: Operations, model: NGrams, cells: Array, wanted: Array) -> tuple[Array, Array]:
    counts = ops.integers(wanted)
    codes = ops.take(model.codes, cells * counts)  # the others share one cell, which stays in the cache
    codes *= counts
    return ops.take(model.gains, codes), ops.take(model.penalties, codes)


def across(ops: Operations, model: NGrams, window: Array, length: Array) -> tuple[Array, Array]:
    """The score of joining a phrase to a history, and the back-off weights that fall due if anything follows it.

    `window` is the history's last ORDER - 1 words, then as many of the phrase's, each in the shape of `length`.
    """
    symbols = ops.take(model.symbols, window) + 1
    keys, spanning = symbols[: ORDER - 1] * MULTIPLIER, []
    for more in range(1, ORDER):
        keys = keys + symbols[more : more + ORDER - 1]
        keys *= MULTIPLIER
        spanning.append(keys[-more:])
    reach = ops.integers(_REACH)
    cells, known = _cells(ops, model, ops.concat(spanning, 0))
    gains, backoffs = _values(ops, model, cells, known & (reach <= length))
    later = ops.sum(backoffs * ops.integers(reach == length), 0)
    return ops.sum(gains - backoffs, 0) + later, -later
