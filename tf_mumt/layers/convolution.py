"""A depthwise convolution over three neighbouring positions, as a residual.

Attention needs many updates to learn to look next door, and a small budget does not have them (So et al. 2021).
"""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from tf_mumt.layers.attention import Count
from tf_mumt.layers.linear import read
from tf_mumt.layers.packing import Packing

# A causal convolution's last two inputs, the older first. Each is [batch, hypotheses, width].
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

    def call(self, x: tf.Tensor, packing: Packing) -> tf.Tensor:
        """x is packed, so a neighbour counts only where its column shows that it is in the same row."""
        mixed = x
        for offset, tap in zip((-2, -1) if self.causal else (-1, 1), self._taps(), strict=True):
            same_row = tf.equal(_shifted(packing.columns, offset), packing.columns + offset)
            mixed += _shifted(x, offset) * tf.expand_dims(tf.cast(same_row, x.dtype), 1) * tap
        return mixed

    def empty_cache(self, batch: tf.Tensor) -> Recent:
        return (tf.zeros([batch, 1, self.width], self.compute_dtype),) * 2

    def step(self) -> Callable[[tf.Tensor, Count, Recent], tuple[tf.Tensor, Recent]]:
        """A causal `call` for one new position, as a function for a loop. x is [batch × hypotheses, width]."""
        taps = self._taps()

        def step(x: tf.Tensor, hypotheses: Count, recent: Recent) -> tuple[tf.Tensor, Recent]:
            new = tf.reshape(x, [-1, hypotheses, self.width])
            mixed = new + recent[0] * taps[0] + recent[1] * taps[1]
            return tf.reshape(mixed, [-1, self.width]), (recent[1], new)

        return step

    def _taps(self) -> list[tf.Tensor]:
        return tf.unstack(read(self.kernel, self.compute_dtype))


def _shifted(x: tf.Tensor, offset: int) -> tf.Tensor:
    """Row i is x's row i + offset, or 0. A slice would have a far slower gradient."""
    count, zeros = abs(offset), tf.zeros([abs(offset), *x.shape[1:]], x.dtype)
    if offset < 0:
        return tf.split(tf.concat([zeros, x], 0), [-1, count])[0]
    return tf.split(tf.concat([x, zeros], 0), [count, -1])[1]
