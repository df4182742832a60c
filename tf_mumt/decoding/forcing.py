"""A decoder that cannot end before it has copied given stretches of its source: terms, put there as their targets."""

from typing import NamedTuple

import tensorflow as tf

from tf_mumt.decoding.stepper import Nest, Stepper
from tf_mumt.onnx_ops import put_along, take_along
from tf_mumt.text.pieces import END

# After a term's first piece, which may be a common word, going on has at least this score. After more, it is forced.
GOING_ON = -0.7
LATE_START = -2.0  # beside the score of ending, for a term that was passed over
LACKING = -100.0  # for leaving one or ending without, which only a search that reaches its limit does


class _Terms(NamedTuple):
    """Each is [batch, 1, source length]."""

    outputs: tf.Tensor
    numbers: tf.Tensor  # float32; 0 outside the terms
    opens: tf.Tensor  # 1 or 0
    closes: tf.Tensor


def forced(stepper: Stepper, terms: tf.Tensor, outputs: tf.Tensor) -> Stepper:
    """`terms` [batch, source length] numbers the stretches, and `outputs` are the stepper's for the source.

    The stepper's logits must be scores already.
    """
    numbers = tf.expand_dims(tf.cast(terms, tf.float32), 1)
    pending = tf.minimum(numbers, 1)
    after = tf.pad(numbers[:, :, 1:], [[0, 0], [0, 0], [0, 1]])
    ends = (pending * tf.cast(tf.not_equal(numbers, each), tf.float32) for each in (_shifted(numbers), after))
    given = _Terms(tf.expand_dims(outputs, 1), numbers, *ends)

    def step(tokens: tf.Tensor, position: tf.Tensor, context: Nest, cache: Nest) -> tuple[tf.Tensor, Nest]:
        (inner, given), (cache, pending, going) = context, cache
        scores, cache = stepper.step(tokens, position, inner, cache)
        is_written = tf.cast(tf.equal(given.outputs, tf.expand_dims(tokens, 2)), tf.float32)
        # For how many of a lacking term's pieces the hypothesis has just followed it.
        matched = is_written * pending * (given.opens + going + tf.minimum(going, 1))
        finished = tf.reduce_max(tf.minimum(matched, 1) * given.closes * given.numbers, axis=2, keepdims=True)
        pending *= tf.cast(tf.not_equal(given.numbers, finished), tf.float32)
        going = _shifted(matched * (1 - given.closes)) * pending
        longest = tf.reduce_max(going, axis=2, keepdims=True)
        is_going, is_forced = tf.minimum(longest, 1), tf.cast(longest > 1, tf.float32)

        # While a term is lacking, the score of ending goes to the pieces that lead to it.
        ending = scores[:, :, END : END + 1]
        offered = tf.where(longest > 0, tf.maximum(ending, GOING_ON), ending + LATE_START)
        is_wanted = (
            is_going * tf.cast(tf.equal(going, longest), tf.float32) + (1 - is_going) * pending * given.opens
        )
        places = tf.tile(given.outputs, [1, tf.shape(tokens)[1], 1]) * tf.cast(is_wanted, given.outputs.dtype)
        scores = put_along(
            scores + LACKING * is_forced, places, tf.maximum(take_along(scores, places), offered)
        )
        ending += LACKING * tf.reduce_max(pending, axis=2, keepdims=True)
        return put_along(scores, tf.zeros_like(places[:, :, :1]) + END, ending), (cache, pending, going)

    return Stepper(step, (stepper.context, given), (stepper.cache, pending, 0 * pending), stepper.pieces)


def _shifted(x: tf.Tensor) -> tf.Tensor:
    """What stands one source position earlier."""
    return tf.pad(x[:, :, :-1], [[0, 0], [0, 0], [1, 0]])
