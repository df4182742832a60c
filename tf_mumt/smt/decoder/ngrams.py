"""Language-model scores of the n-grams that span two phrases.

In an interpolated model, log p(word | history) is the word's own log-probability, plus the log back-off
weight of each history that was seen, plus a gain for each longer n-gram that was seen. So the n-grams inside a
phrase can be summed in advance.
"""

from collections.abc import Sequence

from tf_mumt.smt.decoder.operations import Array, Operations
from tf_mumt.smt.decoder.tables import MULTIPLIER, NGrams

# A cell is a fingerprint, a gain and a negated back-off weight.
FINGERPRINT_BITS, GAIN_BITS, BACKOFF_BITS = 16, 8, 7
MIXER = 0x2545F4914F6CDD1D
LOW_BITS = 2**31 - 1


def extended(keys: Array, symbols: Array) -> Array:
    """The keys of n-grams, with one more symbol. The empty n-gram's is 0."""
    return (keys + symbols + 1) * MULTIPLIER


def scrambled(ops: Operations, keys: Array) -> Array:
    return (keys ^ ops.shift_right(keys, 29)) * MIXER


def scaled(ops: Operations, hashes: Array, size: Array) -> Array:
    """From 0 up to `size`, by the high bits."""
    return ops.shift_right((ops.shift_right(hashes, 33) & LOW_BITS) * size, 31)


def look_up(ops: Operations, model: NGrams, keys: Array) -> tuple[Array, Array]:
    """Gains and log back-off weights; 0 for an unseen n-gram."""
    hashes = scrambled(ops, keys)
    pilots = ops.take(model.pilots, scaled(ops, hashes, ops.size(model.pilots)))
    cells = ops.take(
        model.cells, scaled(ops, (hashes ^ (pilots * MIXER)) * MULTIPLIER, ops.size(model.cells))
    )
    fingerprints = ops.shift_right(hashes, 8) & (2**FINGERPRINT_BITS - 1)
    cells = cells * ops.integers(ops.shift_right(cells, GAIN_BITS + BACKOFF_BITS) == fingerprints)
    return ops.shift_right(cells, BACKOFF_BITS) & (2**GAIN_BITS - 1), -(cells & (2**BACKOFF_BITS - 1))


def across(
    ops: Operations, model: NGrams, history: Sequence[Array], phrase: Sequence[Array], length: Array
) -> tuple[Array, Array]:
    """The score of joining a phrase's first words to a history (the latest word first), and the back-off
    weights that fall due if anything follows the phrase."""
    history, phrase = ([ops.take(model.symbols, words) for words in side] for side in (history, phrase))
    keys, reach = [], []
    for size in range(1, len(history) + 1):
        key = 0
        for symbols in reversed(history[:size]):
            key = extended(key, symbols)
        for count, symbols in enumerate(phrase[: len(history) + 1 - size], 1):
            key = extended(key, symbols)
            keys.append(key)
            reach.append(count)
    gains, backoffs = look_up(ops, model, ops.stack(keys))
    beyond = length[None] - ops.integers(reach)[:, None, None]  # the phrase's words after each n-gram
    now = gains * ops.integers(beyond >= 0) + backoffs * ops.integers(beyond > 0)
    return ops.sum(now, 0), ops.sum(backoffs * ops.integers(beyond == 0), 0)
