"""Embeddings that are sums of rows: a piece's own, and those of its affixes (Bojanowski et al. 2017)."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tf_mumt.layers.linear import read_rows, take, wants_gradients
from tf_mumt.onnx_ops import tabulated
from tf_mumt.text.affixes import PARTS, row_count


@keras.saving.register_keras_serializable("tf_mumt")
class AffixEmbedding(keras.layers.Layer):
    """Only the rows in use are read, and its gradient is those rows alone.

    `parts` [pieces, PARTS] names each piece's rows. Until `text.affixes.affix_rows` is assigned, all are its own.
    """

    def __init__(self, pieces: int, width: int, spread: float = 0.5, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.entries, self.width, self.spread = pieces, width, spread
        own = keras.initializers.Constant(np.arange(pieces)[:, None])
        self.parts = self.add_weight((pieces, PARTS), own, "int64", trainable=False, name="parts")
        start = keras.initializers.RandomNormal(stddev=spread * PARTS**-0.5)
        self.rows = self.add_weight((row_count(pieces), width), start, autocast=False, name="rows")
        self.built = True

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "pieces": self.entries, "width": self.width, "spread": self.spread}

    def call(self, ids: tf.Tensor) -> tf.Tensor:
        """float32 [..., width]"""
        return self.embedded(ids)

    @tabulated
    def embedded(self, ids: tf.Tensor) -> tf.Tensor:
        pieces, places = tf.unique(tf.reshape(ids, [-1]))
        places, parts = tf.reshape(places, tf.shape(ids)), tf.gather(self.parts.value, pieces)
        if not wants_gradients():  # TF Serving lacks the op below
            sums = tf.add_n([read_rows(self.rows, part) for part in tf.unstack(parts, PARTS, axis=1)])
            return tf.gather(sums, tf.ensure_shape(places, ids.shape))
        rows, bags = tf.unique(tf.reshape(parts, [-1]))
        sums = tf.sparse.segment_sum(read_rows(self.rows, rows), bags, tf.range(tf.size(bags)) // PARTS)
        return tf.ensure_shape(take(sums, places), [*ids.shape, self.width])
