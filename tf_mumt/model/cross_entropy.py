"""The output layer and its loss as one function, since passes over the logits are a large part of a step."""

from collections.abc import Callable

import tensorflow as tf

from tf_mumt.decoding.stepper import log_of
from tf_mumt.layers.linear import in_whole_blocks


def cross_entropy(states: tf.Tensor, rows: tf.Tensor, bias: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    """float32 [pieces]: -log softmax(states × rowsᵀ + bias) at each label. The bias gets no gradient."""
    cells = tf.stack([tf.range(tf.size(labels)), labels], axis=1)

    @tf.custom_gradient
    def loss(states: tf.Tensor, rows: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        logits = tf.matmul(states, rows, transpose_b=True) + tf.cast(bias, states.dtype)
        # float16 has too small a range for probabilities, and a GPU has no kernel to scatter bfloat16.
        widen = logits.dtype == tf.float16 or tf.config.get_visible_devices("GPU")
        probabilities = tf.nn.softmax(tf.cast(logits, tf.float32) if widen else logits)
        right = tf.gather_nd(probabilities, cells)

        def gradients(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            errors = tf.cast(tf.tensor_scatter_nd_update(probabilities, cells, right - 1), states.dtype)
            weights = in_whole_blocks(tf.cast(tf.expand_dims(upstream, 1), states.dtype))
            return weights * tf.matmul(errors, rows), tf.matmul(errors, weights * states, transpose_a=True)

        return -log_of(tf.cast(right, tf.float32)), gradients

    return loss(in_whole_blocks(states), rows)
