"""Pre-norm Transformer blocks. Whole sequences come packed, as [real tokens, width]."""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from tf_mumt.layers.attention import Count, FullAttention, KeyValueCache, PrefixCache
from tf_mumt.layers.dropout import Dropout
from tf_mumt.layers.linear import linear, read
from tf_mumt.layers.norm import Norm
from tf_mumt.layers.packing import Packing

BlockStep = Callable[[tf.Tensor, Count, tf.Tensor, KeyValueCache, PrefixCache], tuple[tf.Tensor, PrefixCache]]


class FeedForward(keras.layers.Layer):
    def __init__(self, width: int, hidden: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.norm = Norm(width, name="norm")
        self.expand = self.add_weight(name="expand", shape=(width, hidden), initializer="glorot_uniform")
        self.bias = self.add_weight(name="bias", shape=(hidden,), initializer="zeros")
        self.contract = self.add_weight(name="contract", shape=(hidden, width), initializer="glorot_uniform")
        self.built = True

    def call(self, x: tf.Tensor) -> tf.Tensor:
        return self.bound()(x)

    def bound(self) -> Callable[[tf.Tensor], tf.Tensor]:
        """The layer as a function, with its weights read now and not in each call."""
        norm = self.norm.bound()
        expand, bias, contract = (
            read(weight, self.compute_dtype) for weight in (self.expand, self.bias, self.contract)
        )
        return lambda x: linear(tf.nn.relu(linear(norm(x), expand) + bias), contract)


class EncoderBlock(keras.layers.Layer):
    def __init__(self, attention: FullAttention, width: int, hidden: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.norm = Norm(width, name="norm")
        self.attention = attention
        self.feed_forward = FeedForward(width, hidden, name="feed_forward")
        self.built = True

    def call(self, x: tf.Tensor, packing: Packing, drop: Dropout) -> tf.Tensor:
        padded = packing.pad(self.norm.call(x))
        x += drop(
            packing.pack(self.attention.attend(padded, self.attention.keys_and_values(padded, packing.mask)))
        )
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
        self, x: tf.Tensor, packing: Packing, source: KeyValueCache, language: tf.Tensor, drop: Dropout
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The block's output, and the padded queries that it put to the source."""
        padded = packing.pad(self.norm.call(x))
        x += drop(packing.pack(self.attention.attend_causally(padded, packing.mask, language)))
        queries = packing.pad(self.cross_norm.call(x))
        x += drop(packing.pack(self.cross.attend(queries, source, language)))
        return x + drop(self.feed_forward.call(x)), queries

    def step(self, language: tf.Tensor) -> BlockStep:
        """`call` for one new position, as a function for a loop."""
        attend, ask = self.attention.causal_step(language), self.cross.cross_step(language)
        norm, cross_norm, feed_forward = self.norm.bound(), self.cross_norm.bound(), self.feed_forward.bound()

        def step(
            x: tf.Tensor, hypotheses: Count, position: tf.Tensor, source: KeyValueCache, cache: PrefixCache
        ) -> tuple[tf.Tensor, PrefixCache]:
            attended, cache = attend(norm(x), hypotheses, position, cache)
            x += attended
            x += ask(cross_norm(x), hypotheses, source)
            return x + feed_forward(x), cache

        return step
