"""A text and a given translation of it, as the model reads such a pair in training."""

import tensorflow as tf

from tf_mumt.export.saved_model.text_ops.segments import fence_spans
from tf_mumt.export.saved_model.text_ops.strings import join, rewrite, split
from tf_mumt.text.pieces import NUMBER_MARKS, PLACEHOLDERS
from tf_mumt.text.rewriting import FENCE
from tf_mumt.text.spans import PLACEHOLDER


def protect_pairs(sources: tf.Tensor, targets: tf.Tensor, mark_numbers: bool) -> list[tf.Tensor]:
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
    if mark_numbers:
        spaced = tf.strings.regex_full_match(tf.concat([parts.texts, [""]], 0)[1:], " .*")
        for number, mark in NUMBER_MARKS.items():
            marks = tf.where(spaced & tf.equal(parts.texts, number), marks + mark, marks)
    texts = tf.where(shared & (numbers < len(PLACEHOLDERS)), marks, rewrite(parts.texts, (PLACEHOLDER, "")))
    return tf.unstack(tf.reshape(join(texts, parts.rows, 2 * count), [2, count]), 2)


def _count_earlier(keys: tf.Tensor) -> tf.Tensor:
    """How many equal keys come before each."""
    ordered, order = tf.math.top_k(-keys, tf.size(keys))  # stable
    earlier = tf.range(tf.size(keys)) - tf.searchsorted(-ordered, -ordered)
    return tf.gather(earlier, tf.math.invert_permutation(order))
