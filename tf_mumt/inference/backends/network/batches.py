"""Work on segments in batches of one language and similar length, so that memory has a bound."""

from collections.abc import Callable, Sequence

import tensorflow as tf

from tf_mumt.decoding.stepper import take_rows

BATCH_PIECES = 8_192  # of the sources, counted once for each hypothesis


def in_batches(
    work: Callable[[tf.Tensor, tf.Tensor], Sequence[tf.Tensor]],
    results: Sequence[tf.Tensor],
    wanted: tf.Tensor,
    languages: tf.Tensor,
    costs: tf.Tensor,
    batch_size: tf.Tensor | int,
) -> list[tf.Tensor]:
    """`results`, with `work(indices, language)` written over the entries that are `wanted`."""
    order = tf.cast(tf.squeeze(tf.where(wanted), 1), tf.int32)
    keys = tf.cast(costs, tf.int64) - tf.cast(languages, tf.int64) * 2**32
    order = tf.gather(order, tf.math.top_k(tf.gather(keys, order), tf.size(order)).indices)
    languages, costs = take_rows((languages, costs), order)  # by language, then longest first
    ends = tf.searchsorted(languages, languages, side="right")

    def one_batch(start: tf.Tensor, results: list[tf.Tensor]) -> tuple[tf.Tensor, list[tf.Tensor]]:
        language, cost, last = take_rows((languages, costs, ends), start)
        end = tf.minimum(start + tf.maximum(tf.minimum(BATCH_PIECES // cost, batch_size), 1), last)
        indices = order[start:end]
        return end, [
            tf.tensor_scatter_nd_update(result, tf.expand_dims(indices, 1), values)
            for result, values in zip(results, work(indices, language), strict=True)
        ]

    count = tf.size(order)
    start = (tf.constant(0), list(results))
    return tf.while_loop(lambda start, _: start < count, one_batch, start, parallel_iterations=1)[1]
