"""Language-model scores of the n-grams that span two phrases.

In an interpolated model, log p(word | history) is the word's own log-probability, plus the log back-off
weight of each history that was seen, plus a gain for each longer n-gram that was seen. So the n-grams inside a
phrase can be summed in advance.
"""

import numpy as np

from tf_mumt.smt.decoder.operations import Array, Operations
from tf_mumt.smt.decoder.tables import MULTIPLIER, ORDER, NGrams

# A cell is a fingerprint, a gain and a negated back-off weight.
FINGERPRINT_BITS, GAIN_BITS, BACKOFF_BITS = 16, 8, 7
MIXER = 0x2545F4914F6CDD1D
LOW_BITS = 2**31 - 1
_VALUES = 2 ** (GAIN_BITS + BACKOFF_BITS)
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


def _cells(ops: Operations, model: NGrams, keys: Array) -> Array:
    """Less their fingerprints, so that those of unseen n-grams are at least _VALUES."""
    hashes = scrambled(ops, keys)
    mixed = ops.take(model.pilots, scaled(ops, hashes, ops.size(model.pilots)))
    mixed *= MIXER
    mixed ^= hashes
    mixed *= MULTIPLIER
    cells = ops.take(model.cells, scaled(ops, mixed, ops.size(model.cells)))
    hashes &= (2**FINGERPRINT_BITS - 1) << 8
    hashes *= _VALUES >> 8
    cells ^= hashes
    return cells


def is_known(ops: Operations, model: NGrams, keys: Array) -> Array:
    return _cells(ops, model, keys) < _VALUES


def look_up(ops: Operations, model: NGrams, keys: Array) -> tuple[Array, Array]:
    """Gains and log back-off weights; 0 for an unseen n-gram."""
    cells = _cells(ops, model, keys)
    cells *= ops.integers(cells < _VALUES)
    return ops.shift_right(cells, BACKOFF_BITS), -(cells & (2**BACKOFF_BITS - 1))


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
    cells = _cells(ops, model, ops.concat(spanning, 0))
    cells *= ops.integers((cells < _VALUES) & (reach <= length))
    backoffs = cells & (2**BACKOFF_BITS - 1)
    later = ops.sum(backoffs * ops.integers(reach == length), 0)
    return ops.sum(ops.shift_right(cells, BACKOFF_BITS) - backoffs, 0) + later, -later
