from collections.abc import Callable

import tensorflow as tf

Dropout = Callable[[tf.Tensor], tf.Tensor]


def no_dropout(x: tf.Tensor) -> tf.Tensor:
    return x


def seeded_dropout(rate: float, seed: tf.Tensor) -> Dropout:
    """Dropout that depends on an int64[2] seed alone. Keras's own gives all replicas the same mask."""
    if not rate:
        return no_dropout
    uses = 0

    def drop(x: tf.Tensor) -> tf.Tensor:
        nonlocal uses
        uses += 1
        chance = tf.random.stateless_uniform(tf.shape(x), seed + [uses << 40, 0])
        return x * (tf.cast(chance >= rate, x.dtype) * (1 / (1 - rate)))

    return drop
