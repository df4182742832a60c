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
        wide = tf.cast(x, tf.float32)
        inverse = tf.math.rsqrt(tf.reduce_mean(tf.square(wide), axis=-1, keepdims=True) + 1e-6)
        return tf.cast(wide * inverse * read(self.scale, tf.float32), x.dtype)
