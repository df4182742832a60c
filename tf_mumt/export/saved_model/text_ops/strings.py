"""String steps that the whole graph shares. Uneven rows are kept flat: ragged ops are slow to trace."""

from typing import NamedTuple

import tensorflow as tf
import tensorflow_text

# `normalise` leaves no control character but LF, so the others are free to mark places in a text.
FENCE = "\x01"  # on both sides of a span
BREAK = "\x02"  # between segments
APART = "\x03"  # a space, if a letter or a digit touches it


class Parts(NamedTuple):
    texts: tf.Tensor
    rows: tf.Tensor  # the string that each came from
    places: tf.Tensor  # 0, 1, ... within that string


def rewrite(texts: tf.Tensor, *rules: tuple[str, str]) -> tf.Tensor:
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


def normalise(texts: tf.Tensor) -> tf.Tensor:
    """Valid UTF-8 in NFC, with single spaces, none at the ends of a line, and no byte-order mark."""
    texts = tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8", errors="replace")
    texts = rewrite(
        texts,
        ("\ufeff", ""),
        (r"[\x00-\x09\x0b-\x20\x7f-\x9f\p{Zl}\p{Zp}]+", " "),
        (r"(?m)^\p{Zs}+|\p{Zs}+$", ""),
        # NFC takes quadratic time in a run of marks. This is the break that Unicode's stream-safe form uses.
        (r"\pM{30}", "\\0\u034f"),
    )
    return tensorflow_text.normalize_utf8(texts, "NFC")
