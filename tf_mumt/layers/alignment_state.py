"""Where in the source the decoder is, and what it has covered (after Cohn et al. 2016; Tu et al. 2016).

A forward HMM filter with no weights reads the pieces written so far through the lexicon. It needs only the
prefix, so training stays parallel but for one small scan.
"""

from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from tf_mumt.layers.linear import linear, products, read
from tf_mumt.layers.packing import Layout

# The odds of a jump from 5 positions back to 7 on. Longer ones are like those at the ends.
JUMPS = np.array([0.01, 0.015, 0.02, 0.03, 0.05, 0.15, 0.45, 0.12, 0.05, 0.03, 0.02, 0.015, 0.01], np.float32)
BACK = 5
UNLINKED = 0.3  # the odds that a piece comes from the unigram, and leaves the place as it is
COVERED_PENALTY = 0.7  # of the odds to link a source piece again
# What cross-attention is told of each source position, with its first bias. An offset is from the place.
OFFSETS = {-2: 0.0, -1: 0.0, 0: 1.2, 1: 2.4, 2: 1.2, 3: 0.0}
FIRST_BIASES = np.array([*OFFSETS.values(), -2.0, 0.0], np.float32)  # then: covered; the first that is not
BIAS_GAIN, KERNEL_GAIN = 4.0, 0.5  # against the optimizer's steps, which are of one size for all weights


class Position(NamedTuple):
    """In a search, `length` counts hypotheses."""

    place: tf.Tensor  # [batch, length, 1 + source length], a distribution; the first is before the source
    coverage: tf.Tensor  # [batch, length, source length]


def start(source: tf.Tensor) -> Position:
    coverage = tf.zeros_like(tf.expand_dims(source, 1), tf.float32)
    return Position(tf.pad(coverage, [[0, 0], [0, 0], [1, 0]], constant_values=1), coverage)


def follow(odds: tf.Tensor, transitions: tf.Tensor) -> Position:
    """After each piece of whole sentences, from the start."""
    scanned = tf.scan(
        lambda position, piece: advance(position, piece, transitions),
        tf.expand_dims(tf.transpose(odds, [1, 0, 2]), 2),
        start(odds[:, 0]),
        parallel_iterations=1,
    )
    return Position(*(tf.transpose(tf.squeeze(each, 2), [1, 0, 2]) for each in scanned))


def transitions_of(source: tf.Tensor) -> tf.Tensor:
    """[batch, 1 + source length, source length]. One product for all sentences would round by the batch's size."""
    batch, length = tf.unstack(tf.shape(source), 2)
    jumps = tf.range(length) - tf.expand_dims(tf.range(-1, length), 1)
    odds = tf.gather(JUMPS, tf.minimum(tf.maximum(jumps + BACK, 0), len(JUMPS) - 1))
    return tf.tile(tf.expand_dims(odds, 0), [batch, 1, 1])


def advance(position: Position, odds: tf.Tensor, transitions: tf.Tensor) -> Position:
    """After one more piece. `odds` is its likelihood under each source piece, over its unigram."""
    place, coverage = position
    links = odds * products(place, transitions) * (1 - COVERED_PENALTY * tf.minimum(coverage, 1))
    total = tf.reduce_sum(links, axis=2, keepdims=True) + UNLINKED
    links /= total
    return Position(tf.pad(links, [[0, 0], [0, 0], [1, 0]]) + place * (UNLINKED / total), coverage + links)


@keras.saving.register_keras_serializable("tf_mumt")
class AlignmentState(keras.layers.Layer):
    """Tells the decoder a `Position`: in its input, and through features that bias its cross-attention."""

    def __init__(self, width: int, **kwargs: Any) -> None:
        super().__init__(autocast=False, **kwargs)
        self.width = width
        spread = keras.initializers.RandomNormal(stddev=0.3 * width**-0.5)
        self.summary = self.add_weight((3 * width, width), spread, name="summary")
        self.built = True

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "width": self.width}

    def call(
        self, position: Position, states: tf.Tensor, is_real: tf.Tensor, layout: Layout
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The input [rows, width], from the encoder's `states` at the place, after it, and where it is not covered.

        And the features: float32 [batch, length, features, source length].
        """
        ahead, behind = max(OFFSETS), -min(OFFSETS)
        padded = tf.pad(position.place, [[0, 0], [0, 0], [ahead - 1, behind]])
        at = {offset: padded[:, :, ahead - offset : -behind - offset or None] for offset in OFFSETS}
        covered = tf.minimum(position.coverage, 1)
        left = (1 - covered) * tf.expand_dims(tf.cast(is_real, tf.float32), 1)
        first_left = left * tf.exp(1 - tf.cumsum(left, axis=2))
        batch, source_length = tf.unstack(tf.shape(is_real), 2)  # which no step of a search changes
        features = tf.concat([*at.values(), covered, first_left], axis=2)
        features = tf.reshape(features, [batch, -1, len(FIRST_BIASES), source_length])

        mean_left = left * (0.5 * tf.math.rsqrt(tf.reduce_sum(left, axis=2, keepdims=True) + 1))
        weights = tf.reshape(tf.concat([at[0], at[1], mean_left], 2), [batch, -1, source_length])
        read_states = products(weights, tf.cast(states, tf.float32))
        rows = tf.cast(layout.pack(tf.reshape(read_states, [batch, -1, 3 * self.width])), states.dtype)
        return linear(rows, read(self.summary, rows.dtype)), features


@keras.saving.register_keras_serializable("tf_mumt")
class AlignmentBias(keras.layers.Layer):
    """Each head of a cross-attention weighs the `AlignmentState`'s features by its query's state."""

    def __init__(self, width: int, heads: int, **kwargs: Any) -> None:
        super().__init__(autocast=False, **kwargs)
        self.width, self.heads = width, heads
        first = keras.initializers.Constant(np.tile(FIRST_BIASES, heads) / BIAS_GAIN)
        self.kernel = self.add_weight((width, heads * len(FIRST_BIASES)), "zeros", name="kernel")
        self.bias = self.add_weight((heads * len(FIRST_BIASES),), first, autocast=False, name="bias")
        self.built = True

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "width": self.width, "heads": self.heads}

    def call(self, x: tf.Tensor, features: tf.Tensor, layout: Layout) -> tf.Tensor:
        """For the scores: [batch, heads, length, source length]"""
        weights = tf.cast(linear(x, read(self.kernel, x.dtype) * KERNEL_GAIN), tf.float32)
        weights += read(self.bias, tf.float32) * BIAS_GAIN
        weights = layout.pad(tf.reshape(weights, [-1, self.heads, len(FIRST_BIASES)]))
        return tf.cast(tf.transpose(products(weights, tf.cast(features, tf.float32)), [0, 2, 1, 3]), x.dtype)
