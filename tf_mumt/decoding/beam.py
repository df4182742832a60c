"""Beam search, ranked by the mean log-probability of a piece."""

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
from tf_mumt.decoding.stepper import INDEX, Nest, Stepper, filled, log_of, loop_shapes, take_rows
from tf_mumt.text.pieces import END, PAD

CHUNK = 64  # outputs; no fewer than the widest beam


class Finished(NamedTuple):
    """Each sentence's best hypotheses, best first."""

    ids: tf.Tensor  # [batch, width, length], each ending in END then PAD
    scores: tf.Tensor  # [batch, width]; BANNED where fewer than `width` were found


class _Growing(NamedTuple):
    ids: tf.Tensor  # [batch, width, position]
    processors: LogitProcessors
    cache: Nest


class _Unfinished(NamedTuple):
    rows: tf.Tensor
    last_positions: tf.Tensor
    context: Nest
    tokens: tf.Tensor  # [batch, width]
    totals: tf.Tensor  # [batch, width], summed log-probabilities, best first
    growing: _Growing
    finished: Finished


def beam_search(stepper: Stepper, limits: tf.Tensor, placeholders: tf.Tensor, width: tf.Tensor) -> Finished:
    """A sentence is done when `width` finished hypotheses have better means than any still growing."""

    def step(position: tf.Tensor, live: _Unfinished, results: Finished) -> Nest:
        logits, cache = stepper.step(live.tokens, position, live.context, live.growing.cache)
        probabilities = tf.nn.softmax(logits)
        ended = log_of(probabilities[:, :, END]) + live.totals
        with tf.control_dependencies([ended]):  # as its last reader, the processors can write in place
            probabilities = process_logits(live.growing.processors, probabilities)
        totals, parents, choice = _best_extensions(probabilities, live.totals, width)

        # Ending competes with going on for the beam's places, but takes none of them.
        at_limit = tf.cast(position, INDEX) >= live.last_positions
        cutoff = tf.math.top_k(tf.concat([totals, ended], 1), width).values[:, -1:]
        ends = ((ended >= cutoff) | tf.expand_dims(at_limit, 1)) & (ended > BANNED)
        length = tf.cast(position + 1, tf.float32)
        finished = _pool(live.finished, live.growing.ids, tf.where(ends, ended / length, BANNED), width)

        tokens = tf.gather(pieces, choice)
        ids, processors, cache = _take_hypotheses(live.growing._replace(cache=cache), parents)
        growing = _Growing(
            tf.concat([ids, tf.expand_dims(tokens, 2)], 2), advance_processors(processors, choice), cache
        )
        live = live._replace(tokens=tokens, totals=totals, growing=growing, finished=finished)

        def retire() -> Nest:
            padded = _extended(finished.ids, longest - position - 1, PAD)
            rows = tf.expand_dims(live.rows, 1)
            return take_rows(live, tf.squeeze(tf.where(~done), 1)), Finished(
                tf.tensor_scatter_nd_update(results.ids, rows, padded),
                tf.tensor_scatter_nd_update(results.scores, rows, finished.scores),
            )

        done = at_limit | (totals[:, 0] / length <= finished.scores[:, -1])
        return position + 1, *tf.cond(tf.reduce_any(done), retire, lambda: (live, results))

    def unfilled(length: tf.Tensor | int) -> Finished:
        return Finished(filled([batch, width, length], PAD), tf.fill([batch, width], BANNED))

    batch, pieces = tf.size(limits), tf.cast(stepper.pieces, INDEX)
    longest = tf.maximum(tf.reduce_max(limits), 1)
    placeholders = tf.expand_dims(placeholders, 1)
    processors = (
        ReservedPieceFilter.start(placeholders, may_end=False),
        RepetitionBlocker.start(placeholders),
    )
    live = _Unfinished(
        rows=tf.cast(tf.range(batch), INDEX),
        last_positions=tf.cast(limits - 1, INDEX),
        context=stepper.context,
        tokens=filled([batch, 1], END),
        totals=tf.zeros([batch, 1]),
        growing=_Growing(tf.zeros([batch, 1, 0], INDEX), processors, stepper.cache),
        finished=unfilled(0),
    )
    start = (tf.constant(0), live, unfilled(longest))
    length, _, results = tf.while_loop(
        lambda position, live, results: tf.size(live.rows) > 0,
        step,
        start,
        loop_shapes(start),
        parallel_iterations=1,
    )
    return Finished(tf.cast(results.ids[:, :, :length], tf.int32), results.scores)


def _best_extensions(
    probabilities: tf.Tensor, totals: tf.Tensor, width: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """The highest new totals, and the hypothesis and the output of each. Banned probabilities are negative."""

    def highest(probabilities: tf.Tensor, totals: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        summed = tf.where(probabilities < 0, BANNED, log_of(probabilities) + tf.expand_dims(totals, 2))
        summed = tf.reshape(summed, [count, -1])
        values, indices = tf.math.top_k(summed, tf.minimum(width, tf.shape(summed)[1]))
        return values, tf.cast(indices, INDEX)

    # top_k and logarithms are slow and a maximum is quick, so first find the chunks that can hold a winner.
    count, hypotheses, outputs = tf.unstack(tf.shape(probabilities))
    filling = tf.fill([count, hypotheses, -outputs % CHUNK], BANNED)
    chunks = tf.reshape(tf.concat([probabilities, filling], 2), [count, -1, CHUNK])
    each = (outputs + CHUNK - 1) // CHUNK
    _, kept = highest(tf.reshape(tf.reduce_max(chunks, axis=2), [count, hypotheses, each]), totals)
    each, outputs = tf.cast(each, INDEX), tf.cast(outputs, INDEX)
    totals, best = highest(_take_hypotheses(chunks, kept), _take_hypotheses(totals, kept // each))
    chunk = _take_hypotheses(kept, best // CHUNK)
    return totals, chunk // each, tf.minimum(chunk % each * CHUNK + best % CHUNK, outputs - 1)


def _pool(finished: Finished, growing: tf.Tensor, scores: tf.Tensor, width: tf.Tensor) -> Finished:
    ids = tf.concat([_extended(finished.ids, 1, PAD), _extended(growing, 1, END)], 1)
    scores, best = tf.math.top_k(tf.concat([finished.scores, scores], 1), width)
    return Finished(_take_hypotheses(ids, best), scores)


def _extended(ids: tf.Tensor, count: tf.Tensor | int, piece: int) -> tf.Tensor:
    """`tf.pad` has no GPU kernel for INDEX."""
    batch, width, _ = tf.unstack(tf.shape(ids))
    return tf.concat([ids, filled([batch, width, count], piece)], 2)


def _take_hypotheses(state: Nest, indices: tf.Tensor) -> Nest:
    return tf.nest.map_structure(lambda tensor: tf.gather(tensor, indices, axis=1, batch_dims=1), state)
