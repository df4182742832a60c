"""Keras's RMS normalisation, as the blocks use it."""

from collections.abc import Callable

import keras
import tensorflow as tf

from tf_mumt.layers.linear import read


def rms_norm(width: int, name: str, dtype: keras.DTypePolicy) -> keras.layers.RMSNormalization:
    norm = keras.layers.RMSNormalization(epsilon=1e-6, name=name, dtype=dtype)
    norm.build((None, width))
    return norm


def bound_norm(norm: keras.layers.RMSNormalization) -> Callable[[tf.Tensor], tf.Tensor]:
    """The layer as a function for a loop, with its weight read now and not in each call."""
    scale = read(norm.scale, tf.float32)
    return lambda x: keras.ops.rms_normalization(x, scale, epsilon=norm.epsilon)
