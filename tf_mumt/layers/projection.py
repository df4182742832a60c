"""Linformer's E and F: matrices that mix a sequence's positions into k slots."""

from typing import Any

import keras
import tensorflow as tf

from tf_mumt.layers.linear import read
from tf_mumt.onnx_ops import onnx_op

KINDS = ("learned", "random", "pooled")


@onnx_op("Slice")
def _cut(matrix: tf.Tensor, starts: list[int], ends: tf.Tensor, axes: list[int]) -> tf.Tensor:
    """Along its last two axes, from their starts."""
    return matrix[:, : ends[0], : ends[1]]


@keras.saving.register_keras_serializable("tf_mumt")
class SequenceProjection(keras.layers.Layer):
    """Give one to several `LinformerAttention` layers to share it between them.

    Args:
        k: the number of slots.
        max_length: the longest input. A shorter one uses the matrix's first rows.
        kind: `learned` starts with position t in slot t mod k, so that an input of up to k positions starts
            with full attention. `random` is Gaussian and fixed. `pooled` has no weights: each slot is the
            mean of an equal stretch of the row.
        heads: the number of matrices, if each head is to have its own.
    """

    def __init__(self, k: int, max_length: int, kind: str = "learned", heads: int = 1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if kind not in KINDS:
            raise ValueError(f"Unknown kind of projection {kind!r}. Choose from: {', '.join(KINDS)}.")
        if not 1 <= k <= max_length:
            raise ValueError(f"k ({k}) must lie between 1 and max_length ({max_length}).")
        self.k = k
        self.max_length = max_length
        self.kind = kind
        self.heads = heads
        if kind != "pooled":
            start = self._cyclic if kind == "learned" else keras.initializers.RandomNormal(stddev=k**-0.5)
            self.matrix = self.add_weight(
                name="matrix", shape=(heads, max_length, k), initializer=start, trainable=kind == "learned"
            )
        self.built = True

    def _cyclic(self, shape: tuple[int, ...], dtype: str | None = None) -> tf.Tensor:
        return tf.broadcast_to(tf.one_hot(tf.range(self.max_length) % self.k, self.k, dtype=dtype), shape)

    def get_config(self) -> dict[str, Any]:
        own = {"k": self.k, "max_length": self.max_length, "kind": self.kind, "heads": self.heads}
        return {**super().get_config(), **own}

    def rows(self, x: tf.Tensor) -> tf.Tensor:
        """The stored matrix, cut to x's length (its last axis but one): [heads, length, slots]."""
        length = self._checked_length(x)
        return _cut(read(self.matrix, x.dtype), [0, 0], tf.stack([length, length]), [1, 2])

    def row(self, position: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
        """[heads, k, 1]"""
        return tf.expand_dims(tf.gather(read(self.matrix, dtype), position, axis=1), 2)

    def project(self, x: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        """[batch, heads or 1, length, depth] to [batch, heads or 1, slots, depth]."""
        if self.kind == "pooled":
            return tf.matmul(self._pooling(x, mask)[:, None], x, transpose_a=True)
        # Zero the padding first: once positions are mixed into slots, no mask can remove it.
        real = tf.expand_dims(tf.expand_dims(tf.cast(mask, x.dtype), 1), 3)
        return tf.matmul(tf.expand_dims(self.rows(x), 0), x * real, transpose_a=True)

    def slots_in_use(self, mask: tf.Tensor) -> tf.Tensor:
        """A row of n positions, then padding, uses min(n, k) slots, whatever its neighbours: [batch, slots]."""
        return mask[:, : self.k]

    def _pooling(self, x: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        real = tf.cast(mask, tf.int32)
        count = tf.maximum(tf.reduce_sum(real, axis=1, keepdims=True), self.k)
        slot = tf.where(mask, tf.cumsum(real, axis=1, exclusive=True) * self.k // count, self.k)
        members = tf.one_hot(slot, tf.minimum(self._checked_length(x), self.k))  # [batch, length, slots]
        return tf.cast(members / tf.maximum(tf.reduce_sum(members, axis=1, keepdims=True), 1.0), x.dtype)

    def _checked_length(self, x: tf.Tensor) -> tf.Tensor:
        message = f"The input is longer than the projection's {self.max_length} positions. Raise max_length."
        if x.shape[-2] is not None and x.shape[-2] > self.max_length:
            raise ValueError(message)
        length = tf.shape(x)[-2]
        with tf.control_dependencies(
            [tf.raw_ops.Assert(condition=length <= self.max_length, data=[message])]
        ):
            return tf.identity(length)
