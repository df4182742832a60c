"""`text.restoring`, as ops."""

import tensorflow as tf

from tf_mumt.export.saved_model.text_ops.segments import Segments
from tf_mumt.export.saved_model.text_ops.strings import join, previous, rewrite, split
from tf_mumt.text.pieces import NUMBER_MARK, PLACEHOLDERS
from tf_mumt.text.restoring import ADDRESS, RESTORING_RULES
from tf_mumt.text.rewriting import APART, FENCE
from tf_mumt.text.spans import PLACEHOLDER


def restore(translations: tf.Tensor, segments: Segments) -> tf.Tensor:
    """`translations` and the result are [segments, n]."""
    count, n = tf.size(translations), tf.maximum(tf.shape(translations)[1], 1)
    spans = tf.concat([[""], rewrite(segments.spans.texts, (f"^(?:{ADDRESS})$", rf"{APART}\0{APART}"))], 0)
    glued = tf.concat([[False], segments.spans.glued], 0)
    # [translations, placeholders]: each one's place in `spans`, or 0.
    slots, segment = tf.range(len(PLACEHOLDERS)), tf.expand_dims(tf.range(count) // n, 1)
    has_span = slots < tf.gather(segments.span_counts, segment)
    places = tf.where(has_span, tf.gather(segments.first_spans, segment) + slots + 1, 0)

    fenced = rewrite(tf.reshape(translations, [-1]), (NUMBER_MARK, ""), (PLACEHOLDER, rf"{FENCE}\0{FENCE}"))
    parts = split(fenced, FENCE)
    marks = tf.equal(parts.places % 2, 1)
    matches = tf.cast(tf.equal(tf.expand_dims(parts.texts, 1), PLACEHOLDERS), tf.int32)
    slot = tf.reduce_sum(matches * slots, axis=1)
    span = tf.gather_nd(places, tf.stack([parts.rows, slot], 1))
    touches = previous(tf.equal(parts.texts, ""), False) & (parts.places > 1)
    as_in_source = tf.equal(previous(previous(slot, 0), 0), slot - 1) & tf.gather(glued, span)
    gaps = tf.where(touches & ~as_in_source & (span > 0), " ", "")
    filled = join(tf.where(marks, gaps + tf.gather(spans, span), parts.texts), parts.rows, count)

    used = tf.math.unsorted_segment_sum(matches, parts.rows, count) > 0
    dropped = tf.strings.reduce_join(tf.where(has_span & ~used, " " + tf.gather(spans, places), ""), axis=1)
    return tf.reshape(tf.strings.strip(rewrite(filled + dropped, *RESTORING_RULES)), tf.shape(translations))
