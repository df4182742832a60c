"""From the links between segments' words to the place in its text that each translated character comes from."""

from typing import NamedTuple

from tf_mumt.formatting.operations import Flat, TextOperations
from tf_mumt.formatting.words import Characters, characters_of, sizes_of
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.smt.decoder.tokenizer import PLACEHOLDER, WORDS, characters
from tf_mumt.text.pieces import NUMBER_MARKS, PLACEHOLDERS
from tf_mumt.text.segments import CAPITALS

STEM = 4  # letters; words that share them are taken for the same
REACH = 12  # words, on either side of the diagonal
# What a link gains, against 1 lost for each word off the diagonal.
SAME_STEM, SAME_KIND = 10, 3
_MARKS = tuple(map(ord, NUMBER_MARKS.values()))


class Translated(NamedTuple):
    """Segments, with their translations as an engine gave them. Spans are still placeholders in both."""

    sources: Array
    translations: Array
    links: Flat  # for each word of a translation, one of its source; none where the engine cannot tell
    spans: Flat
    cases: Array
    rows: Array  # the text that each is from


def character_origins(ops: TextOperations, segments: Translated) -> Flat:
    """By text, with the spans restored. White space is not counted on either side."""
    count = ops.size(segments.sources)
    source, target = (characters_of(ops, ops.codes(each)) for each in segments[:2])
    span_sizes, span_bounds = sizes_of(ops, segments.spans.values), ops.bounds(segments.spans.rows, count)

    def spans_of(side: Characters) -> Array:
        """-1 for a character that stands for none."""
        span = ops.take(span_bounds, side.rows) + side.codes - ord(PLACEHOLDERS[0])
        exists = (side.kinds == PLACEHOLDER) & (span < ops.take(span_bounds, side.rows + 1))
        return ops.where(exists, span, span * 0 - 1)

    def sizes(side: Characters, spans: Array) -> Array:
        doubled = (side.codes == ord("ß")) & (ops.take(segments.cases, side.rows) == CAPITALS)
        stays = (side.kinds != PLACEHOLDER) & ((side.codes < min(_MARKS)) | (side.codes > max(_MARKS)))
        own = (1 + ops.integers(doubled)) * ops.integers(stays)
        return own + ops.take_or(span_sizes, spans, 0)

    source_spans, target_spans = spans_of(source), spans_of(target)
    source_sizes = sizes(source, source_spans)
    offsets = ops.so_far(source_sizes, ops.take(segments.rows, source.rows)) - source_sizes
    span_offsets = ops.take(offsets, ops.nonzero(source_spans >= 0))

    # A word's letters are spread over those of its source, so that a copy is linked letter for letter.
    word = ops.take(_links(ops, source, target, segments.links, count), target.words)
    within = ops.range(ops.size(target.codes)) - ops.take(target.starts, target.words)
    last = ops.take_or(source.starts, word + 1, -1)
    last = ops.where(last < 0, last * 0 + ops.size(source.codes), last) - 1
    starts = ops.take_or(offsets, ops.minimum(ops.take_or(source.starts, word, -1) + within, last), 0)
    starts = ops.where(target_spans >= 0, ops.take_or(span_offsets, target_spans, 0), starts)

    # Spans that a translation dropped follow it.
    used = ops.sums(target_spans >= 0, target_spans + 1, ops.size(span_sizes) + 1)[1:]
    segment = ops.concat([target.rows, segments.spans.rows], 0)
    order = ops.order(segment)
    lengths = ops.concat([sizes(target, target_spans), span_sizes * ops.integers(used == 0)], 0)
    item, step = ops.spread(ops.take(lengths, order))
    item = ops.take(order, item)
    is_span = ops.integers(ops.concat([target_spans >= 0, span_sizes >= 0], 0))
    origins = ops.take(ops.concat([starts, span_offsets], 0), item) + step * ops.take(is_span, item)
    return Flat(origins, ops.take(segments.rows, ops.take(segment, item)))


def _links(ops: TextOperations, source: Characters, target: Characters, given: Flat, count: Array) -> Array:
    """Each target word's source word. Failing the engine's, it is one as far along, or a like one near that."""
    segment = ops.take(target.rows, target.starts)
    source_bounds, target_bounds, given_bounds = (
        ops.bounds(rows, count) for rows in (ops.take(source.rows, source.starts), segment, given.rows)
    )
    first, stop = ops.take(source_bounds, segment), ops.take(source_bounds, segment + 1)
    place = ops.range(ops.size(segment)) - ops.take(target_bounds, segment)
    words = ops.take(target_bounds[1:] - target_bounds[:-1], segment)

    diagonal = first + (2 * place + 1) * (stop - first) // (2 * words)
    near = ops.clip(
        diagonal[:, None] + ops.range(2 * REACH + 1)[None, :] - REACH, first[:, None], stop[:, None] - 1
    )
    (source_stems, source_kinds), (stems, kinds) = _stems(ops, source), _stems(ops, target)
    merit = (
        SAME_STEM * ops.integers(ops.take_or(source_stems, near, -1) == stems[:, None])
        + SAME_KIND * ops.integers(ops.take_or(source_kinds, near, -1) == kinds[:, None])
        - abs(near - diagonal[:, None])
    )
    guessed = ops.clip(diagonal + ops.argmax(merit, 1) - REACH, first, stop - 1)
    is_given = ops.take(given_bounds[1:] - given_bounds[:-1], segment) == words
    own = ops.take_or(given.values, (ops.take(given_bounds, segment) + place) * ops.integers(is_given), 0)
    return ops.minimum(ops.where(is_given, first + own, guessed), stop - 1)


def _stems(ops: TextOperations, side: Characters) -> tuple[Array, Array]:
    """A number for each word's first letters, and whether it is a word rather than a sign."""
    within = ops.range(ops.size(side.codes)) - ops.take(side.starts, side.words)
    weights = ops.take(ops.integers([*(8191**place for place in range(STEM)), 0]), ops.minimum(within, STEM))
    stems = ops.sums(
        characters(ops, ops.letters.lower, side.codes) * weights, side.words, ops.size(side.starts)
    )
    return stems, ops.integers(ops.is_one_of(ops.take(side.kinds, side.starts), WORDS))
