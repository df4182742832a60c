"""String steps that the whole graph shares. Uneven rows are kept flat: ragged ops are slow to trace."""

from typing import NamedTuple

import tensorflow as tf
import tensorflow_text

from tf_mumt.text.normalizing import NORMALIZING_RULES
from tf_mumt.text.rewriting import Rule


class Parts(NamedTuple):
    texts: tf.Tensor
    rows: tf.Tensor  # the string that each came from
    places: tf.Tensor  # 0, 1, ... within that string


def rewrite(texts: tf.Tensor, *rules: Rule) -> tf.Tensor:
    for pattern, replacement in rules:
        texts = tf.strings.regex_replace(texts, pattern, replacement)
    return texts


def split(texts: tf.Tensor, separator: str) -> Parts:
    indices, parts, _ = tf.raw_ops.StringSplitV2(input=texts, sep=separator)
    rows, places = tf.unstack(tf.cast(indices, tf.int32), 2, axis=1)
    return Parts(parts, rows, places)


def join(parts: tf.Tensor, rows: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    return tf.strings.unsorted_segment_join(parts, rows, count)


def select(values: tf.Tensor, wanted: tf.Tensor) -> tf.Tensor:
    return tf.gather(values, tf.squeeze(tf.where(wanted), 1))


def for_each(texts: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """`values` [rows], repeated for all of `texts` [rows, n], and flat."""
    return tf.reshape(tf.broadcast_to(values[:, None], tf.shape(texts)), [-1])


def previous(values: tf.Tensor, first: int | bool) -> tf.Tensor:
    return tf.concat([[first], values], 0)[:-1]


def normalize_lines(texts: tf.Tensor) -> tf.Tensor:
    """`text.normalizing.normalize_lines`, for bytes that need not be valid UTF-8."""
    texts = tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8", errors="replace")
    return tensorflow_text.normalize_utf8(rewrite(texts, *NORMALIZING_RULES), "NFC")
