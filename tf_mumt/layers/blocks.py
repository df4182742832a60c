"""Pre-norm Transformer blocks. Whole sequences come packed, as [real tokens, width]."""

from collections.abc import Callable
from typing import Any, Self

import keras
import tensorflow as tf

from tf_mumt.layers.attention import Count, FullAttention, KeyValueCache, PrefixCache
from tf_mumt.layers.convolution import DepthwiseConvolution, Recent
from tf_mumt.layers.dropout import Dropout
from tf_mumt.layers.linear import linear, read
from tf_mumt.layers.norm import bound_norm, rms_norm
from tf_mumt.layers.packing import Packing

BlockCache = tuple[PrefixCache, Recent]
BlockStep = Callable[[tf.Tensor, Count, tf.Tensor, KeyValueCache, BlockCache], tuple[tf.Tensor, BlockCache]]


@keras.saving.register_keras_serializable("tf_mumt")
class FeedForward(keras.layers.Layer):
    def __init__(self, width: int, hidden: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.norm = rms_norm(width, "norm", self.dtype_policy)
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
        return self.bound()(x)

    def bound(self) -> Callable[[tf.Tensor], tf.Tensor]:
        """The layer as a function, with its weights read now and not in each call."""
        norm = bound_norm(self.norm)
        expand, bias, contract = (
            read(weight, self.compute_dtype) for weight in (self.expand, self.bias, self.contract)
        )
        return lambda x: linear(tf.nn.relu(linear(norm(x), expand) + bias), contract)


@keras.saving.register_keras_serializable("tf_mumt")
class EncoderBlock(keras.layers.Layer):
    def __init__(
        self, attention: FullAttention, width: int, hidden: int, convolution: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.convolution = (
            DepthwiseConvolution(width, name="convolution", dtype=self.dtype_policy) if convolution else None
        )
        self.norm = rms_norm(width, "norm", self.dtype_policy)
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
        x = self.convolution.call(x, packing) if self.convolution else x
        padded = packing.pad(self.norm.call(x))
        attended, _ = self.attention.attend(padded, self.attention.keys_and_values(padded, packing.mask))
        x += drop(packing.pack(attended))
        return x + drop(self.feed_forward.call(x))


@keras.saving.register_keras_serializable("tf_mumt")
class DecoderBlock(keras.layers.Layer):
    def __init__(
        self,
        attention: FullAttention,
        cross: FullAttention,
        width: int,
        hidden: int,
        convolution: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.convolution = (
            DepthwiseConvolution(width, causal=True, name="convolution", dtype=self.dtype_policy)
            if convolution
            else None
        )
        self.norm = rms_norm(width, "norm", self.dtype_policy)
        self.attention = attention
        self.cross_norm = rms_norm(width, "cross_norm", self.dtype_policy)
        self.cross = cross
        self.feed_forward = FeedForward(width, hidden, name="feed_forward", dtype=self.dtype_policy)
        self.built = True

    def get_config(self) -> dict[str, Any]:
        parts = {
            "attention": self.attention,
            "cross": self.cross,
            "convolution": self.convolution is not None,
        }
        return {**super().get_config(), **parts, **self.feed_forward.sizes()}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**keras.saving.deserialize_keras_object(config))

    def sublayers(self) -> list[keras.layers.Layer]:
        always = [self.norm, self.attention, self.cross_norm, self.cross, self.feed_forward]
        return [*filter(None, [self.convolution]), *always]

    def call(
        self, x: tf.Tensor, packing: Packing, source: KeyValueCache, language: tf.Tensor, drop: Dropout
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The block's output, and its attention to the source."""
        x = self.convolution.call(x, packing) if self.convolution else x
        padded = packing.pad(self.norm.call(x))
        attended, _ = self.attention.attend_causally(padded, padded, packing.mask, language)
        x += drop(packing.pack(attended))
        attended, weights = self.cross.attend(packing.pad(self.cross_norm.call(x)), source, language)
        x += drop(packing.pack(attended))
        return x + drop(self.feed_forward.call(x)), weights

    def empty_cache(self, batch: tf.Tensor) -> BlockCache:
        return self.attention.empty_cache(batch), self.convolution.empty_cache(
            batch
        ) if self.convolution else ()

    def step(self, language: tf.Tensor) -> BlockStep:
        """`call` for one new position, as a function for a loop."""
        attend, cross_attend = self.attention.causal_step(language), self.cross.cross_step(language)
        norm, cross_norm = bound_norm(self.norm), bound_norm(self.cross_norm)
        feed_forward = self.feed_forward.bound()
        convolve = self.convolution.step() if self.convolution else None

        def step(
            x: tf.Tensor, hypotheses: Count, position: tf.Tensor, source: KeyValueCache, cache: BlockCache
        ) -> tuple[tf.Tensor, BlockCache]:
            prefix, recent = cache
            if convolve:
                x, recent = convolve(x, hypotheses, recent)
            attended, prefix = attend(norm(x), hypotheses, position, prefix)
            x += attended
            x += cross_attend(cross_norm(x), hypotheses, source)
            return x + feed_forward(x), (prefix, recent)

        return step
