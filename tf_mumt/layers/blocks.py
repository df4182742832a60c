"""Pre-norm Transformer blocks. Whole sequences come packed, as [real tokens, width]."""

from typing import Any

import keras
import tensorflow as tf

from tf_mumt.layers.attention import Cache, FullAttention, Memory
from tf_mumt.layers.dropout import Dropout
from tf_mumt.layers.linear import linear, read
from tf_mumt.layers.norm import Norm
from tf_mumt.layers.packing import Packing


class FeedForward(keras.layers.Layer):
    def __init__(self, width: int, hidden: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.norm = Norm(width, name="norm")
        self.expand = self.add_weight(name="expand", shape=(width, hidden), initializer="glorot_uniform")
        self.bias = self.add_weight(name="bias", shape=(hidden,), initializer="zeros")
        self.contract = self.add_weight(name="contract", shape=(hidden, width), initializer="glorot_uniform")
        self.built = True

    def call(self, x: tf.Tensor) -> tf.Tensor:
        hidden = tf.nn.bias_add(
            linear(self.norm.call(x), read(self.expand, x.dtype)), read(self.bias, x.dtype)
        )
        return linear(tf.nn.relu(hidden), read(self.contract, x.dtype))


class EncoderBlock(keras.layers.Layer):
    def __init__(self, attention: FullAttention, width: int, hidden: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.norm = Norm(width, name="norm")
        self.attention = attention
        self.feed_forward = FeedForward(width, hidden, name="feed_forward")
        self.built = True

    def call(self, x: tf.Tensor, packing: Packing, drop: Dropout) -> tf.Tensor:
        padded = packing.pad(self.norm.call(x))
        x += drop(packing.pack(self.attention.attend(padded, self.attention.remember(padded, packing.mask))))
        return x + drop(self.feed_forward.call(x))


class DecoderBlock(keras.layers.Layer):
    def __init__(
        self, attention: FullAttention, cross: FullAttention, width: int, hidden: int, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.norm = Norm(width, name="norm")
        self.attention = attention
        self.cross_norm = Norm(width, name="cross_norm")
        self.cross = cross
        self.feed_forward = FeedForward(width, hidden, name="feed_forward")
        self.built = True

    def call(
        self, x: tf.Tensor, packing: Packing, source: Memory, language: tf.Tensor, drop: Dropout
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The block's output, and the padded queries that it put to the source."""
        padded = packing.pad(self.norm.call(x))
        x += drop(packing.pack(self.attention.attend_causally(padded, packing.mask, language)))
        queries = packing.pad(self.cross_norm.call(x))
        x += drop(packing.pack(self.cross.attend(queries, source, language)))
        return x + drop(self.feed_forward.call(x)), queries

    def step(
        self, x: tf.Tensor, position: tf.Tensor, source: Memory, language: tf.Tensor, cache: Cache
    ) -> tuple[tf.Tensor, Cache]:
        """x is [batch, hypotheses, width]. A sentence's hypotheses query one copy of its source."""
        attended, cache = self.attention.step(self.norm.call(x), position, cache, language)
        x += attended
        x += self.cross.attend(self.cross_norm.call(x), source, language)
        return x + self.feed_forward.call(x), cache
