"""Decoding with one hypothesis a sentence: the E-step's search, and the frame for sampling."""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from tf_mumt.decoding.logit_processors import (
    LogitProcessors,
    RepetitionBlocker,
    ReservedPieceFilter,
    advance_processors,
    process_logits,
)
from tf_mumt.decoding.stepper import INDEX, Nest, Stepper, filled, log_of, loop_shapes, take_rows
from tf_mumt.text.pieces import END

# (logits [rows, outputs], each row's place in the batch, position) -> one output a row
Chooser = Callable[[tf.Tensor, tf.Tensor, tf.Tensor], tf.Tensor]


class _Unfinished(NamedTuple):
    rows: tf.Tensor
    last_positions: tf.Tensor
    tokens: tf.Tensor
    processors: LogitProcessors
    context: Nest
    cache: Nest


def likeliest(scores: tf.Tensor, rows: tf.Tensor, position: tf.Tensor) -> tf.Tensor:
    return tf.argmax(scores, axis=1)


def greedy(stepper: Stepper, limits: tf.Tensor, placeholders: tf.Tensor) -> tf.Tensor:
    """The likeliest piece at each step: ids [batch, length], each row ending in END then PAD."""
    (ids,) = _decode(stepper, limits, (ReservedPieceFilter.start(placeholders),), likeliest, scored=False)
    return ids


def scored_greedy(
    stepper: Stepper, limits: tf.Tensor, placeholders: tf.Tensor, choose: Chooser = likeliest
) -> tuple[tf.Tensor, tf.Tensor]:
    """As `greedy`, with repetitions blocked, and with each row's summed log-probability."""
    processors = (ReservedPieceFilter.start(placeholders), RepetitionBlocker.start(placeholders))
    ids, log_probabilities = _decode(stepper, limits, processors, choose, scored=True)
    return ids, tf.reduce_sum(log_probabilities, axis=1)


def _decode(
    stepper: Stepper, limits: tf.Tensor, processors: LogitProcessors, choose: Chooser, scored: bool
) -> list[tf.Tensor]:
    def step(position: tf.Tensor, live: _Unfinished, records: list[tf.Tensor]) -> Nest:
        logits, cache = stepper.step(tf.expand_dims(live.tokens, 1), position, live.context, live.cache)
        logits = tf.squeeze(logits, 1)
        probabilities = [tf.nn.softmax(logits)] if scored else []
        with tf.control_dependencies(
            probabilities
        ):  # as their last reader, the processors can write in place
            scores = process_logits(live.processors, logits)
        goes_on = tf.cast(position, INDEX) < live.last_positions
        choice = tf.where(goes_on, choose(scores, live.rows, position), END)
        tokens = tf.gather(pieces, choice)

        cells = tf.expand_dims(tf.cast(position * batch, INDEX) + live.rows, 1)
        values = [tokens, *(log_of(tf.gather(each, choice, batch_dims=1)) for each in probabilities)]
        records = [tf.tensor_scatter_nd_update(r, cells, v) for r, v in zip(records, values, strict=True)]

        live = live._replace(
            tokens=tokens, processors=advance_processors(live.processors, choice), cache=cache
        )
        going = tf.not_equal(choice, END)
        live = tf.cond(
            tf.reduce_all(going), lambda: live, lambda: take_rows(live, tf.squeeze(tf.where(going), 1))
        )
        return position + 1, live, records

    batch = tf.size(limits)
    longest = tf.maximum(tf.reduce_max(limits), 1)
    pieces, rows, last = (tf.cast(each, INDEX) for each in (stepper.pieces, tf.range(batch), limits - 1))
    live = _Unfinished(rows, last, filled([batch], END), processors, stepper.context, stepper.cache)
    records = [tf.zeros([longest * batch], dtype) for dtype in (INDEX, tf.float32)[: 1 + scored]]
    start = (tf.constant(0), live, records)
    length, _, records = tf.while_loop(
        lambda position, live, records: tf.size(live.rows) > 0,
        step,
        start,
        loop_shapes(start),
        parallel_iterations=1,
    )
    length = tf.maximum(length, 1)
    records[0] = tf.cast(records[0], tf.int32)
    return [tf.stop_gradient(tf.transpose(tf.reshape(r, [longest, batch])[:length])) for r in records]
