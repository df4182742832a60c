"""Sampling whose draws depend on a row's own key, and so not on its place in a batch."""

import tensorflow as tf

from tf_mumt.decoding.greedy import Chooser
from tf_mumt.decoding.stepper import INDEX

DRAWS = 8191  # that the rows of a `quick_sampler` share


def drawn(scores: tf.Tensor, uniform: tf.Tensor, temperature: tf.Tensor | float) -> tf.Tensor:
    """By the cumulative sum, which needs only one draw a row: `uniform` is [batch]."""
    sums = tf.cumsum(tf.exp(tf.nn.log_softmax(scores / temperature)), axis=2)
    return tf.reduce_sum(tf.cast(sums <= tf.reshape(uniform, [-1, 1, 1]) * sums[:, :, -1:], INDEX), axis=2)


def sampler(keys: tf.Tensor, temperature: tf.Tensor) -> Chooser:
    """A chooser for `scored_greedy`. `keys` has one string a row.

    By Gumbel noise, since TensorFlow's rounding depends on the batch and would shift a cumulative sum.
    """
    seeds = tf.strings.to_hash_bucket_fast(keys, 2**62)

    def choose(scores: tf.Tensor, rows: tf.Tensor, position: tf.Tensor) -> tf.Tensor:
        outputs, step = tf.shape(scores)[1:], tf.cast(position, tf.int64)
        uniform = tf.map_fn(
            lambda seed: tf.random.stateless_uniform(outputs, tf.stack([seed, step]), alg="philox"),
            tf.gather(seeds, rows),
            fn_output_signature=tf.float32,
        )
        return tf.argmax(scores / temperature - tf.math.log(-tf.math.log(tf.maximum(uniform, 1e-20))), axis=2)

    return choose


def quick_sampler(source: tf.Tensor, seed: tf.Tensor, temperature: float) -> Chooser:
    """For training. A row's key is its `source` ids [batch, length]."""
    keys = tf.reduce_sum(tf.cast(source, tf.int64), axis=1)
    uniform = tf.random.stateless_uniform([DRAWS], seed, 1e-6, 1 - 1e-6, alg="philox")

    def choose(scores: tf.Tensor, rows: tf.Tensor, position: tf.Tensor) -> tf.Tensor:
        places = (tf.gather(keys, rows) + tf.cast(position, tf.int64)) % DRAWS
        return drawn(scores, tf.gather(uniform, places), temperature)

    return choose
