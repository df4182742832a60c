"""Work on segments in batches of one language and similar length, so that memory has a bound."""

from collections.abc import Callable, Sequence

import tensorflow as tf

from tf_mumt.decoding.stepper import take_rows
from tf_mumt.translation.backends.network.tokenizer import Stretches, Tokenizer

BATCH_PIECES = 8_192  # of the sources, counted once for each hypothesis


def in_batches(
    work: Callable[[tf.Tensor, tf.Tensor], Sequence[tf.Tensor]],
    results: Sequence[tf.Tensor],
    wanted: tf.Tensor,
    languages: tf.Tensor,
    costs: tf.Tensor,
    batch_size: tf.Tensor | int,
    budget: int = BATCH_PIECES,
) -> list[tf.Tensor]:
    """`results`, with `work(indices, language)` written over the entries that are `wanted`.

    A batch's rows times its greatest cost stay within `budget`, unless it has only one row.
    """
    order = tf.cast(tf.squeeze(tf.where(wanted), 1), tf.int32)
    keys = tf.cast(costs, tf.int64) - tf.cast(languages, tf.int64) * 2**32
    order = tf.gather(order, tf.math.top_k(tf.gather(keys, order), tf.size(order)).indices)
    languages, costs = take_rows((languages, costs), order)  # by language, then longest first
    ends = tf.searchsorted(languages, languages, side="right")

    def one_batch(start: tf.Tensor, results: list[tf.Tensor]) -> tuple[tf.Tensor, list[tf.Tensor]]:
        language, cost, last = take_rows((languages, costs, ends), start)
        end = tf.minimum(start + tf.maximum(tf.minimum(budget // cost, batch_size), 1), last)
        indices = order[start:end]
        return end, [
            tf.tensor_scatter_nd_update(result, tf.expand_dims(indices, 1), values)
            for result, values in zip(results, work(indices, language), strict=True)
        ]

    count = tf.size(order)
    start = (tf.constant(0), list(results))
    return tf.while_loop(lambda start, _: start < count, one_batch, start, parallel_iterations=1)[1]


def cut_into_shares(
    texts: list[tf.Tensor], tokenizer: Tokenizer, room: int
) -> tuple[list[Stretches], tf.Tensor]:
    """Both sides, and each share's pair. A pair longer than `room` is cut into equal shares of each side."""
    count = tf.size(texts[0])
    encoded = [tokenizer.encode(side) for side in texts]
    lengths = [tf.math.unsorted_segment_sum(tf.ones_like(rows), rows, count) for _, rows in encoded]
    shares = (tf.maximum(*lengths) + room - 1) // room
    ends = tf.cumsum(shares)
    share = tf.range(tf.reduce_sum(shares))
    pair = tf.searchsorted(ends, share, side="right")
    place, of = share - tf.gather(ends - shares, pair), tf.gather(shares, pair)

    def side(ids: tf.Tensor, lengths: tf.Tensor) -> Stretches:
        whole = tf.gather(lengths, pair)
        start, end = place * whole // of, (place + 1) * whole // of
        return Stretches(ids, tf.gather(tf.cumsum(lengths, exclusive=True), pair) + start, end - start)

    return [side(ids, length) for (ids, _), length in zip(encoded, lengths, strict=True)], pair
