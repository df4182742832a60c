from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from tf_mumt.layers.linear import read


class Norm(keras.layers.Layer):
    """RMS normalisation, worked out in float32 at any precision."""

    def __init__(self, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.scale = self.add_weight(name="scale", shape=(width,), initializer="ones")
        self.built = True

    def call(self, x: tf.Tensor) -> tf.Tensor:
        return self.bound()(x)

    def bound(self) -> Callable[[tf.Tensor], tf.Tensor]:
        """The layer as a function, with its weight read now and not in each call."""
        scale = read(self.scale, tf.float32)

        def normalise(x: tf.Tensor) -> tf.Tensor:
            wide = tf.cast(x, tf.float32)
            inverse = tf.math.rsqrt(tf.reduce_mean(tf.square(wide), axis=-1, keepdims=True) + 1e-6)
            return tf.cast(wide * inverse * scale, x.dtype)

        return normalise
