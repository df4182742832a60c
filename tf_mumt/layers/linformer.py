"""Attention over k slots in place of all positions (Wang et al. 2020)."""

from functools import partial
from typing import Any, Self

import keras
import tensorflow as tf

from tf_mumt.layers.attention import (
    FullAttention,
    KeyValueCache,
    Mixed,
    PrefixCache,
    attend,
    key_bias,
    score_bias,
)
from tf_mumt.layers.causal_slots import attend_to_running_slots
from tf_mumt.layers.dropout import Dropout
from tf_mumt.layers.packing import Layout
from tf_mumt.layers.projection import SequenceProjection

SHARINGS = ("none", "headwise", "key_value", "layerwise")


def _places_with_padding_last(mask: tf.Tensor) -> tf.Tensor:
    real = tf.cast(mask, tf.int32)
    after_all = tf.reduce_sum(real, axis=1, keepdims=True) + tf.cumsum(1 - real, axis=1, exclusive=True)
    return tf.where(mask, tf.cumsum(real, axis=1, exclusive=True), after_all)


@keras.saving.register_keras_serializable("tf_mumt")
class LinformerAttention(FullAttention):
    """Called like `FullAttention`, with time and memory linear in the length.

    Its attention scores are over slots, and it takes no `attention_mask`.

    Args:
        heads: the number of heads.
        k: the number of slots.
        max_length: the longest sequence that is attended to.
        sharing: `none` (two matrices a head), `headwise` (two for the layer), `key_value` (one for the
            layer) or `layerwise` (the one given as `shared`).
        projection: `learned`, `random` or `pooled`; see `SequenceProjection`.
        shared: for `layerwise`, the `SequenceProjection` that all layers use. It fixes k, max_length and
            projection.
    """

    def __init__(
        self,
        heads: int,
        k: int | None = None,
        max_length: int | None = None,
        sharing: str = "key_value",
        projection: str = "learned",
        shared: SequenceProjection | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(heads, **kwargs)
        if sharing not in SHARINGS:
            raise ValueError(f"Unknown sharing {sharing!r}. Choose from: {', '.join(SHARINGS)}.")
        if (sharing == "layerwise") != (shared is not None):
            raise ValueError("sharing='layerwise' and shared=SequenceProjection(...) go together: give both.")
        self.sharing = sharing
        if shared is not None:
            if (k or shared.k, max_length or shared.max_length, 1) != (
                shared.k,
                shared.max_length,
                shared.heads,
            ):
                raise ValueError(
                    "The shared projection must have heads=1, and this layer's k and max_length."
                )
            self.projections = [shared]
        elif k is None or max_length is None:
            raise ValueError("LinformerAttention needs k and max_length.")
        else:
            matrices = heads if sharing == "none" else 1
            self.projections = [
                SequenceProjection(k, max_length, projection, matrices, name=name, dtype=self.dtype_policy)
                for name in (["e"] if sharing == "key_value" else ["e", "f"])
            ]
        if self.causal:
            self._refuse_pooling()

    def _refuse_pooling(self) -> None:
        if self.e.kind == "pooled":
            raise ValueError(
                "Pooling looks at a row's whole length. For causal attention, use another projection."
            )

    @property
    def e(self) -> SequenceProjection:
        """Projects the keys."""
        return self.projections[0]

    @property
    def f(self) -> SequenceProjection:
        """Projects the values."""
        return self.projections[-1]

    def get_config(self) -> dict[str, Any]:
        # Left as an object: Keras notices that layers share it only when it does the serialising itself.
        shared = self.e if self.sharing == "layerwise" else None
        own = {"k": self.e.k, "max_length": self.e.max_length, "projection": self.e.kind}
        return {**super().get_config(), **own, "sharing": self.sharing, "shared": shared}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        if isinstance(config["shared"], dict):
            config = {**config, "shared": keras.saving.deserialize_keras_object(config["shared"])}
        return cls(**config)

    def sublayers(self) -> list[keras.layers.Layer]:
        return list(self.projections)

    def _key_count(self, length: int | None) -> int | None:
        return length and min(length, self.e.k)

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
        if attention_mask is not None:
            raise ValueError(
                "A slot mixes positions for all queries alike, so LinformerAttention takes no attention_mask. "
                "Use a Keras mask or use_causal_mask, or FullAttention."
            )
        # A projection counts positions, and padding that stands before or among them must not count.
        if not causal:
            mask = tf.ones(tf.shape(context)[:2], tf.bool) if mask is None else mask
            reordered = partial(tf.gather, indices=tf.argsort(_places_with_padding_last(mask)), batch_dims=1)
            return attend(queries, self.keys_and_values(reordered(context), reordered(mask)), drop)
        self._refuse_pooling()
        keys, values = self._by_head(context, self.key, self.value, layout=layout)
        length = tf.shape(queries)[2]
        if not self.causal:
            message = "A causal mask needs a context as long as the input."
            tf.debugging.assert_equal(length, tf.shape(keys)[2], message)
        e, f, places = self.e.rows(queries)[None], self.f.rows(queries)[None], tf.range(length)[None]
        if mask is not None:  # nothing moves here, since a query may stand where the context has padding
            places = tf.cumsum(tf.cast(mask, tf.int32), axis=1) - 1
            e, f = (
                tf.transpose(tf.gather(each[0], tf.maximum(places, 0), axis=1), [1, 0, 2, 3])
                for each in (e, f)
            )
            keys, values = (each * tf.cast(mask, each.dtype)[:, None, :, None] for each in (keys, values))
        return attend_to_running_slots(queries, keys, values, e, f, places, drop)

    def keys_and_values(self, context: tf.Tensor, mask: tf.Tensor) -> KeyValueCache:
        if self.sharing == "none":
            keys, values = self._by_head(context, self.key, self.value)
            keys, values = self.e.project(keys, mask), self.f.project(values, mask)
        else:  # heads share a matrix, so the key and value layers need see only k slots
            slots = [
                tf.squeeze(each.project(tf.expand_dims(context, 1), mask), 1) for each in self.projections
            ]
            (keys,), (values,) = self._by_head(slots[0], self.key), self._by_head(slots[-1], self.value)
        return KeyValueCache(keys, values, key_bias(self.e.slots_in_use(mask), context.dtype))

    def empty_cache(self, batch: tf.Tensor) -> PrefixCache:
        empty = tf.zeros([batch, 1, self.heads, self.e.k, self.depth], self.compute_dtype)
        return empty, empty

    def _extended(
        self, cache: PrefixCache, key: tf.Tensor, value: tf.Tensor, position: tf.Tensor
    ) -> KeyValueCache:
        keys = cache[0] + self.e.row(position, key.dtype) * key
        values = cache[1] + self.f.row(position, key.dtype) * value
        in_use = tf.range(self.e.k, dtype=position.dtype) <= position
        return KeyValueCache(keys, values, score_bias(in_use, key.dtype))
