"""From texts to segments that the model can take, and from their translations back to texts."""

from typing import NamedTuple

import tensorflow as tf

from tf_mumt.config.model import ModelConfig
from tf_mumt.text.sentences import ANY_SPAN, PICTURE, SMALL_NUMBER, mark_lines, mark_sentences
from tf_mumt.export.saved_model.text_ops.strings import BREAK, FENCE, join, rewrite, select, split
from tf_mumt.inference.backends.network.tokenizer import Tokenizer, is_placeholder
from tf_mumt.text.pieces import FIRST_PLACEHOLDER, PLACEHOLDERS
from tf_mumt.text.spans import EMOJI, SPAN

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\x{3000}-\x{303f}\x{ff00}-\x{ff65}]"


class Spans(NamedTuple):
    """A request's protected spans, in order."""

    texts: tf.Tensor
    glued: tf.Tensor  # whether each follows the span before it with nothing between


class Segments(NamedTuple):
    ids: tf.Tensor  # [pieces], of all segments end to end; placeholders count from 0 in each
    spans: Spans
    # The rest have one entry a segment.
    starts: tf.Tensor
    lengths: tf.Tensor
    first_spans: tf.Tensor
    rows: tf.Tensor
    texts: tf.Tensor
    worded: tf.Tensor  # false where there is nothing to translate, as in "42" or "* * *"
    joiners: tf.Tensor  # what goes before its translation: line feeds, a space, nothing, or BREAK if unsure


def fence_spans(texts: tf.Tensor) -> tf.Tensor:
    """Split at FENCE, the result has a span at each odd place."""
    return rewrite(texts, (SPAN, rf"\2{FENCE}\1{BREAK}"), (FENCE + BREAK, ""), (BREAK, FENCE))


def cut_into_segments(texts: tf.Tensor, tokenizer: Tokenizer, settings: ModelConfig) -> Segments:
    """`texts` are normalised."""
    masked, spans = _mask_spans(texts)
    sentences = split(mark_lines(mark_sentences(masked) if settings.split_sentences else masked), BREAK)
    ids, sentence = tokenizer.encode(tf.strings.strip(sentences.texts))
    opens_sentence = tf.not_equal(sentence, _previous(sentence, -1))
    marks = tf.cast(is_placeholder(ids), tf.int32)
    opens = _halve_until_all_fit(opens_sentence, tokenizer.seams(ids), marks, settings.max_length - 1)

    segment, starts, lengths = _stretches(opens)
    count = tf.size(starts)
    span = tf.cumsum(marks, exclusive=True)
    first_spans = tf.gather(span, starts)
    spelt = tokenizer.spell(ids)
    worded = tf.strings.regex_full_match(join(spelt, segment, count), r".*\pL.*")
    restored = tf.where(marks > 0, tf.gather(tf.concat([spans.texts, [""]], 0), span), spelt)
    segment_texts = join(restored, segment, count)

    of_sentence = tf.gather(sentence, starts)
    before_sentence = rewrite(tf.gather(sentences.texts, of_sentence), (r"(?s)^(\s*).*", r"\1"))
    before_cut = rewrite(segment_texts, ("^( ?).*", r"\1"))
    gaps = tf.where(tf.gather(opens_sentence, starts), before_sentence, before_cut)
    # Whether translated words are set apart depends on their script, not the source's.
    unsure = worded & _previous(worded, False) & tf.strings.regex_full_match(gaps, " ?")
    return Segments(
        ids=tf.where(marks > 0, FIRST_PLACEHOLDER + span - tf.gather(first_spans, segment), ids),
        spans=spans,
        starts=starts,
        lengths=lengths,
        first_spans=first_spans,
        rows=tf.gather(sentences.rows, of_sentence),
        texts=tf.strings.strip(segment_texts),
        worded=worded,
        joiners=tf.where(unsure, BREAK, gaps),
    )


def join_segments(translations: tf.Tensor, segments: Segments, texts: tf.Tensor) -> tf.Tensor:
    """`translations` [segments, n] of normalised `texts` [rows] become [rows, n], with the same lines."""
    joined = join(tf.expand_dims(segments.joiners, 1) + translations, segments.rows, tf.size(texts))
    joined = rewrite(joined, (f"({_UNSPACED}){BREAK}+", r"\1"), (f"[ {BREAK}]+", " "), ("(?m)^ | $", ""))
    return joined + tf.expand_dims(rewrite(texts, ("(?s)^.*[^\n]", "")), 1)


def _mask_spans(texts: tf.Tensor) -> tuple[tf.Tensor, Spans]:
    parts = split(fence_spans(texts), FENCE)
    is_span = tf.equal(parts.places % 2, 1)
    kinds = tf.where(tf.strings.regex_full_match(parts.texts, "[0-9]{1,2}"), SMALL_NUMBER, ANY_SPAN)
    kinds = tf.where(tf.strings.regex_full_match(parts.texts, EMOJI), PICTURE, kinds)
    glued = _previous(tf.equal(parts.texts, ""), False) & (parts.places > 1)
    masked = join(tf.where(is_span, kinds, parts.texts), parts.rows, tf.size(texts))
    return masked, Spans(select(parts.texts, is_span), select(glued, is_span))


def _halve_until_all_fit(opens: tf.Tensor, seams: tf.Tensor, marks: tf.Tensor, room: int) -> tf.Tensor:
    """Cut each stretch that has too many pieces or placeholders at a good seam near its middle."""

    def halve(opens: tf.Tensor, _: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        segment, starts, lengths = _stretches(opens)
        too_long = (lengths > room) | (tf.math.segment_sum(marks, segment) > len(PLACEHOLDERS))
        offsets = tf.cast(tf.range(tf.size(opens)) - tf.gather(starts, segment), tf.float32)
        off_centre = tf.abs((offsets + 0.25) / tf.cast(tf.gather(lengths, segment), tf.float32) - 0.5)
        merit = tf.where(opens, -1e3, seams - 3 * off_centre)
        best = tf.equal(merit, tf.gather(tf.math.segment_max(merit, segment), segment))
        return opens | (best & tf.gather(too_long, segment)), tf.reduce_any(too_long)

    shapes = (tf.TensorShape([None]), tf.TensorShape([]))
    return tf.while_loop(lambda _, again: again, halve, (opens, tf.constant(True)), shapes)[0]


def _stretches(opens: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Each piece's stretch, and each stretch's start and length."""
    stretch = tf.cumsum(tf.cast(opens, tf.int32)) - 1
    starts = tf.cast(tf.squeeze(tf.where(opens), 1), tf.int32)
    return stretch, starts, tf.math.segment_sum(tf.ones_like(stretch), stretch)


def _previous(values: tf.Tensor, first: int | bool) -> tf.Tensor:
    return tf.concat([[first], values], 0)[:-1]
