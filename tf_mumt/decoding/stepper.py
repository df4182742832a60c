"""All that a search needs to know of a model."""

from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf

Nest = Any
# Of every integer that a search holds for each row. Beside a GPU, TensorFlow computes int32 on the host,
# which would copy each step's choices there and back.
INDEX = tf.int64


class Stepper(NamedTuple):
    """A decoder that has read a batch of sources and is fed one piece at a time.

    `step(tokens [batch, width], position, context, cache)` gives `(logits [batch, width, outputs], cache)`.
    Width counts the hypotheses of one sentence. Tokens are vocabulary ids of type INDEX, END at position 0.
    """

    step: Callable[[tf.Tensor, tf.Tensor, Nest, Nest], tuple[tf.Tensor, Nest]]
    context: Nest  # [batch, ...], which no step changes
    cache: Nest  # [batch, width, ...], width 1 at the start
    pieces: tf.Tensor  # [outputs], the vocabulary id of each logit; ascending, all reserved ids first


def loop_shapes(state: Nest) -> Nest:
    """Shape invariants for a search, in which batch, width and length all change."""

    def loosen(tensor: tf.Tensor) -> tf.TensorShape:
        rank = tensor.shape.rank
        # A last dimension that starts at 0 is a length, and will grow.
        return tf.TensorShape([None] * rank if rank < 3 else [None] * (rank - 1) + [tensor.shape[-1] or None])

    return tf.nest.map_structure(loosen, state)


def filled(shape: Any, value: int) -> tf.Tensor:
    return tf.fill(shape, tf.constant(value, INDEX))


def take_rows(state: Nest, rows: tf.Tensor) -> Nest:
    return tf.nest.map_structure(lambda tensor: tf.gather(tensor, rows), state)


def log_of(probabilities: tf.Tensor) -> tf.Tensor:
    """Finite where a probability has underflowed. `softmax` and this are far quicker than `log_softmax`."""
    return tf.math.log(probabilities + 1e-37)
