"""From decoded ids to text, with each span back in its placeholder's place."""

import tensorflow as tf

from tf_mumt.export.saved_model.text_ops.segments import Spans
from tf_mumt.export.saved_model.text_ops.strings import APART, rewrite
from tf_mumt.inference.backends.network.tokenizer import Tokenizer, is_placeholder
from tf_mumt.text.pieces import FIRST_PLACEHOLDER, PLACEHOLDERS

_WORD_CHARACTER = r"[\p{Lu}\p{Ll}0-9]"


def restore(
    ids: tf.Tensor, placeholders: tf.Tensor, first_spans: tf.Tensor, spans: Spans, tokenizer: Tokenizer
) -> tf.Tensor:
    """`ids` [batch, n, length] become strings [batch, n]. Spans that the model dropped go at the end."""
    slots = tf.range(len(PLACEHOLDERS))
    indices = tf.where(placeholders > 0, tf.expand_dims(first_spans, 1) + slots + 1, 0)
    texts = tf.gather(tf.concat([[""], spans.texts], 0), indices)  # [batch, placeholders]
    glued = tf.gather(tf.concat([[False], spans.glued], 0), indices)
    # A number may take an ending, as in "3rd"; an address that took one would be another address.
    texts = rewrite(texts, (r"^[\pL0-9].*(?:@|://|\.[a-z]|host[:/]).*", rf"{APART}\0{APART}"))

    marks = is_placeholder(ids)
    slot = tf.where(marks, ids - FIRST_PLACEHOLDER, 0)
    previous = tf.pad(ids, [[0, 0], [0, 0], [1, 0]])[:, :, :-1]
    as_in_source = tf.equal(previous, ids - 1) & tf.gather(glued, slot, batch_dims=1)
    gaps = tf.where(is_placeholder(previous) & ~as_in_source, " ", "")  # 12 and 34 must not become 1234
    pieces = tf.where(marks, gaps + tf.gather(texts, slot, batch_dims=1), tokenizer.spell(ids))

    used = tf.reduce_any(tf.equal(tf.expand_dims(ids, 3), FIRST_PLACEHOLDER + slots), axis=2)
    dropped = tf.where(used, "", tf.expand_dims(" " + texts, 1))
    joined = tf.strings.reduce_join(tf.concat([pieces, dropped], 2), axis=2)
    # Byte pieces can spell half a character, or one that some readers take for the end of a line.
    joined = tf.strings.unicode_transcode(joined, "UTF-8", "UTF-8", errors="ignore")
    joined = rewrite(
        joined,
        (
            f"({_WORD_CHARACTER}){APART}+({_WORD_CHARACTER}|$)|([/=#]){APART}+({_WORD_CHARACTER})",
            r"\1\3 \2\4",
        ),
        (APART, ""),
        (r"[\x{80}-\x{9f}\x{2028}\x{2029}]", " "),
    )
    return tf.strings.strip(joined)
