"""Multi-head attention over every position."""

from functools import partial
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from tf_mumt.layers.dropout import Dropout, no_dropout
from tf_mumt.layers.linear import before_the_loop, linear, products, quick_gradients, read, small_softmax
from tf_mumt.layers.packing import Layout, Packing, Step
from tf_mumt.onnx_ops import onnx_op

Shape = tuple[int | None, ...]
# The mixed values by head, and the attention weights: [batch, heads, queries, positions or slots].
Mixed = tuple[tf.Tensor, tf.Tensor]
# The keys and values of what was decoded so far: [batch, hypotheses, heads, positions or slots, depth].
PrefixCache = tuple[tf.Tensor, tf.Tensor]


class KeyValueCache(NamedTuple):
    """A whole sequence, projected once for all the queries that attend to it."""

    keys: tf.Tensor  # [batch, heads, positions or slots, depth]
    values: tf.Tensor
    bias: tf.Tensor | None  # [batch, 1, 1, positions or slots], added to the scores


class Attended(NamedTuple):
    outputs: tf.Tensor
    weights: tf.Tensor
    cache: Any  # a PrefixCache has grown by the step


def score_bias(visible: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    lowest = -3e4 if dtype == tf.float16 else -1e9
    return tf.cast(tf.logical_not(visible), dtype) * lowest


def key_bias(mask: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    return tf.expand_dims(tf.expand_dims(score_bias(mask, dtype), 1), 1)


def attend(queries: tf.Tensor, source: KeyValueCache, drop: Dropout) -> Mixed:
    scores = products(queries, source.keys, transpose_b=True)
    weights = small_softmax(scores if source.bias is None else scores + source.bias)
    return products(drop(weights), source.values), weights


@onnx_op("Reshape")
def _reshaped(x: tf.Tensor, shape: np.ndarray) -> tf.Tensor:
    """The shape is 0, 0 for x's own first two dimensions, and then the others."""
    return tf.reshape(x, [*tf.unstack(tf.shape(x))[:2], *shape[2:].tolist()])


def _swap(x: tf.Tensor) -> tf.Tensor:
    """Between [batch, length, heads, depth] and [batch, heads, length, depth]."""
    return tf.transpose(x, [0, 2, 1, 3])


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

    A `cache` stands for the context: it is what `keys_and_values` gave or, for a causal layer, the prefix.
    With a `layout`, inputs and outputs are [rows, width], and the result is an `Attended`.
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
        cache: Any = None,
        layout: Layout | None = None,
    ) -> Any:
        if self.causal and context is not None:
            raise ValueError("Causal attention is self-attention: pass no context, or set causal=False.")
        if context is None:
            context, context_mask = inputs, inputs_mask if mask is None else mask
        real = None if context_mask is None else tf.cast(context_mask, tf.bool)
        drop = partial(self._dropout_layer, training=True) if self._dropout_layer and training else no_dropout
        with quick_gradients(bool(training)):
            if self.causal and isinstance(layout, Step):
                queries, key, value = self._by_head(inputs, self.query, self.key, self.value, layout=layout)
                prefix = self._extended(cache, key, value, layout.position)
                (mixed, weights), cache = attend(queries, prefix, drop), (prefix.keys, prefix.values)
            elif cache is not None:
                mixed, weights = attend(self._by_head(inputs, self.query, layout=layout)[0], cache, drop)
            else:
                (queries,), causal = (
                    self._by_head(inputs, self.query, layout=layout),
                    self.causal or use_causal_mask,
                )
                mixed, weights = self._attend_under_masks(
                    queries, context, real, attention_mask, causal, layout, drop
                )
        outputs = self._join_heads(mixed, language, layout)
        if layout:
            return Attended(outputs, weights, cache)
        return (outputs, weights) if return_attention_scores else outputs

    def keys_and_values(self, context: tf.Tensor, mask: tf.Tensor) -> KeyValueCache:
        """Padding stands last."""
        keys, values = self._by_head(context, self.key, self.value)
        return KeyValueCache(keys, values, key_bias(mask, context.dtype))

    def empty_cache(self, batch: tf.Tensor) -> PrefixCache:
        empty = tf.zeros([batch, 1, self.heads, 0, self.depth], self.compute_dtype)
        return empty, empty

    def _attend_under_masks(
        self,
        queries: tf.Tensor,
        context: tf.Tensor,
        mask: tf.Tensor | None,
        attention_mask: tf.Tensor | None,
        causal: bool,
        layout: Layout | None,
        drop: Dropout,
    ) -> Mixed:
        keys, values = self._by_head(context, self.key, self.value, layout=layout)
        visible = tf.ones([1, 1, 1], tf.bool) if mask is None else mask[:, None]  # [batch, query, key]
        if causal:
            visible &= tf.range(tf.shape(keys)[2]) <= tf.range(tf.shape(queries)[2])[:, None]
        if attention_mask is not None:
            visible &= tf.cast(attention_mask, tf.bool)
        return attend(queries, KeyValueCache(keys, values, score_bias(visible, keys.dtype)[:, None]), drop)

    def _extended(
        self, cache: PrefixCache, key: tf.Tensor, value: tf.Tensor, position: tf.Tensor
    ) -> KeyValueCache:
        return KeyValueCache(tf.concat([cache[0], key], axis=3), tf.concat([cache[1], value], axis=3), None)

    def _by_head(
        self, x: tf.Tensor, *kernels: keras.Variable, layout: Layout | None = None
    ) -> list[tf.Tensor]:
        """x times each kernel, in one product. Queries come first, and scaled."""
        with before_the_loop():
            parts = [read(each, x.dtype) for each in kernels]
            if kernels[0] is self.query:
                parts[0] *= self.depth**-0.5
            joined = tf.concat(parts, axis=1)
        x, heads = linear(x, joined), len(kernels) * self.heads
        if not isinstance(layout, Step):
            x = _swap(_reshaped(layout.pad(x) if layout else x, np.array([0, 0, heads, self.depth])))
        elif self.causal:  # each hypothesis has its own prefix
            x = tf.reshape(x, [-1, layout.hypotheses, heads, 1, self.depth])
        elif layout.is_single:  # there is nothing to transpose
            x = tf.reshape(x, [-1, heads, 1, self.depth])
        else:  # a sentence's hypotheses query one copy of its keys and values
            x = _swap(tf.reshape(x, [-1, layout.hypotheses, heads, self.depth]))
        return tf.split(x, len(kernels), axis=x.shape.rank - 3) if kernels[1:] else [x]

    def _join_heads(self, x: tf.Tensor, language: tf.Tensor | None, layout: Layout | None) -> tf.Tensor:
        kernel = read(self.out, x.dtype)
        if self.languages:
            if language is None:
                raise ValueError("This layer has an output projection for each language: pass `language`.")
            kernel = tf.gather(kernel, language)  # one language for all rows, or one a row
        if isinstance(layout, Step):
            x = x if self.causal or layout.is_single else _swap(x)
            return linear(tf.reshape(x, [-1, self.width]), kernel)
        x = _reshaped(_swap(x), np.array([0, 0, self.width]))
        pack = layout.pack if isinstance(layout, Packing) else tf.identity
        return linear(pack(x), kernel) if kernel.shape.rank == 2 else pack(tf.matmul(x, kernel))
