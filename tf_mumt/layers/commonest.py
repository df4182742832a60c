"""The pieces that a search with a lexicon may write, though no source piece has them as candidates."""

from typing import NamedTuple

import tensorflow as tf

from tf_mumt.layers.lexicon_bias import TINY
from tf_mumt.layers.linear import linear
from tf_mumt.runs.lexicon_shape import commonest_count
from tf_mumt.text.pieces import RESERVED


class Commonest(NamedTuple):
    """The reserved ids, then the most frequent of a language's common pieces.

    PAD's output stands for the other common ones, candidates or not, as if their logits were Gaussian. A beam
    needs their share of the softmax, which is large where the network wants a word that it lacks.
    """

    pieces: tf.Tensor  # [outputs]
    places: tf.Tensor  # [1 + common pieces]: -1, then each one's place among these, or -1
    # [width, outputs + width]: their rows, with the others' mean for PAD's; then half the others' covariance
    kernel: tf.Tensor
    log_unigrams: tf.Tensor  # [outputs]
    # [outputs]: for PAD, the entropy of the others' unigrams. A Gaussian's tail would add more than they can.
    ceilings: tf.Tensor

    @classmethod
    def of(cls, common: tf.Tensor, rows: tf.Tensor, log_unigrams: tf.Tensor) -> "Commonest":
        """The arguments are of all the common pieces, the reserved ids first."""
        total, width = rows.shape
        count = min(commonest_count(width), total)
        falling = RESERVED + tf.math.top_k(log_unigrams[RESERVED:], total - RESERVED).indices
        order = tf.concat([tf.range(RESERVED), falling], 0)
        ranks = tf.math.invert_permutation(order)
        common, rows, log_unigrams = (tf.gather(each, order) for each in (common, rows, log_unigrams))

        unigrams = tf.exp(log_unigrams[count:, None])
        mass = tf.reduce_sum(unigrams) + TINY
        shares = unigrams / mass
        mean = tf.reduce_sum(shares * rows[count:], axis=0, keepdims=True)
        covariance = tf.matmul(shares * (rows[count:] - mean), rows[count:] - mean, transpose_a=True)
        return cls(
            common[:count],
            tf.concat([[-1], tf.where(ranks < count, ranks, -1)], 0),
            tf.transpose(tf.concat([mean, rows[1:count], covariance / 2], 0)),
            tf.concat([[tf.math.log(mass)], log_unigrams[1:count]], 0),
            tf.one_hot(0, count) * -tf.reduce_sum(shares * tf.math.log(shares + TINY)),
        )

    def logits(self, states: tf.Tensor) -> tf.Tensor:
        """With their log-unigrams: [rows, outputs]"""
        states, count = tf.cast(states, tf.float32), self.pieces.shape[0]
        own, turned = tf.split(linear(states, self.kernel), [count, states.shape[1]], axis=1)
        spread = tf.reduce_sum(states * turned, axis=1, keepdims=True)
        return own + self.log_unigrams + tf.minimum(spread, self.ceilings)
