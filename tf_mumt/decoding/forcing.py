"""A decoder that cannot end before it has copied given stretches of its source: terms, put there as their targets."""

from typing import NamedTuple

import tensorflow as tf

from tf_mumt.decoding.stepper import Nest, Stepper
from tf_mumt.onnx_ops import put_along, take_along
from tf_mumt.text.pieces import END

LATE_START = -2.0  # beside the score of ending, for a term that was passed over
LACKING = -100.0  # for ending without one, which only a search that reaches its limit does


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
        matched = is_written * pending * (given.opens + going)
        finished = tf.reduce_max(matched * given.closes * given.numbers, axis=2, keepdims=True)
        pending *= tf.cast(tf.not_equal(given.numbers, finished), tf.float32)
        going = _shifted(matched * (1 - given.closes))  # the pieces that would go on with a term

        # While a term is lacking, the score of ending goes to the pieces that lead to it.
        ending = scores[:, :, END : END + 1]
        is_going = tf.reduce_max(going, axis=2, keepdims=True)
        is_wanted = going + (1 - is_going) * pending * given.opens
        offered = ending + LATE_START * (1 - is_going)
        places = tf.tile(given.outputs, [1, tf.shape(tokens)[1], 1]) * tf.cast(is_wanted, given.outputs.dtype)
        scores = put_along(scores, places, tf.maximum(take_along(scores, places), offered))
        ending += LACKING * tf.reduce_max(pending, axis=2, keepdims=True)
        return put_along(scores, tf.zeros_like(places[:, :, :1]) + END, ending), (cache, pending, going)

    return Stepper(step, (stepper.context, given), (stepper.cache, pending, 0 * pending), stepper.pieces)


def _shifted(x: tf.Tensor) -> tf.Tensor:
    """What stands one source position earlier."""
    return tf.pad(x[:, :, :-1], [[0, 0], [0, 0], [1, 0]])
