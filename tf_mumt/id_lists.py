"""A list of ids for each sentence. It is filled up to whole blocks, so that it sums in one order in any batch."""

import tensorflow as tf

from tf_mumt.onnx_ops import put_along
from tf_mumt.text.pieces import PAD

BLOCK = 16


def distinct(ids: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Each row's distinct ids, falling, then PAD; and each id's place among them."""
    falling, order = tf.math.top_k(ids, tf.shape(ids)[1])
    is_last = tf.not_equal(falling, tf.pad(falling[:, 1:], [[0, 0], [0, 1]], constant_values=PAD))
    ranks = tf.cumsum(tf.cast(is_last, tf.int32), axis=1, exclusive=True)
    room = (tf.reduce_max(ranks) // BLOCK + 1) * BLOCK
    blank = tf.zeros([tf.shape(ids)[0], room], ids.dtype)
    return put_along(blank, ranks, falling), put_along(ranks, order, ranks)
