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


class _Unfinished(NamedTuple):
    rows: tf.Tensor
    search: SearchState
    context: Nest
    cache: Nest


def run_search(stepper: Stepper, first: SearchState, advance: Advance, limits: tf.Tensor) -> Finished:
    is_single = not tf.is_tensor(first.parents)

    def step(position: tf.Tensor, live: _Unfinished, results: Finished) -> Nest:
        live.search.tokens.set_shape([None, 1 if is_single else None])
        logits, cache = stepper.step(live.search.tokens, position, live.context, live.cache)
        search = advance(logits, position, live.rows, _with_done_as(live.search, tf.bool))
        live = live._replace(
            search=_with_done_as(search, INDEX),
            cache=cache if is_single else take_hypotheses(cache, search.parents),
        )

        def retire() -> Nest:
            padded = search.finished._replace(ids=extended(search.finished.ids, longest - position - 1, PAD))
            rows = tf.expand_dims(live.rows, 1)
            written = (tf.tensor_scatter_nd_update(a, rows, b) for a, b in zip(results, padded, strict=True))
            return take_rows(live, tf.where(~search.done)[:, 0]), Finished(*written)

        idle = tf.reduce_mean(tf.cast(search.done, tf.float32))
        return position + 1, *tf.cond(idle > IDLE_SHARE, retire, lambda: (live, results))

    longest = tf.maximum(tf.reduce_max(limits), 1)
    live = _Unfinished(
        tf.cast(tf.range(tf.size(limits)), INDEX), _with_done_as(first, INDEX), stepper.context, stepper.cache
    )
    start = (tf.constant(0), live, first.finished._replace(ids=extended(first.finished.ids, longest, PAD)))
    length, _, results = tf.while_loop(
        lambda position, live, results: tf.size(live.rows) > 0,
        step,
        start,
        tf.nest.map_structure(_loop_shape, start),
        parallel_iterations=1,
    )
    ids = tf.gather(stepper.pieces, results.ids[:, :, :length], batch_dims=stepper.pieces.shape.rank - 1)
    return Finished(tf.cast(ids, tf.int32), results.totals)


def extended(ids: tf.Tensor, count: tf.Tensor | int, piece: int) -> tf.Tensor:
    """`tf.pad` has no GPU kernel for INDEX."""
    batch, width, _ = tf.unstack(tf.shape(ids))
    return tf.concat([ids, filled([batch, width, count], piece)], 2)


def _with_done_as(state: SearchState, dtype: tf.DType) -> SearchState:
    """Beside a GPU, a loop would keep booleans on the host."""
    return state._replace(done=tf.cast(state.done, dtype))


def _loop_shape(tensor: tf.Tensor) -> tf.TensorShape:
    """What stays of a shape in a search, where batch, width and length all change."""
    rank = tensor.shape.rank
    # A last dimension that starts at 0 is a length, and will grow.
    return tf.TensorShape([None] * rank if rank < 3 else [None] * (rank - 1) + [tensor.shape[-1] or None])
