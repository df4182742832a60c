"""From the links between segments' words to the place in its text that each translated character comes from."""

from typing import NamedTuple

from tf_mumt.formatting.operations import Ragged, TextOperations
from tf_mumt.formatting.words import Characters, characters_of, lengths_of, places_within
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.smt.decoder.tokenizer import PLACEHOLDER, WORDS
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
    links: Ragged  # for each word of a translation, one of its source; none where the engine cannot tell
    spans: Ragged
    cases: Array
    rows: Array  # the text that each is from


def character_origins(ops: TextOperations, segments: Translated) -> Ragged:
    r"""By text, with the spans restored. White space is not counted on either side.

    Below, "big" comes from "gros" at 6, and "12" from the span at 0.

    >>> texts, zero = (ops.strings([each]) for each in ("\ue000 ours gros", "big \ue000")), ops.integers([0])
    >>> segments = Translated(*texts, Ragged.of([[2, 0]]), Ragged(ops.strings(["12"]), zero), zero, zero)
    >>> character_origins(ops, segments).values
    array([6, 7, 8, 0, 1])
    """
    source, target = (characters_of(ops, ops.to_codes(each)) for each in segments[:2])
    span_lengths = lengths_of(ops, segments.spans.values)
    source_spans, source_lengths = _restored(ops, source, segments, span_lengths)
    target_spans, target_lengths = _restored(ops, target, segments, span_lengths)
    offsets = ops.running_sum(source_lengths, ops.take(segments.rows, source.rows)) - source_lengths
    span_offsets = ops.take(offsets, ops.nonzero(source_spans >= 0))
    linked = _linked_characters(ops, source, target, _word_links(ops, source, target, segments))
    linked_starts = ops.take_or(offsets, linked, 0)
    starts = ops.where(target_spans >= 0, ops.take_or(span_offsets, target_spans, 0), linked_starts)

    # What is written is each segment's characters, and then the spans that it dropped.
    is_dropped = ops.count_by(target_spans + 1, ops.size(span_lengths) + 1)[1:] == 0
    of_characters = target.rows, starts, target_lengths, target_spans >= 0
    of_spans = segments.spans.rows, span_offsets, ops.where(is_dropped, span_lengths, 0), is_dropped
    segment, starts, lengths, is_span = (
        ops.concat(list(each), 0) for each in zip(of_characters, of_spans, strict=True)
    )
    order = ops.argsort(segment)
    item, within = ops.spread(ops.take(lengths, order))
    item = ops.take(order, item)
    origins = ops.take(starts, item) + ops.where(ops.gather(is_span, item), within, 0)
    return Ragged(origins, ops.take(segments.rows, ops.take(segment, item)))


def links_of_words(
    ops: TextOperations, texts: tuple[Array, Array], sizes: tuple[Ragged, Ragged], links: Ragged
) -> Ragged:
    """`Translated.links`, from those of pieces. `sizes` has the characters of each side's pieces, less white space.

    A word goes by the piece in which it starts.

    >>> texts = ops.strings(["the redwood"]), ops.strings(["Rotholz."])
    >>> sizes = Ragged.of([[3, 3, 4]]), Ragged.of([[3, 4, 1]])
    >>> links_of_words(ops, texts, sizes, Ragged.of([[1, 2, 0]])).values
    array([1, 0])
    """
    source, target = (characters_of(ops, ops.to_codes(each)) for each in texts)
    rows, source_ends, target_ends = (
        ops.take(target.rows, target.words.firsts),
        *(ops.totals(each.values) for each in sizes),
    )

    def firsts(owners: Array) -> Array:
        """For each target word, where its segment starts among these."""
        return ops.search(owners, rows)

    character = ops.take(target_ends, firsts(sizes[1].rows)) + target.words.firsts - firsts(target.rows)
    piece = ops.search(target_ends, character + 1) - 1 - firsts(sizes[1].rows)
    link = ops.take_or(
        links.values, ops.minimum(firsts(links.rows) + piece, ops.search(links.rows, rows + 1) - 1), 0
    )
    first_piece, first_character = firsts(sizes[0].rows), firsts(source.rows)
    within = ops.take_or(source_ends, first_piece + link, 0) - ops.take(source_ends, first_piece)
    linked = ops.minimum(first_character + ops.maximum(within, 0), ops.search(source.rows, rows + 1) - 1)
    words = source.words.ids
    return Ragged(
        ops.maximum(ops.take_or(words, linked, 0) - ops.take_or(words, first_character, 0), 0), rows
    )


def _restored(
    ops: TextOperations, side: Characters, segments: Translated, span_lengths: Array
) -> tuple[Array, Array]:
    """The span that each character stands for, or -1, and how many it becomes: a number's mark 0, a capital ß 2."""
    first_spans = ops.row_splits(segments.spans.rows, ops.size(segments.sources))
    span = ops.take(first_spans, side.rows) + side.codes - ord(PLACEHOLDERS[0])
    is_placeholder = side.kinds == PLACEHOLDER
    span = ops.where(is_placeholder & (span < ops.take(first_spans, side.rows + 1)), span, -1)
    is_mark = (side.codes >= min(_MARKS)) & (side.codes <= max(_MARKS))
    is_doubled = (side.codes == ord("ß")) & (ops.take(segments.cases, side.rows) == CAPITALS)
    sizes = ops.where(is_doubled, 2, 1)
    return span, ops.where(is_placeholder | is_mark, ops.take_or(span_lengths, span, 0), sizes)


def _linked_characters(ops: TextOperations, source: Characters, target: Characters, links: Array) -> Array:
    """A word's nth letter comes from the nth of its source word, or the last. So a copy matches letter for letter."""
    word = ops.take(links, target.words.ids)
    splits = ops.row_splits(source.words.ids, ops.size(source.words.firsts))
    first, last = ops.take_or(splits, word, -1), ops.take(splits, word + 1) - 1
    return ops.minimum(first + places_within(ops, target.words), last)


def _word_links(ops: TextOperations, source: Characters, target: Characters, segments: Translated) -> Array:
    """Each target word's source word: the engine's, or else one as far along its segment, or a like one near that.

    >>> texts = ops.strings(["we saw Berlin today"]), ops.strings(["Berlin sahen wir heute"])
    >>> sides = (characters_of(ops, ops.to_codes(each)) for each in texts)
    >>> _word_links(ops, *sides, Translated(*texts, Ragged.of([[]]), None, None, None))
    array([2, 1, 2, 3])
    """
    segment = ops.take(target.rows, target.words.firsts)

    def extent(rows: Array) -> tuple[Array, Array]:
        """For each target word, where its segment starts in `rows`, and how many it has there."""
        splits = ops.row_splits(rows, ops.size(segments.sources))
        return ops.take(splits, segment), ops.take(splits[1:] - splits[:-1], segment)

    first, source_words = extent(ops.take(source.rows, source.words.firsts))
    (first_own, words), (first_link, links) = extent(segment), extent(segments.links.rows)
    place, last = ops.range(ops.size(segment)) - first_own, first + source_words - 1

    diagonal = first + (2 * place + 1) * source_words // (2 * words)
    near = diagonal[:, None] + ops.range(2 * REACH + 1)[None, :] - REACH
    near = ops.clip(near, first[:, None], last[:, None])
    (source_stems, source_kinds), (stems, kinds) = _stems(ops, source), _stems(ops, target)
    merit = (
        SAME_STEM * ops.integers(ops.take_or(source_stems, near, -1) == stems[:, None])
        + SAME_KIND * ops.integers(ops.take_or(source_kinds, near, -1) == kinds[:, None])
        - abs(near - diagonal[:, None])
    )
    guessed = ops.clip(diagonal + ops.argmax(merit, 1) - REACH, first, last)
    # A last mark that the engine dropped has been put back, with no link.
    given = first + ops.take_or(segments.links.values, first_link + ops.minimum(place, links), 0)
    return ops.minimum(ops.where(links == 0, guessed, ops.where(place < links, given, last)), last)


def _stems(ops: TextOperations, side: Characters) -> tuple[Array, Array]:
    """A number for each word's first letters, and whether it is a word rather than a sign."""
    words, weights = side.words, ops.integers([*(8191**place for place in range(STEM)), 0])
    terms = ops.lower(side.codes) * ops.take(weights, ops.minimum(places_within(ops, words), STEM))
    is_word = ops.is_one_of(ops.take(side.kinds, words.firsts), WORDS)
    return ops.sum_by(terms, words.ids, ops.size(words.firsts)), ops.integers(is_word)
