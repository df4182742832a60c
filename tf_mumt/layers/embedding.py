from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tf_mumt.layers.affix_embedding import AffixEmbedding
from tf_mumt.layers.linear import before_the_loop, read

OUTPUT_SPREAD = 0.1  # small, so that the first logits are near 0
POSITION_GAIN = 0.5  # beside affix embeddings, which start at that size


@keras.saving.register_keras_serializable("tf_mumt")
class Embedding(keras.layers.Layer):
    """Pieces, sinusoidal positions and the target language; and the output layer's rows.

    With `affixes`, inputs and outputs have an `AffixEmbedding` each. Without, they share one table.
    """

    def __init__(
        self, pieces: int, languages: int, width: int, max_length: int, affixes: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.size, self.width, self.max_length, self.affixes = pieces, width, max_length, affixes

        def table(name: str, rows: int) -> keras.Variable:
            spread = keras.initializers.RandomNormal(stddev=width**-0.5)
            return self.add_weight((rows, width), spread, autocast=False, name=name)  # only rows are cast

        if affixes:
            self.inputs = AffixEmbedding(pieces, width, name="inputs")
            self.outputs = AffixEmbedding(pieces, width, OUTPUT_SPREAD, name="outputs")
        else:
            self.pieces = table("pieces", pieces)
        self.languages = table("languages", languages)
        self.built = True

    def get_config(self) -> dict[str, Any]:
        sizes = {"pieces": self.size, "languages": self.languages.shape[0], "width": self.width}
        return {**super().get_config(), **sizes, "max_length": self.max_length, "affixes": self.affixes}

    def sublayers(self) -> list[keras.layers.Layer]:
        return [self.inputs, self.outputs] if self.affixes else []

    def output_rows(self, ids: tf.Tensor) -> tf.Tensor:
        """float32 [..., width]"""
        # Gathering from the shared variable itself would make every later read of it a copy.
        return self.outputs(ids) if self.affixes else tf.gather(read(self.pieces, tf.float32), ids)

    def call(self, ids: tf.Tensor, positions: tf.Tensor, language: tf.Tensor | None = None) -> tf.Tensor:
        """ids are [rows]. There is one language for all, or one a row, and likewise one position."""

        def sinusoids(positions: tf.Tensor) -> tf.Tensor:
            frequencies = 10_000.0 ** -np.linspace(0, 1, self.width // 2, endpoint=False, dtype=np.float32)
            angles = tf.expand_dims(tf.cast(positions, tf.float32), 1) * frequencies
            waves = tf.concat([tf.sin(angles), tf.cos(angles)], axis=1)
            return waves * POSITION_GAIN if self.affixes else waves

        x = self.inputs(ids) if self.affixes else self.output_rows(ids) * self.width**0.5
        if language is not None:
            gain = self.width**0.5 * (POSITION_GAIN if self.affixes else 1)
            x += tf.gather(read(self.languages, tf.float32), language) * gain
        if positions.shape.rank:
            return tf.cast(x + sinusoids(positions), self.compute_dtype)
        with before_the_loop():
            every = sinusoids(tf.range(self.max_length))
        return tf.cast(x + tf.gather(every, positions), self.compute_dtype)
