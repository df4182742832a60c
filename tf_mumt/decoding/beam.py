"""Beam search, ranked by the mean log-probability of a piece."""

from functools import partial
from typing import NamedTuple

import tensorflow as tf

from tf_mumt.decoding.constants import BANNED
from tf_mumt.decoding.logit_processors import (
    LogitProcessors,
    RepetitionBlocker,
    ReservedPieceFilter,
    advance_processors,
    process_logits,
)
from tf_mumt.decoding.search import Finished, SearchState, extended, run_search
from tf_mumt.decoding.stepper import INDEX, Stepper, filled, take_hypotheses
from tf_mumt.text.pieces import END, PAD


class _Beam(NamedTuple):
    last_positions: tf.Tensor  # [batch, 1]
    means: tf.Tensor  # [batch, width], of the finished hypotheses; the other fields are of the growing ones
    totals: tf.Tensor  # [batch, width], summed log-probabilities, best first
    ids: tf.Tensor  # [batch, width, position]
    processors: LogitProcessors


def beam_search(
    stepper: Stepper, limits: tf.Tensor, placeholders: tf.Tensor, width: tf.Tensor, normalised: bool = True
) -> Finished:
    advance = partial(advance_beam, normalised=normalised)
    return run_search(stepper, start_beam(limits, placeholders, width), advance, limits)


def start_beam(limits: tf.Tensor, placeholders: tf.Tensor, width: tf.Tensor) -> SearchState:
    batch = tf.size(limits)
    processors = ReservedPieceFilter.start(placeholders, may_end=False), RepetitionBlocker.start(batch)
    finished = Finished(filled([batch, width, 0], PAD), tf.fill([batch, width], BANNED))
    last_positions = tf.cast(tf.expand_dims(limits, 1) - 1, INDEX)
    beam = _Beam(
        last_positions, finished.totals, tf.zeros([batch, 1]), filled([batch, 1, 0], PAD), processors
    )
    return SearchState(
        filled([batch, 1], END), filled([batch, 1], 0), tf.zeros([batch, 1], tf.bool), finished, beam
    )


def advance_beam(
    logits: tf.Tensor, position: tf.Tensor, rows: tf.Tensor, state: SearchState, normalised: bool = True
) -> SearchState:
    """A sentence is done when a beam's width of finished hypotheses have better means than any still growing.

    A guided decoder's logits are scores already, and are not `normalised`.
    """
    beam, scores = state.own, tf.nn.log_softmax(logits) if normalised else logits
    width, length = tf.shape(beam.means)[1], tf.cast(position + 1, tf.float32) if normalised else 1.0
    ended = scores[:, :, END] + beam.totals
    with tf.control_dependencies([ended]):  # as their last reader, the processors can write in place
        scores = process_logits(beam.processors, scores)
    count, _, outputs = tf.unstack(tf.shape(scores, INDEX))
    extensions = tf.reshape(scores + tf.expand_dims(beam.totals, 2), [count, -1])
    totals, best = _highest(extensions, tf.minimum(width, tf.shape(extensions)[1]))
    parents, tokens = best // outputs, best % outputs

    # Ending competes with going on for the beam's places, but takes none of them.
    at_limit = tf.cast(position, INDEX) >= beam.last_positions
    cutoff = _highest(tf.concat([totals, ended], 1), width)[0][:, -1:]
    ends = ((ended >= cutoff) | at_limit) & (ended > BANNED) & ~state.done
    means, best = _highest(tf.concat([beam.means, tf.where(ends, ended / length, BANNED)], 1), width)
    pool = Finished(
        tf.concat([extended(state.finished.ids, 1, PAD), extended(beam.ids, 1, END)], 1),
        tf.concat([state.finished.totals, tf.where(ends, ended, BANNED)], 1),
    )
    done = state.done | at_limit | (totals[:, :1] / length <= means[:, -1:])

    choice = tf.expand_dims(tokens, 2)
    ids, processors = take_hypotheses((beam.ids, beam.processors), parents)
    ids, processors = tf.concat([ids, choice], 2), advance_processors(processors, choice)
    beam = _Beam(beam.last_positions, means, totals, ids, processors)
    return SearchState(tokens, parents, done, take_hypotheses(pool, best), beam)


def _highest(values: tf.Tensor, count: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    values, indices = tf.math.top_k(values, count)
    return values, tf.cast(indices, INDEX)
