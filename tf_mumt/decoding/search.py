"""The loop that every search shares. A search is a first state, and a function from logits to the next one."""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from tf_mumt.decoding.constants import IDLE_SHARE
from tf_mumt.decoding.stepper import INDEX, Nest, Stepper, filled, take_hypotheses, take_rows
from tf_mumt.text.pieces import PAD


class Finished(NamedTuple):
    """Each sentence's best hypotheses, best first."""

    ids: tf.Tensor  # [batch, count, length], each ending in END then PAD
    totals: tf.Tensor  # [batch, count], summed log-probabilities; BANNED where too few were found


class SearchState(NamedTuple):
    tokens: tf.Tensor  # [batch, width], the outputs that the decoder is fed next
    parents: Nest  # [batch, width], the hypothesis that each continues; () where a sentence has only one
    done: tf.Tensor  # bool [batch, 1]; further steps only pad what such a sentence has finished
    finished: Finished  # in outputs, not vocabulary ids
    own: Nest  # [batch, ...], which only the search itself reads


# (logits, position, each sentence's place in the batch, state) -> the next state
Advance = Callable[[tf.Tensor, tf.Tensor, tf.Tensor, SearchState], SearchState]


class Unfinished(NamedTuple):
    rows: tf.Tensor  # each sentence's place in the batch
    search: SearchState
    context: Nest
    cache: Nest


class Loop(NamedTuple):
    position: tf.Tensor
    live: Unfinished
    results: Finished  # of all sentences, with room for the longest


def run_search(stepper: Stepper, first: SearchState, advance: Advance, limits: tf.Tensor) -> Finished:
    def turn(loop: Loop) -> tuple[Loop]:
        loop.live.search.tokens.set_shape([None, None if tf.is_tensor(first.parents) else 1])
        loop = _with_done_as(take_step(stepper, advance, _with_done_as(loop, tf.bool)), INDEX)
        return (tf.cond(has_idlers(loop), lambda: retire(loop), lambda: loop),)

    start = (_with_done_as(start_loop(stepper, first, limits), INDEX),)
    ((length, _, results),) = tf.while_loop(
        lambda loop: tf.size(loop.live.rows) > 0,
        turn,
        start,
        tf.nest.map_structure(_loop_shape, start),
        parallel_iterations=1,
    )
    ids = tf.gather(stepper.pieces, results.ids[:, :, :length], batch_dims=stepper.pieces.shape.rank - 1)
    return Finished(tf.cast(ids, tf.int32), results.totals)


def start_loop(stepper: Stepper, first: SearchState, limits: tf.Tensor) -> Loop:
    live = Unfinished(tf.cast(tf.range(tf.size(limits)), INDEX), first, stepper.context, stepper.cache)
    blank = extended(first.finished.ids, tf.maximum(tf.reduce_max(limits), 1), PAD)
    return Loop(tf.constant(0), live, first.finished._replace(ids=blank))


def take_step(stepper: Stepper, advance: Advance, loop: Loop) -> Loop:
    position, live, results = loop
    logits, cache = stepper.step(live.search.tokens, position, live.context, live.cache)
    search = advance(logits, position, live.rows, live.search)
    if tf.is_tensor(search.parents):
        cache = take_hypotheses(cache, search.parents)
    return Loop(position + 1, live._replace(search=search, cache=cache), results)


def has_idlers(loop: Loop) -> tf.Tensor:
    return tf.reduce_mean(tf.cast(loop.live.search.done, tf.float32)) > IDLE_SHARE


def retire(loop: Loop) -> Loop:
    """Writes the results so far, and drops the sentences that are done."""
    position, live, results = loop
    ids, totals = live.search.finished
    padded, rows = extended(ids, tf.shape(results.ids)[2] - position, PAD), tf.expand_dims(live.rows, 1)
    written = (
        tf.tensor_scatter_nd_update(a, rows, b) for a, b in zip(results, (padded, totals), strict=True)
    )
    left = tf.where(~tf.cast(live.search.done, tf.bool))[:, 0]
    return Loop(position, take_rows(live, left), Finished(*written))


def extended(ids: tf.Tensor, count: tf.Tensor | int, piece: int) -> tf.Tensor:
    """`tf.pad` has no GPU kernel for INDEX."""
    batch, width, _ = tf.unstack(tf.shape(ids))
    return tf.concat([ids, filled([batch, width, count], piece)], 2)


def _with_done_as(loop: Loop, dtype: tf.DType) -> Loop:
    """Beside a GPU, a loop would keep booleans on the host."""
    search = loop.live.search
    return loop._replace(live=loop.live._replace(search=search._replace(done=tf.cast(search.done, dtype))))


def _loop_shape(tensor: tf.Tensor) -> tf.TensorShape:
    """What stays of a shape in a search, where batch, width and length all change."""
    rank = tensor.shape.rank
    # A last dimension that starts at 0 is a length, and will grow.
    return tf.TensorShape([None] * rank if rank < 3 else [None] * (rank - 1) + [tensor.shape[-1] or None])
