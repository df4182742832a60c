"""Multiplying by a weight, in the activations' precision."""

import keras
import tensorflow as tf


def read(weight: keras.Variable, dtype: tf.DType | str) -> tf.Tensor:
    return tf.cast(tf.convert_to_tensor(weight.value), dtype)


def linear(x: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
    """[..., in] times [in, out], as one matrix product: a broadcast one has a far slower gradient."""
    if x.shape.rank == 2:
        return tf.matmul(x, kernel)
    flat = tf.matmul(tf.reshape(x, [-1, kernel.shape[0]]), kernel)
    leading = tf.unstack(tf.shape(x))[:-1]
    product = tf.reshape(flat, [*leading, kernel.shape[1] or tf.shape(kernel)[1]])
    product.set_shape([*x.shape[:-1], kernel.shape[1]])
    return product
