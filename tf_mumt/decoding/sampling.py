"""Sampling whose draws depend on a row's own key, and so not on its place in a batch."""

import tensorflow as tf

from tf_mumt.decoding.greedy import Chooser

_LEVELS = 2**24  # as many as a float32 tells apart in (0, 1]


def sampler(keys: tf.Tensor, temperature: tf.Tensor) -> Chooser:
    """A chooser for `scored_greedy`. `keys` has one string a row."""
    keys = tf.strings.as_string(tf.strings.to_hash_bucket_fast(keys, 2**62))

    def choose(scores: tf.Tensor, rows: tf.Tensor, position: tf.Tensor) -> tf.Tensor:
        draws = tf.strings.join([tf.gather(keys, rows), tf.strings.as_string(position)], ":")
        uniform = tf.cast(tf.strings.to_hash_bucket_fast(draws, _LEVELS) + 1, tf.float32) / _LEVELS
        weights = tf.exp((scores - tf.reduce_max(scores, axis=1, keepdims=True)) / temperature)
        cumulative = tf.cumsum(weights, axis=1)
        return tf.searchsorted(cumulative, tf.expand_dims(uniform, 1) * cumulative[:, -1:])[:, 0]

    return choose
