"""A depthwise convolution over three neighbouring positions, as a residual.

Attention needs many updates to learn to look next door, and a small budget does not have them (So et al. 2021).
"""

from typing import Any

import keras
import tensorflow as tf

from tf_mumt.layers.linear import read
from tf_mumt.layers.packing import Layout, Step

# What a causal convolution's earlier inputs add to this step and to the next. Each is [batch, hypotheses, width].
Recent = tuple[tf.Tensor, ...]


@keras.saving.register_keras_serializable("tf_mumt")
class DepthwiseConvolution(keras.layers.Layer):
    """Adds to each position its two neighbours or, if causal, the two positions before it."""

    def __init__(self, width: int, causal: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width, self.causal = width, causal
        spread = keras.initializers.RandomNormal(stddev=0.2)
        self.kernel = self.add_weight(name="kernel", shape=(2, width), initializer=spread)
        self.built = True

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "width": self.width, "causal": self.causal}

    def call(self, x: tf.Tensor, layout: Layout, cache: Recent = ()) -> tuple[tf.Tensor, Recent]:
        """x is [rows, width]."""
        first, second = tf.unstack(read(self.kernel, x.dtype))
        if isinstance(layout, Step):
            new = tf.reshape(x, [-1, layout.hypotheses, self.width])
            return x + tf.reshape(cache[0], [-1, self.width]), (new * second + cache[1], new * first)
        before, after = (layout.shifted(x, offset) for offset in ((-2, -1) if self.causal else (-1, 1)))
        return x + before * first + after * second, cache

    def empty_cache(self, batch: tf.Tensor) -> Recent:
        return (tf.zeros([batch, 1, self.width], self.compute_dtype),) * 2
