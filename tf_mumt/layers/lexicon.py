"""What the counts know, as weights that no gradient changes: each piece's translations, and its frequency."""

from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from tf_mumt.onnx_ops import tabulated
from tf_mumt.runs.lexicon_shape import CANDIDATES, COMMON
from tf_mumt.text.pieces import PAD

COPY_COUNT, UNSEEN_COUNT = 0.3, 1.0  # pseudo-counts: of the piece itself, and added to its total
_ITSELF = (np.arange(CANDIDATES) == 0).astype(np.float32)


class Translations(NamedTuple):
    """Of each source piece. Both are [batch, source length, CANDIDATES]."""

    pieces: tf.Tensor
    probabilities: tf.Tensor  # 0 at padding; a piece's sum to less than 1

    def copying(self, is_copied: tf.Tensor) -> "Translations":
        """Where `is_copied` [batch, source length] holds, a piece translates only as itself."""
        share = tf.expand_dims(tf.cast(is_copied, tf.float32), 2)
        return self._replace(probabilities=self.probabilities * (1 - share) + share * _ITSELF)

    def likelihoods(self, target: tf.Tensor) -> tf.Tensor:
        """p(target piece | source piece): [batch, length, source length]"""
        return tf.reduce_sum(_matches(self.pieces, target) * tf.expand_dims(self.probabilities, 1), axis=3)


@keras.saving.register_keras_serializable("tf_mumt")
class Lexicon(keras.layers.Layer):
    """One table for each target language, whatever the source's. A row is language × pieces + piece.

    Until counts are assigned, it copies, and all pieces are equally frequent.
    """

    def __init__(self, languages: int, pieces: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.languages, self.pieces, self.entries = languages, pieces, languages * pieces

        def fixed(name: str, shape: tuple[int, ...], start: Any, dtype: str = "float32") -> keras.Variable:
            constant = keras.initializers.Constant(start)
            return self.add_weight(shape, constant, dtype, trainable=False, autocast=False, name=name)

        ids, common = np.tile(np.arange(pieces), languages), min(COMMON, pieces)
        self.candidates = fixed("candidates", (self.entries, CANDIDATES), ids[:, None], "int64")
        self.counts = fixed("counts", (self.entries, CANDIDATES), 0.0)
        self.totals = fixed("totals", (self.entries,), 0.0)  # with the translations that found no room
        self.log_unigrams = fixed("log_unigrams", (self.entries,), -np.log(pieces))
        # Ascending, so the reserved ids come first; and each piece's place among them, or -1.
        self.common = fixed("common", (languages, common), np.arange(common), "int64")
        self.places = fixed("places", (self.entries,), np.where(ids < common, ids, -1), "int64")
        self.built = True

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "languages": self.languages, "pieces": self.pieces}

    def call(self, source: tf.Tensor, language: tf.Tensor, counted: tf.Tensor | None = None) -> Translations:
        """`language` is one for all, or one a sentence.

        The links to a target that was `counted` are left out, or rare words would look surer in training than
        they are in use.
        """
        rows = self._rows(source, language)
        pieces = self.candidates_of(rows)
        if counted is None:
            probabilities = self.probabilities_of(rows)
        else:
            counts, totals = tf.gather(self.counts.value, rows), tf.gather(self.totals.value, rows)
            own = tf.minimum(counts, tf.reduce_max(_matches(pieces, counted), axis=1))
            probabilities = _smoothed(counts - own, tf.maximum(totals - tf.reduce_sum(own, axis=2), 0))
        is_real = tf.cast(tf.not_equal(source, PAD), tf.float32)
        return Translations(pieces, probabilities * tf.expand_dims(is_real, 2))

    def log_unigram(self, pieces: tf.Tensor, language: tf.Tensor) -> tf.Tensor:
        return self.log_unigrams_of(self._rows(pieces, language))

    def place(self, pieces: tf.Tensor, language: tf.Tensor) -> tf.Tensor:
        """Among the language's common pieces, or -1."""
        return self.places_of(self._rows(pieces, language))

    @tabulated
    def candidates_of(self, rows: tf.Tensor) -> tf.Tensor:
        return tf.gather(self.candidates.value, rows)

    @tabulated
    def probabilities_of(self, rows: tf.Tensor) -> tf.Tensor:
        return _smoothed(tf.gather(self.counts.value, rows), tf.gather(self.totals.value, rows))

    @tabulated
    def log_unigrams_of(self, rows: tf.Tensor) -> tf.Tensor:
        return tf.gather(self.log_unigrams.value, rows)

    @tabulated
    def places_of(self, rows: tf.Tensor) -> tf.Tensor:
        return tf.gather(self.places.value, rows)

    def _rows(self, pieces: tf.Tensor, language: tf.Tensor) -> tf.Tensor:
        first = tf.cast(language, tf.int64) * self.pieces
        return tf.cast(pieces, tf.int64) + (tf.expand_dims(first, 1) if first.shape.rank else first)


def _smoothed(counts: tf.Tensor, totals: tf.Tensor) -> tf.Tensor:
    return (counts + COPY_COUNT * _ITSELF) / tf.expand_dims(totals + UNSEEN_COUNT, -1)


def _matches(candidates: tf.Tensor, target: tf.Tensor) -> tf.Tensor:
    """1 or 0: [batch, length, source length, CANDIDATES]"""
    batch, source_length, count = keras.ops.shape(candidates)
    flat = tf.reshape(candidates, [batch, 1, source_length * count])  # broadcasting is slow over four axes
    equal = tf.equal(flat, tf.expand_dims(tf.cast(target, candidates.dtype), 2))
    return tf.reshape(tf.cast(equal, tf.float32), [batch, tf.shape(target)[1], source_length, count])
