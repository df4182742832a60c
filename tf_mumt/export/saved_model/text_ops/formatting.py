"""`tf_mumt.formatting`, applied to a whole request. Each step is skipped where no text needs it."""

from typing import NamedTuple

import tensorflow as tf

from tf_mumt.export.saved_model.text_ops.operations import TensorFlowTextOperations
from tf_mumt.export.saved_model.text_ops.segments import Segments
from tf_mumt.export.saved_model.text_ops.strings import for_each, normalize_lines
from tf_mumt.formatting.casing import MAYBE_CASED, to_case, to_plain_case
from tf_mumt.formatting.extraction import Markup, take_out
from tf_mumt.formatting.operations import Ragged
from tf_mumt.formatting.origins import Translated, character_origins
from tf_mumt.formatting.placement import put_back
from tf_mumt.text.markup import SIGN_OF_MARKUP
from tf_mumt.text.segments import PLAIN
from tf_mumt.translation.backends.network.tokenizer import Tokenizer


class Marked(NamedTuple):
    rows: tf.Tensor  # bool: the texts that were searched for markup. To `markup`, the others are empty.
    markup: Markup


class Formatting:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.ops = TensorFlowTextOperations()
        self._tokenizer = tokenizer

    def take_out(self, texts: tf.Tensor) -> tuple[tf.Tensor, Marked]:
        texts = tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8", errors="replace")
        rows = tf.strings.regex_full_match(texts, f"(?s:.*)(?:{SIGN_OF_MARKUP})(?s:.*)")
        plain, markup = take_out(self.ops, tf.where(rows, texts, ""))
        return tf.where(rows, plain, normalize_lines(texts)), Marked(rows, markup)

    def to_plain_case(self, sentences: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        ops = self.ops
        chosen = ops.nonzero(tf.reduce_any([ops.matches(sentences, each) for each in MAYBE_CASED], 0))
        plain, cases = to_plain_case(ops, ops.gather(sentences, chosen), self.encode)
        cases = ops.scatter(tf.zeros_like(sentences, tf.int64), chosen, cases)
        return ops.scatter(sentences, chosen, plain), cases

    def encode(self, texts: tf.Tensor) -> Ragged:
        return Ragged(*map(self.ops.integers, self._tokenizer.encode(texts)))

    def to_case(self, translations: tf.Tensor, cases: tf.Tensor, dotted_i: tf.Tensor) -> tf.Tensor:
        """`translations` is [segments, n]."""
        ops, flat = self.ops, tf.reshape(translations, [-1])
        cases, dotted_i = (for_each(translations, each) for each in (cases, dotted_i))
        chosen = ops.nonzero(cases != PLAIN)
        cased = to_case(ops, *(ops.gather(each, chosen) for each in (flat, cases, dotted_i)))
        return tf.reshape(ops.scatter(flat, chosen, cased), tf.shape(translations))

    def put_back(
        self,
        marked: Marked,
        plain: tf.Tensor,
        translations: tf.Tensor,
        segments: Segments,
        written: tf.Tensor,
        links: tf.Tensor,
    ) -> tf.Tensor:
        """`translations` is [texts, n]. `written` and `links` are the engine's, [segments, n]."""
        ops = self.ops

        def one_rank(columns: tuple[tf.Tensor, ...]) -> tf.Tensor:
            texts, own, linked = columns
            spans = Ragged(segments.spans.texts, ops.owners(ops.integers(segments.span_counts)))
            rows = ops.integers(segments.rows)
            translated = Translated(segments.texts, own, ops.to_codes(linked), spans, segments.cases, rows)
            sources, targets = (tf.where(marked.rows, each, "") for each in (plain, texts))
            done = put_back(ops, marked.markup, sources, targets, character_origins(ops, translated))
            return tf.where(marked.rows, done, texts)

        def every_rank() -> tf.Tensor:
            columns = tuple(map(tf.transpose, (translations, written, links)))
            ranks = tf.map_fn(one_rank, columns, fn_output_signature=tf.string, parallel_iterations=1)
            return tf.transpose(ranks)

        found = tf.cond(tf.size(marked.markup.texts) > 0, every_rank, lambda: translations)
        return tf.ensure_shape(found, translations.shape)
