"""The graph's checks on a request. Each failure reaches a client as INVALID_ARGUMENT."""

from collections.abc import Sequence

import tensorflow as tf

from tf_mumt.languages import LONGEST_TAG
from tf_mumt.translation.limits import REQUEST_BYTES, REQUEST_TEXTS, TEXT_BYTES


def admit(
    columns: Sequence[tf.Tensor],
    target_language: tf.Tensor,
    languages: Sequence[str],
    targets: Sequence[str] = (),
) -> tuple[list[tf.Tensor], tf.Tensor]:
    """The columns of text and each row's language index. Nothing that uses them runs before the checks."""
    rows, targets = tf.size(target_language), targets or languages
    inputs = [*columns, target_language]
    # A session does not hold what it is fed to a signature's shapes.
    flat = [tf.equal(tf.raw_ops.Rank(input=tensor), 1) & tf.equal(tf.size(tensor), rows) for tensor in inputs]
    shaped = _require(tf.reduce_all(flat), "Every input must be a list of strings, all of the same length.")
    few = _require(rows <= REQUEST_TEXTS, f"A request may have {REQUEST_TEXTS:,} texts; this one has", rows)
    with tf.control_dependencies([shaped, few]):
        sizes = tf.cast(tf.strings.length(tf.stack(columns)), tf.int64)
        tags = tf.strings.substr(target_language, 0, 2 * LONGEST_TAG)
    longest, total = tf.reduce_max(sizes), tf.reduce_max(tf.reduce_sum(sizes, axis=1))

    tags = tf.strings.unicode_transcode(tags, "UTF-8", "UTF-8", replace_control_characters=True)
    canonical = tf.strings.regex_replace(tf.strings.lower(tf.strings.strip(tags)), "_", "-")
    matches = tf.equal(tf.expand_dims(canonical, 1), list(languages)) & [tag in targets for tag in languages]
    unknown = tf.gather(tags, tf.where(~tf.reduce_any(matches, axis=1))[:1, 0])
    checks = [
        _require(longest <= TEXT_BYTES, f"A text may have {TEXT_BYTES:,} bytes; one here has", longest),
        _require(total <= REQUEST_BYTES, f"A request may have {REQUEST_BYTES:,} bytes; this one has", total),
        _require(
            tf.equal(tf.size(unknown), 0),
            "Unknown language",
            tf.strings.reduce_join(unknown),
            f"This model {'has' if len(targets) == len(languages) else 'translates into'}: {', '.join(targets)}.",
        ),
    ]
    with tf.control_dependencies(checks):
        return [tf.identity(column) for column in columns], tf.argmax(matches, axis=1, output_type=tf.int32)


def _require(condition: tf.Tensor, *message: str | tf.Tensor) -> tf.Operation:
    return tf.raw_ops.Assert(condition=condition, data=list(message))
