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
    Width counts the hypotheses of one sentence. A token is the output that was chosen, END at position 0.
    Logits are log-probabilities but for a constant. A search knows nothing of what the two nests hold.
    """

    step: Callable[[tf.Tensor, tf.Tensor, Nest, Nest], tuple[tf.Tensor, Nest]]
    context: Nest  # [batch, ...], which no step changes
    cache: Nest  # [batch, width, ...], width 1 at the start
    pieces: tf.Tensor  # [outputs] or [batch, outputs]: the vocabulary id of each; all reserved ids first


def filled(shape: Any, value: int) -> tf.Tensor:
    return tf.fill(shape, tf.constant(value, INDEX))


def take_rows(state: Nest, rows: tf.Tensor) -> Nest:
    return tf.nest.map_structure(lambda tensor: tf.gather(tensor, rows), state)


def take_hypotheses(state: Nest, indices: tf.Tensor) -> Nest:
    return tf.nest.map_structure(lambda tensor: tf.gather(tensor, indices, axis=1, batch_dims=1), state)
