"""Multi-head attention over every position."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import keras
import tensorflow as tf

from tf_mumt.layers.dropout import Dropout, no_dropout
from tf_mumt.layers.linear import linear, products, quick_gradients, read, small_softmax

Shape = tuple[int | None, ...]
# The output, and the attention weights: [batch, heads, queries, positions or slots].
Attended = tuple[tf.Tensor, tf.Tensor]
# The keys and values of what was decoded so far: [batch, hypotheses, heads, positions or slots, depth].
PrefixCache = tuple[tf.Tensor, tf.Tensor]


class KeyValueCache(NamedTuple):
    """A whole sequence, projected once for all the queries that attend to it."""

    keys: tf.Tensor  # [batch, heads, positions or slots, depth]
    values: tf.Tensor
    bias: tf.Tensor  # [batch, 1, 1, positions or slots], added to the scores


# In decoding, activations are flat: [batch × hypotheses, width]. The count is of one sentence's hypotheses.
Count: TypeAlias = tf.Tensor | int
CausalStep = Callable[[tf.Tensor, Count, tf.Tensor, PrefixCache], tuple[tf.Tensor, PrefixCache]]
CrossStep = Callable[[tf.Tensor, Count, KeyValueCache], tf.Tensor]


def score_bias(visible: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    lowest = -3e4 if dtype == tf.float16 else -1e9
    return tf.cast(tf.logical_not(visible), dtype) * lowest


def _weights(queries: tf.Tensor, keys: tf.Tensor, bias: tf.Tensor | None) -> tf.Tensor:
    scores = products(queries, keys, transpose_b=True)
    return small_softmax(scores if bias is None else scores + bias)


def _swap(x: tf.Tensor) -> tf.Tensor:
    """Between [batch, length, heads, depth] and [batch, heads, length, depth]."""
    return tf.transpose(x, [0, 2, 1, 3])


def _not_later(x: tf.Tensor, context: tf.Tensor) -> tf.Tensor:
    """bool [query, key]"""
    return tf.range(tf.shape(context)[1])[None] <= tf.range(tf.shape(x)[1])[:, None]


@keras.saving.register_keras_serializable("tf_mumt")
class FullAttention(keras.layers.Layer):
    """`layer(x)` is self-attention and `layer(x, context)` cross-attention, on [batch, length, width].

    Args:
        heads: the number of heads; it must divide the width.
        causal: whether a position sees only itself and earlier ones.
        languages: if given, one output projection for each; pass `language` ids when calling.
        dropout: the rate at which attention weights are dropped in training.
        seed: for the dropout.

    A call takes `attention_mask`, `use_causal_mask`, `return_attention_scores` and `training`, as one of
    `keras.layers.MultiHeadAttention` does.
    """

    def __init__(
        self,
        heads: int,
        causal: bool = False,
        languages: int | None = None,
        dropout: float = 0.0,
        seed: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.heads = heads
        self.causal = causal
        self.languages = languages
        self.dropout = dropout
        self.seed = seed
        self._dropout_layer = (
            keras.layers.Dropout(dropout, seed=seed, dtype=self.dtype_policy) if dropout else None
        )
        self.supports_masking = True

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "heads": self.heads,
            "causal": self.causal,
            "languages": self.languages,
            "dropout": self.dropout,
            "seed": self.seed,
        }

    def build(self, inputs_shape: Shape, context_shape: Shape | None = None) -> None:
        width = inputs_shape[-1]
        if width is None or width % self.heads:
            raise ValueError(f"The input's width ({width}) must be a multiple of heads ({self.heads}).")
        self.width = width
        self.depth = width // self.heads
        context_width = (context_shape or inputs_shape)[-1]
        # No biases: with them, projecting the sequence first would not equal projecting keys and values.
        self.query = self._add_kernel("query", (width, width))
        self.key = self._add_kernel("key", (context_width, width))
        self.value = self._add_kernel("value", (context_width, width))
        self.out = self._add_kernel(
            "out", (self.languages, width, width) if self.languages else (width, width)
        )

    def _add_kernel(self, name: str, shape: Shape) -> keras.Variable:
        spread = keras.initializers.RandomNormal(stddev=(2 * self.width) ** -0.5)
        return self.add_weight(name=name, shape=shape, initializer=spread)

    def compute_output_shape(self, inputs_shape: Shape, context_shape: Shape | None = None) -> Shape:
        return inputs_shape

    def compute_output_spec(
        self,
        inputs: keras.KerasTensor,
        context: keras.KerasTensor | None = None,
        mask: keras.KerasTensor | None = None,  # all in the order of `call`, for those given by position
        context_mask: keras.KerasTensor | None = None,
        inputs_mask: keras.KerasTensor | None = None,
        language: keras.KerasTensor | None = None,
        attention_mask: keras.KerasTensor | None = None,
        use_causal_mask: bool = False,
        return_attention_scores: bool = False,
        training: bool | None = None,
    ) -> keras.KerasTensor | tuple[keras.KerasTensor, keras.KerasTensor]:
        outputs = keras.KerasTensor(inputs.shape, self.compute_dtype)
        if not return_attention_scores:
            return outputs
        batch, queries, _width = inputs.shape
        keys = self._key_count((inputs if context is None else context).shape[1])
        return outputs, keras.KerasTensor((batch, self.heads, queries, keys), self.compute_dtype)

    def _key_count(self, length: int | None) -> int | None:
        return length

    def call(
        self,
        inputs: tf.Tensor,
        context: tf.Tensor | None = None,
        mask: tf.Tensor | None = None,
        context_mask: tf.Tensor | None = None,
        inputs_mask: tf.Tensor | None = None,  # Keras's name for `mask` when a call has several tensors
        language: tf.Tensor | None = None,
        attention_mask: tf.Tensor | None = None,
        use_causal_mask: bool = False,
        return_attention_scores: bool = False,
        training: bool | None = None,
    ) -> tf.Tensor | Attended:
        if self.causal and context is not None:
            raise ValueError("Causal attention is self-attention: pass no context, or set causal=False.")
        if context is None:
            context, context_mask = inputs, inputs_mask if mask is None else mask
        real = (
            tf.ones(tf.shape(context)[:2], tf.bool)
            if context_mask is None
            else tf.cast(context_mask, tf.bool)
        )
        drop = partial(self._dropout_layer, training=True) if self._dropout_layer and training else no_dropout
        with quick_gradients(bool(training)):
            outputs, weights = self._attend_under_masks(
                inputs, context, real, attention_mask, self.causal or use_causal_mask, language, drop
            )
        return (outputs, weights) if return_attention_scores else outputs

    def _attend_under_masks(
        self,
        x: tf.Tensor,
        context: tf.Tensor,
        mask: tf.Tensor,
        attention_mask: tf.Tensor | None,
        causal: bool,
        language: tf.Tensor | None,
        drop: Dropout,
    ) -> Attended:
        visible = mask[:, None]  # [batch, query, key]
        if causal:
            visible &= _not_later(x, context)
        if attention_mask is not None:
            visible &= tf.cast(attention_mask, tf.bool)
        source = self.keys_and_values(context, mask)._replace(bias=score_bias(visible, x.dtype)[:, None])
        return self.attend(x, source, language, drop)

    def keys_and_values(self, context: tf.Tensor, mask: tf.Tensor) -> KeyValueCache:
        bias = score_bias(mask, context.dtype)[:, None, None]
        return KeyValueCache(self._by_head(context, self.key), self._by_head(context, self.value), bias)

    def attend(
        self,
        x: tf.Tensor,
        source: KeyValueCache,
        language: tf.Tensor | None = None,
        drop: Dropout = no_dropout,
    ) -> Attended:
        weights = _weights(self._queries(x), source.keys, source.bias)
        return self._join_heads(products(drop(weights), source.values), language), weights

    def attend_causally(
        self,
        x: tf.Tensor,
        context: tf.Tensor,
        mask: tf.Tensor,
        language: tf.Tensor | None = None,
        drop: Dropout = no_dropout,
    ) -> Attended:
        """Each position of x sees the context up to that position. Padding stands last."""
        return self._attend_under_masks(x, context, mask, None, True, language, drop)

    def empty_cache(self, batch: tf.Tensor) -> PrefixCache:
        empty = tf.zeros([batch, 1, self.heads, 0, self.depth], self.compute_dtype)
        return empty, empty

    def step(
        self, x: tf.Tensor, position: tf.Tensor, cache: PrefixCache, language: tf.Tensor | None = None
    ) -> tuple[tf.Tensor, PrefixCache]:
        """Causal attention for one new position; x is [batch, hypotheses, width]."""
        y, cache = self.causal_step(language)(
            tf.reshape(x, [-1, self.width]), tf.shape(x)[1], position, cache
        )
        return tf.reshape(y, tf.shape(x)), cache

    def causal_step(self, language: tf.Tensor | None) -> CausalStep:
        """`step` for a loop, with the weights made ready once, outside it."""
        dtype = self.compute_dtype
        fused = tf.concat([self._query_kernel(dtype), read(self.key, dtype), read(self.value, dtype)], axis=1)
        out = self._out_kernel(dtype, language)

        def step(
            x: tf.Tensor, hypotheses: Count, position: tf.Tensor, cache: PrefixCache
        ) -> tuple[tf.Tensor, PrefixCache]:
            projected = tf.reshape(linear(x, fused), [-1, hypotheses, 3, self.heads, 1, self.depth])
            query, key, value = tf.unstack(projected, axis=2)
            cache, bias = self._extend(cache, key, value, position)
            mixed = products(_weights(query, cache[0], bias), cache[1])
            return linear(tf.reshape(mixed, [-1, self.width]), out), cache

        return step

    def cross_step(self, language: tf.Tensor | None) -> CrossStep:
        """`attend` for a loop. A sentence's hypotheses query one copy of its keys and values."""
        kernel, out = self._query_kernel(self.compute_dtype), self._out_kernel(self.compute_dtype, language)

        def step(x: tf.Tensor, hypotheses: Count, source: KeyValueCache) -> tf.Tensor:
            if isinstance(hypotheses, int) and hypotheses == 1:  # there is nothing to transpose
                query = tf.reshape(linear(x, kernel), [-1, self.heads, 1, self.depth])
                mixed = products(_weights(query, source.keys, source.bias), source.values)
            else:
                query = _swap(tf.reshape(linear(x, kernel), [-1, hypotheses, self.heads, self.depth]))
                mixed = _swap(products(_weights(query, source.keys, source.bias), source.values))
            return linear(tf.reshape(mixed, [-1, self.width]), out)

        return step

    def _extend(
        self, cache: PrefixCache, key: tf.Tensor, value: tf.Tensor, position: tf.Tensor
    ) -> tuple[PrefixCache, tf.Tensor | None]:
        return (tf.concat([cache[0], key], axis=3), tf.concat([cache[1], value], axis=3)), None

    def _query_kernel(self, dtype: tf.DType | str) -> tf.Tensor:
        return read(self.query, dtype) * self.depth**-0.5

    def _out_kernel(self, dtype: tf.DType | str, language: tf.Tensor | None) -> tf.Tensor:
        if not self.languages:
            return read(self.out, dtype)
        if language is None:
            raise ValueError("This layer has an output projection for each language: pass `language`.")
        return tf.gather(read(self.out, dtype), language)  # one language for all rows, or one a row

    def _queries(self, x: tf.Tensor) -> tf.Tensor:
        return self._split_heads(linear(x, self._query_kernel(x.dtype)))

    def _by_head(self, x: tf.Tensor, kernel: keras.Variable) -> tf.Tensor:
        return self._split_heads(linear(x, read(kernel, x.dtype)))

    def _split_heads(self, x: tf.Tensor) -> tf.Tensor:
        batch, length, _ = tf.unstack(tf.shape(x))
        return _swap(tf.reshape(x, [batch, length, self.heads, self.depth]))

    def _join_heads(self, x: tf.Tensor, language: tf.Tensor | None) -> tf.Tensor:
        batch, _, length, _ = tf.unstack(tf.shape(x))
        joined, kernel = (
            tf.reshape(_swap(x), [batch, length, self.width]),
            self._out_kernel(x.dtype, language),
        )
        return linear(joined, kernel) if kernel.shape.rank == 2 else tf.matmul(joined, kernel)
