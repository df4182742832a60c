"""`tf_mumt.formatting.writing`, applied to a whole request."""

import tensorflow as tf

from tf_mumt.export.saved_model.text_ops.strings import for_each
from tf_mumt.formatting.operations import TextOperations
from tf_mumt.formatting.writing.orthographies import Orthographies


class Writing:
    """Languages are int32 indices. Where the model has no orthographies, it adds no op."""

    def __init__(self, ops: TextOperations, orthographies: Orthographies) -> None:
        self._ops, self._orthographies = ops, orthographies
        self._read = tf.function(self._read_texts, autograph=False)

    def read(self, texts: tf.Tensor, given: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        """`given` is the texts' language, or negative where each one's is to be identified."""
        return self._read(texts, given + 0 * targets, targets) if self._orthographies else texts

    def write(self, texts: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        """`texts` is [rows, n]."""
        if not self._orthographies:
            return texts
        languages = self._ops.integers(for_each(texts, targets))
        written = self._orthographies.write(self._ops, tf.reshape(texts, [-1]), languages)
        return tf.reshape(written, tf.shape(texts))

    def has_dotted_i(self, languages: tf.Tensor) -> tf.Tensor:
        if not self._orthographies:
            return languages < 0
        return self._orthographies.has_dotted_i(self._ops, languages)

    def _read_texts(self, texts: tf.Tensor, given: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        ops, own = self._ops, self._orthographies
        given, targets = ops.integers(given), ops.integers(targets)
        valid = tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8", errors="replace")
        sources = tf.where(given < 0, own.identify(ops, valid, targets), given)
        return tf.ensure_shape(own.read(ops, valid, sources, targets), [None])
