"""Layouts: where each row of a block's [rows, width] stands. Only attention needs to see the padding."""

from dataclasses import dataclass

import numpy as np
import tensorflow as tf

from tf_mumt.onnx_ops import onnx_op


class Packing:
    """A row for each real token of [batch, length]."""

    def __init__(self, mask: tf.Tensor) -> None:
        self.mask = mask
        self._places = tf.cast(tf.where(mask), tf.int32)  # [tokens, 2]
        self.rows, self.columns = tf.unstack(self._places, num=2, axis=1)

    def pack(self, padded: tf.Tensor) -> tf.Tensor:
        return tf.gather_nd(padded, self._places)

    def pad(self, packed: tf.Tensor) -> tf.Tensor:
        shape = [*tf.unstack(tf.shape(self.mask), num=2), *packed.shape[1:]]
        return tf.scatter_nd(self._places, packed, shape)

    def shifted(self, packed: tf.Tensor, offset: int) -> tf.Tensor:
        """For each token, the one `offset` positions on in its own sentence, or 0."""
        pads, columns = np.array([-offset, 0, offset, 0]), tf.expand_dims(self.columns, 1)
        return _shifted(packed, pads) * tf.cast(
            tf.equal(_shifted(columns, pads), columns + offset), packed.dtype
        )


class SharedPrefixes(Packing):
    """For a decoder: while a sentence's inputs do not differ from those of the one above, it shares its rows."""

    def __init__(self, mask: tf.Tensor, differs: tf.Tensor) -> None:
        has_differed = tf.cumsum(tf.cast(differs | differs_from_above(mask), tf.int32), axis=1) > 0
        # Column by column, the row that a token shares is the last one before it.
        own = tf.transpose(mask & has_differed)
        counts = tf.cumsum(tf.reshape(tf.cast(own, tf.int32), [-1]))
        self.mask, self.owners = mask, tf.transpose(tf.reshape(counts - 1, tf.shape(own)))  # [batch, length]
        self.columns, self.rows = tf.unstack(tf.cast(tf.where(own), tf.int32), num=2, axis=1)
        self._places = tf.stack([self.rows, self.columns], axis=1)

    def pad(self, packed: tf.Tensor) -> tf.Tensor:
        return tf.gather(packed, self.owners)

    def shifted(self, packed: tf.Tensor, offset: int) -> tf.Tensor:
        earlier = self.pack(tf.pad(self.owners + 1, [[0, 0], [-offset, 0]]))
        return tf.gather(tf.pad(packed, [[1, 0], [0, 0]]), earlier)


@dataclass(frozen=True, eq=False)
class Step:
    """In a search: a row for each hypothesis of each sentence, all at one position."""

    position: tf.Tensor
    hypotheses: tf.Tensor | int

    @property
    def is_single(self) -> bool:
        return isinstance(self.hypotheses, int) and self.hypotheses == 1

    def pack(self, padded: tf.Tensor) -> tf.Tensor:
        return tf.reshape(padded, [-1, *padded.shape[2:]])

    def pad(self, packed: tf.Tensor) -> tf.Tensor:
        """[batch, hypotheses, ...]"""
        return tf.reshape(packed, [-1, self.hypotheses, *packed.shape[1:]])


Layout = Packing | Step


def differs_from_above(x: tf.Tensor) -> tf.Tensor:
    """bool [batch, length], true throughout the first row. x has no negative entry."""
    x = tf.cast(x, tf.int32)
    return tf.not_equal(x, tf.pad(x, [[1, 0], [0, 0]], constant_values=-1)[:-1])


@onnx_op("Pad")
def _shifted(x: tf.Tensor, pads: np.ndarray) -> tf.Tensor:
    """Rows of 0 come in at one end, and as many leave at the other. A slice would have a far slower gradient."""
    zeros = tf.zeros([abs(pads[0]), x.shape[1]], x.dtype)
    if pads[0] > 0:
        return tf.split(tf.concat([zeros, x], 0), [-1, zeros.shape[0]])[0]
    return tf.split(tf.concat([x, zeros], 0), [zeros.shape[0], -1])[1]
