"""Decoding with one hypothesis a sentence: the E-step's search, and the frame for sampling."""

from collections.abc import Callable
from functools import partial

import numpy as np
import tensorflow as tf

from tf_mumt.decoding.logit_processors import (
    RepetitionBlocker,
    ReservedPieceFilter,
    advance_processors,
    process_logits,
)
from tf_mumt.decoding.search import Finished, SearchState, run_search
from tf_mumt.decoding.stepper import INDEX, Stepper, filled
from tf_mumt.onnx_ops import take_along
from tf_mumt.text.pieces import END, PAD

# (scores [batch, 1, outputs], each sentence's place in the batch, position) -> outputs [batch, 1]
Chooser = Callable[[tf.Tensor, tf.Tensor, tf.Tensor], tf.Tensor]


def likeliest(scores: tf.Tensor, rows: tf.Tensor, position: tf.Tensor) -> tf.Tensor:
    return tf.argmax(scores, axis=2)


def greedy(
    stepper: Stepper, limits: tf.Tensor, placeholders: tf.Tensor, choose: Chooser = likeliest
) -> tf.Tensor:
    """The chosen piece at each step: ids [batch, length], each row ending in END then PAD."""
    first = start_greedy(limits, placeholders, may_repeat=True)
    return run_search(stepper, first, partial(advance_greedy, choose=choose, scored=False), limits).ids[:, 0]


def scored_greedy(
    stepper: Stepper, limits: tf.Tensor, placeholders: tf.Tensor, choose: Chooser = likeliest
) -> Finished:
    """As `greedy`, with repetitions blocked."""
    return run_search(
        stepper, start_greedy(limits, placeholders), partial(advance_greedy, choose=choose), limits
    )


def start_greedy(limits: tf.Tensor, placeholders: tf.Tensor, may_repeat: bool = False) -> SearchState:
    batch = tf.size(limits)
    processors = (
        ReservedPieceFilter.start(placeholders),
        *([] if may_repeat else [RepetitionBlocker.start(batch)]),
    )
    finished = Finished(filled([batch, 1, 0], PAD), tf.zeros([batch, 1]))
    own = tf.cast(tf.expand_dims(limits, 1) - 1, INDEX), processors
    return SearchState(filled([batch, 1], END), (), tf.zeros([batch, 1], tf.bool), finished, own)


def advance_greedy(
    logits: tf.Tensor,
    position: tf.Tensor,
    rows: tf.Tensor,
    state: SearchState,
    choose: Chooser = likeliest,
    scored: bool = True,
) -> SearchState:
    (last_positions, processors), (ids, totals) = state.own, state.finished
    scores = process_logits(processors, tf.nn.log_softmax(logits) if scored else logits)
    tokens = tf.where(
        tf.cast(position, INDEX) >= last_positions, np.int64(END), choose(scores, rows, position)
    )
    tokens = _unless_done(state, tokens, np.int64(PAD))
    choice = tf.expand_dims(tokens, 2)
    if scored:
        totals = _unless_done(state, totals + tf.squeeze(take_along(scores, choice), 2), totals)
    own = last_positions, advance_processors(processors, choice)
    return SearchState(tokens, (), tokens <= END, Finished(tf.concat([ids, choice], 2), totals), own)


def _unless_done(state: SearchState, value: tf.Tensor, otherwise: tf.Tensor) -> tf.Tensor:
    """A loop that stops as soon as its one sentence is done gives None for `done`."""
    return value if state.done is None else tf.where(state.done, otherwise, value)
