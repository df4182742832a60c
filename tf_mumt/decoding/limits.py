"""What a source allows its translation. Sources are ids [batch, length], each row ending in END then PAD."""

import tensorflow as tf

from tf_mumt.decoding.constants import LENGTH_MARGIN, LENGTH_RATIO
from tf_mumt.text.pieces import FIRST_PLACEHOLDER, PAD, RESERVED


def output_limits(source: tf.Tensor, max_length: int) -> tf.Tensor:
    """The most pieces that each translation may have, END included."""
    lengths = tf.reduce_sum(tf.cast(tf.not_equal(source, PAD), tf.int32), axis=1)
    return tf.minimum(LENGTH_RATIO * lengths + LENGTH_MARGIN, max_length)


def placeholder_counts(source: tf.Tensor) -> tf.Tensor:
    """How often each placeholder stands in each source: [batch, placeholders]."""
    matches = tf.equal(source[:, :, None], tf.range(FIRST_PLACEHOLDER, RESERVED))
    return tf.reduce_sum(tf.cast(matches, tf.int32), axis=1)
