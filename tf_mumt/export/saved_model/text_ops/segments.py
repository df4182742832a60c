"""`text.segments` and `text.cutting`, as ops."""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from tf_mumt.export.saved_model.text_ops.strings import join, previous, rewrite, select, split
from tf_mumt.text.cutting import INSIDE_CHARACTER, OFF_CENTRE_PENALTY, TIE_BREAK, Cutter
from tf_mumt.text.normalizing import SPACE_RULES
from tf_mumt.text.pieces import FIRST_PLACEHOLDER, NUMBER_MARK, PLACEHOLDERS
from tf_mumt.text.rewriting import BREAK, FENCE
from tf_mumt.text.segments import JOINING_RULES, LETTER, MID_WORD
from tf_mumt.text.sentences import SENTENCE_RULES
from tf_mumt.text.spans import ANY_SPAN, KINDS, MARKING_RULES, SPAN
from tf_mumt.translation.backends.network.tokenizer import Tokenizer, is_placeholder


class Spans(NamedTuple):
    """A request's protected spans, in order."""

    texts: tf.Tensor
    glued: tf.Tensor  # whether each follows the span before it with nothing between


class Segments(NamedTuple):
    """The fields of `text.segments.Segment`. All but `spans` have one entry a segment."""

    texts: tf.Tensor
    sources: tf.Tensor
    rows: tf.Tensor
    worded: tf.Tensor
    joiners: tf.Tensor
    cases: tf.Tensor
    spans: Spans
    first_spans: tf.Tensor
    span_counts: tf.Tensor


def fence_spans(texts: tf.Tensor) -> tf.Tensor:
    """Split at FENCE, the result has a span at each odd place."""
    return rewrite(texts, (SPAN, rf"\2{FENCE}\1{BREAK}"), (FENCE + BREAK, ""), (BREAK, FENCE))


def cut_into_segments(
    texts: tf.Tensor,
    tokenizer: Tokenizer,
    cutter: Cutter,
    split_sentences: bool,
    recase: Callable[[tf.Tensor], tuple[tf.Tensor, tf.Tensor]],
) -> Segments:
    """`texts` are normalised."""
    masked, spans = _mask_spans(texts)
    marked = rewrite(masked, *SPACE_RULES, *(SENTENCE_RULES if split_sentences else ()))
    sentences = split(rewrite(marked, (f"([^\n{BREAK}])\n", f"\\1{BREAK}\n")), BREAK)
    plain, cases = recase(tf.strings.strip(sentences.texts))
    marking = MARKING_RULES if cutter.vocabulary.marks_numbers else ()
    ids, sentence = tokenizer.encode(rewrite(plain, *marking))
    opens_sentence = tf.not_equal(sentence, previous(sentence, -1))
    marks = tf.cast(is_placeholder(ids), tf.int32)
    opens = _halve_until_all_fit(opens_sentence, _seams(ids, cutter), marks, cutter.room)

    segment, starts, _ = _stretches(opens)
    count = tf.size(starts)
    span = tf.cumsum(marks, exclusive=True)
    first_spans = tf.gather(span, starts)
    numbered = tf.where(marks > 0, FIRST_PLACEHOLDER + span - tf.gather(first_spans, segment), ids)
    spelt = tokenizer.spell(numbered)
    spaced = join(spelt, segment, count)
    worded = tf.strings.regex_full_match(spaced, f".*{LETTER}.*")
    restored = tf.where(marks > 0, tf.gather(tf.concat([spans.texts, [""]], 0), span), spelt)

    of_sentence = tf.gather(sentence, starts)
    before_sentence = rewrite(tf.gather(sentences.texts, of_sentence), (r"(?s)^(\s*).*", r"\1"))
    before_cut = rewrite(spaced, ("^( ?).*", r"\1"))
    gaps = tf.where(tf.gather(opens_sentence, starts), before_sentence, before_cut)
    unsure = worded & previous(worded, False) & tf.strings.regex_full_match(gaps, " ?")
    return Segments(
        texts=rewrite(spaced, ("^[^ ]", rf"{MID_WORD}\0"), ("^ ", "")),
        sources=tf.strings.strip(rewrite(join(restored, segment, count), (NUMBER_MARK, ""))),
        rows=tf.gather(sentences.rows, of_sentence),
        worded=worded,
        joiners=tf.where(unsure, BREAK, gaps),
        cases=tf.gather(cases, of_sentence),
        spans=spans,
        first_spans=first_spans,
        span_counts=tf.math.segment_sum(marks, segment),
    )


def join_segments(translations: tf.Tensor, segments: Segments, texts: tf.Tensor) -> tf.Tensor:
    """`translations` [segments, n] of normalised `texts` [rows] become [rows, n], with the same lines."""
    joined = join(tf.expand_dims(segments.joiners, 1) + translations, segments.rows, tf.size(texts))
    joined = rewrite(joined, *JOINING_RULES)
    return joined + tf.expand_dims(rewrite(texts, ("(?s)^.*[^\n]", "")), 1)


def _mask_spans(texts: tf.Tensor) -> tuple[tf.Tensor, Spans]:
    parts = split(fence_spans(texts), FENCE)
    is_span = tf.equal(parts.places % 2, 1)
    kinds = ANY_SPAN
    for kind, pattern in KINDS.items():
        kinds = tf.where(tf.strings.regex_full_match(parts.texts, pattern), kind, kinds)
    glued = previous(tf.equal(parts.texts, ""), False) & (parts.places > 1)
    masked = join(tf.where(is_span, kinds, parts.texts), parts.rows, tf.size(texts))
    return masked, Spans(select(parts.texts, is_span), select(glued, is_span))


def _seams(ids: tf.Tensor, cutter: Cutter) -> tf.Tensor:
    """How good a cut before each piece is."""
    opens, closed = tf.gather(cutter.opens, ids), tf.gather(cutter.closes, previous(ids, 0))
    return tf.where(opens < 0, INSIDE_CHARACTER, opens * (1 + closed))


def _halve_until_all_fit(opens: tf.Tensor, seams: tf.Tensor, marks: tf.Tensor, room: int) -> tf.Tensor:
    """Cut each stretch that has too many pieces or placeholders at a good seam near its middle."""

    def halve(opens: tf.Tensor, _: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        segment, starts, lengths = _stretches(opens)
        too_long = (lengths > room) | (tf.math.segment_sum(marks, segment) > len(PLACEHOLDERS))
        offsets = tf.cast(tf.range(tf.size(opens)) - tf.gather(starts, segment), tf.float32)
        off_centre = tf.abs((offsets + TIE_BREAK) / tf.cast(tf.gather(lengths, segment), tf.float32) - 0.5)
        merit = tf.where(opens, -1e3, seams - OFF_CENTRE_PENALTY * off_centre)
        best = tf.equal(merit, tf.gather(tf.math.segment_max(merit, segment), segment))
        return opens | (best & tf.gather(too_long, segment)), tf.reduce_any(too_long)

    shapes = (tf.TensorShape([None]), tf.TensorShape([]))
    return tf.while_loop(lambda _, again: again, halve, (opens, tf.constant(True)), shapes)[0]


def _stretches(opens: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Each piece's stretch, and each stretch's start and length."""
    stretch = tf.cumsum(tf.cast(opens, tf.int32)) - 1
    starts = tf.cast(tf.squeeze(tf.where(opens), 1), tf.int32)
    return stretch, starts, tf.math.segment_sum(tf.ones_like(stretch), stretch)
