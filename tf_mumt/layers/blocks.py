"""Pre-norm Transformer blocks. Their inputs and outputs are [rows, width]; a layout says what a row is."""

from typing import Any, Self

import keras
import tensorflow as tf

from tf_mumt.layers.alignment_state import AlignmentBias
from tf_mumt.layers.attention import FullAttention, KeyValueCache, PrefixCache
from tf_mumt.layers.convolution import DepthwiseConvolution, Recent
from tf_mumt.layers.dropout import Dropout
from tf_mumt.layers.linear import linear, read
from tf_mumt.layers.norm import RMSNorm
from tf_mumt.layers.packing import Layout, Packing

BlockCache = tuple[PrefixCache, Recent]


@keras.saving.register_keras_serializable("tf_mumt")
class FeedForward(keras.layers.Layer):
    def __init__(self, width: int, hidden: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.norm = RMSNorm(width, name="norm")
        self.expand = self.add_weight(name="expand", shape=(width, hidden), initializer="glorot_uniform")
        self.bias = self.add_weight(name="bias", shape=(hidden,), initializer="zeros")
        self.contract = self.add_weight(name="contract", shape=(hidden, width), initializer="glorot_uniform")
        self.built = True

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), **self.sizes()}

    def sizes(self) -> dict[str, int]:
        width, hidden = self.expand.shape
        return {"width": width, "hidden": hidden}

    def sublayers(self) -> list[keras.layers.Layer]:
        return [self.norm]

    def call(self, x: tf.Tensor) -> tf.Tensor:
        expand, bias, contract = (read(each, x.dtype) for each in (self.expand, self.bias, self.contract))
        return linear(tf.nn.relu(linear(self.norm(x), expand) + bias), contract)


@keras.saving.register_keras_serializable("tf_mumt")
class EncoderBlock(keras.layers.Layer):
    def __init__(
        self, attention: FullAttention, width: int, hidden: int, convolution: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.convolution = (
            DepthwiseConvolution(width, name="convolution", dtype=self.dtype_policy) if convolution else None
        )
        self.norm = RMSNorm(width, name="norm")
        self.attention = attention
        self.feed_forward = FeedForward(width, hidden, name="feed_forward", dtype=self.dtype_policy)
        self.built = True

    def get_config(self) -> dict[str, Any]:
        parts = {"attention": self.attention, "convolution": self.convolution is not None}
        return {**super().get_config(), **parts, **self.feed_forward.sizes()}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**keras.saving.deserialize_keras_object(config))

    def sublayers(self) -> list[keras.layers.Layer]:
        return [*filter(None, [self.convolution]), self.norm, self.attention, self.feed_forward]

    def call(self, x: tf.Tensor, packing: Packing, drop: Dropout) -> tf.Tensor:
        if self.convolution:
            x, _ = self.convolution(x, layout=packing)
        padded = packing.pad(self.norm(x))
        x += drop(
            packing.pack(self.attention(padded, cache=self.attention.keys_and_values(padded, packing.mask)))
        )
        return x + drop(self.feed_forward(x))


@keras.saving.register_keras_serializable("tf_mumt")
class DecoderBlock(keras.layers.Layer):
    def __init__(
        self,
        attention: FullAttention,
        cross: FullAttention,
        width: int,
        hidden: int,
        convolution: bool = False,
        alignment: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.convolution = (
            DepthwiseConvolution(width, causal=True, name="convolution", dtype=self.dtype_policy)
            if convolution
            else None
        )
        self.norm = RMSNorm(width, name="norm")
        self.attention = attention
        self.cross_norm = RMSNorm(width, name="cross_norm")
        self.cross = cross
        self.alignment_bias = AlignmentBias(width, cross.heads, name="alignment_bias") if alignment else None
        self.feed_forward = FeedForward(width, hidden, name="feed_forward", dtype=self.dtype_policy)
        self.built = True

    def get_config(self) -> dict[str, Any]:
        parts = {
            "attention": self.attention,
            "cross": self.cross,
            "convolution": self.convolution is not None,
            "alignment": self.alignment_bias is not None,
        }
        return {**super().get_config(), **parts, **self.feed_forward.sizes()}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**keras.saving.deserialize_keras_object(config))

    def sublayers(self) -> list[keras.layers.Layer]:
        always = [self.norm, self.attention, self.cross_norm, self.cross, self.feed_forward]
        return [*filter(None, [self.convolution, self.alignment_bias]), *always]

    def call(
        self,
        x: tf.Tensor,
        source: KeyValueCache,
        language: tf.Tensor,
        layout: Layout,
        drop: Dropout,
        cache: BlockCache | None = None,
        features: tf.Tensor | None = None,  # the alignment state's
    ) -> tuple[tf.Tensor, tf.Tensor, BlockCache]:
        """The output, the attention to the source, and the cache. With a cache, the layout is a `Step`."""
        prefix, recent = cache or (None, ())
        if self.convolution:
            x, recent = self.convolution(x, layout=layout, cache=recent)
        own = self.attention(self.norm(x), language=language, cache=prefix, layout=layout)
        x += drop(own.outputs)
        queries = self.cross_norm(x)
        if self.alignment_bias:
            source = source._replace(bias=source.bias + self.alignment_bias(queries, features, layout=layout))
        cross = self.cross(queries, language=language, cache=source, layout=layout)
        x += drop(cross.outputs)
        return x + drop(self.feed_forward(x)), cross.weights, (own.cache, recent)

    def empty_cache(self, batch: tf.Tensor) -> BlockCache:
        recent = self.convolution.empty_cache(batch) if self.convolution else ()
        return self.attention.empty_cache(batch), recent
