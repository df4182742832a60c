"""A vocabulary shortlist, in ops. One product serves a whole batch, and a bias gives each sentence its own list."""

import tensorflow as tf

from tf_mumt.decoding.constants import BANNED
from tf_mumt.decoding.stepper import INDEX


def shortlisted_outputs(
    source: tf.Tensor, common: tf.Tensor, likely: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """The ids on any sentence's list, ascending, and a bias [batch, outputs] that bans those not on its own.

    `common` [count] and `likely` [source pieces, count] are the target language's.
    """
    size, batch = tf.shape(likely, INDEX)[0], tf.shape(source, INDEX)[0]
    own, common = tf.cast(tf.gather(likely, source), INDEX), tf.cast(common, INDEX)
    on_all = _counts(common, size)
    pieces = tf.squeeze(tf.where(on_all + _counts(own, size) > 0), 1)
    outputs = tf.size(pieces, INDEX)
    cells = tf.searchsorted(pieces, tf.reshape(own, [-1]), out_type=INDEX)
    cells = tf.reshape(cells, tf.shape(own)) + tf.reshape(tf.range(batch) * outputs, [-1, 1, 1])
    listed = tf.reshape(_counts(cells, batch * outputs), [batch, outputs]) + tf.gather(on_all, pieces)
    return tf.cast(pieces, tf.int32), tf.where(listed > 0, 0.0, BANNED)


def _counts(ids: tf.Tensor, size: tf.Tensor) -> tf.Tensor:
    return tf.math.unsorted_segment_sum(tf.ones_like(ids, tf.float32), ids, size)
