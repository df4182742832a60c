from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tf_mumt.layers.linear import before_the_loop, read


@keras.saving.register_keras_serializable("tf_mumt")
class Embedding(keras.layers.Layer):
    """Pieces, sinusoidal positions and the target language. The pieces' table is also the output layer."""

    def __init__(self, pieces: int, languages: int, width: int, max_length: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width, self.max_length = width, max_length
        self.pieces, self.languages = (
            self.add_weight(
                name=name,
                shape=(rows, width),
                initializer=keras.initializers.RandomNormal(stddev=width**-0.5),
                autocast=False,  # only the rows that are read are cast
            )
            for name, rows in (("pieces", pieces), ("languages", languages))
        )
        self.built = True

    def get_config(self) -> dict[str, Any]:
        sizes = {"pieces": self.pieces.shape[0], "languages": self.languages.shape[0], "width": self.width}
        return {**super().get_config(), **sizes, "max_length": self.max_length}

    def table(self) -> tf.Tensor:
        # Gathering from the variable itself would make every later read of it a copy.
        return read(self.pieces, tf.float32)

    def call(self, ids: tf.Tensor, positions: tf.Tensor, language: tf.Tensor | None = None) -> tf.Tensor:
        """ids are [rows]. There is one language for all, or one a row, and likewise one position."""

        def sinusoids(positions: tf.Tensor) -> tf.Tensor:
            frequencies = 10_000.0 ** -np.linspace(0, 1, self.width // 2, endpoint=False, dtype=np.float32)
            angles = tf.expand_dims(tf.cast(positions, tf.float32), 1) * frequencies
            return tf.concat([tf.sin(angles), tf.cos(angles)], axis=1)

        x = tf.gather(self.table(), ids)
        if language is not None:
            x += tf.gather(read(self.languages, tf.float32), language)
        if positions.shape.rank:
            return tf.cast(x * self.width**0.5 + sinusoids(positions), self.compute_dtype)
        with before_the_loop():
            every = sinusoids(tf.range(self.max_length))
        return tf.cast(x * self.width**0.5 + tf.gather(every, positions), self.compute_dtype)
