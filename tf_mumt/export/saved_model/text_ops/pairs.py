"""A text and a given translation of it, as the model reads such a pair in training."""

from typing import NamedTuple

import tensorflow as tf

from tf_mumt.export.saved_model.text_ops.segments import fence_spans
from tf_mumt.export.saved_model.text_ops.strings import FENCE, join, rewrite, split
from tf_mumt.inference.backends.network.tokenizer import Tokenizer
from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.text.spans import PLACEHOLDER


class Side(NamedTuple):
    ids: tf.Tensor  # [pieces], end to end
    starts: tf.Tensor  # [shares]
    lengths: tf.Tensor  # [shares]


def protect_pairs(sources: tf.Tensor, targets: tf.Tensor) -> list[tf.Tensor]:
    """`text.spans.protect_row` as ops: the nth copy of a span pairs with its nth copy on the other side."""
    count = tf.size(sources)
    parts = split(fence_spans(tf.concat([sources, targets], 0)), FENCE)
    pair, side = parts.rows % tf.maximum(count, 1), parts.rows // tf.maximum(count, 1)
    is_span = tf.equal(parts.places % 2, 1)
    name = tf.strings.join([tf.strings.as_string(pair), tf.where(is_span, parts.texts, "")], FENCE)
    copy = _count_earlier(tf.unique(tf.strings.join([tf.strings.as_string(side), name], FENCE)).idx)
    _, couple, members = tf.unique_with_counts(tf.strings.join([name, tf.strings.as_string(copy)], FENCE))

    shared = is_span & tf.equal(tf.gather(members, couple), 2)
    leads = shared & tf.equal(side, 0)
    numbers = tf.where(leads, _count_earlier(tf.where(leads, pair, -1)), 0)
    numbers = tf.gather(tf.math.unsorted_segment_sum(numbers, couple, tf.size(members)), couple)
    marks = tf.gather(PLACEHOLDERS, numbers % len(PLACEHOLDERS))
    texts = tf.where(shared & (numbers < len(PLACEHOLDERS)), marks, rewrite(parts.texts, (PLACEHOLDER, "")))
    return tf.unstack(tf.reshape(join(texts, parts.rows, 2 * count), [2, count]), 2)


def cut_into_shares(texts: list[tf.Tensor], tokenizer: Tokenizer, room: int) -> tuple[list[Side], tf.Tensor]:
    """Both sides, and each share's pair. A pair longer than `room` is cut into equal shares of each side."""
    count = tf.size(texts[0])
    encoded = [tokenizer.encode(side) for side in texts]
    lengths = [tf.math.unsorted_segment_sum(tf.ones_like(rows), rows, count) for _, rows in encoded]
    shares = (tf.maximum(*lengths) + room - 1) // room
    ends = tf.cumsum(shares)
    share = tf.range(tf.reduce_sum(shares))
    pair = tf.searchsorted(ends, share, side="right")
    place, of = share - tf.gather(ends - shares, pair), tf.gather(shares, pair)

    def side(ids: tf.Tensor, lengths: tf.Tensor) -> Side:
        whole = tf.gather(lengths, pair)
        start, end = place * whole // of, (place + 1) * whole // of
        return Side(ids, tf.gather(tf.cumsum(lengths, exclusive=True), pair) + start, end - start)

    return [side(ids, length) for (ids, _), length in zip(encoded, lengths, strict=True)], pair


def _count_earlier(keys: tf.Tensor) -> tf.Tensor:
    """How many equal keys come before each."""
    ordered, order = tf.math.top_k(-keys, tf.size(keys))  # stable
    earlier = tf.range(tf.size(keys)) - tf.searchsorted(-ordered, -ordered)
    return tf.gather(earlier, tf.math.invert_permutation(order))
