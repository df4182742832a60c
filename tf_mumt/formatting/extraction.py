"""Taking the markup out of texts, so that an engine reads plain sentences."""

from typing import NamedTuple

from tf_mumt.formatting.operations import Ragged, TextOperations
from tf_mumt.formatting.words import lengths_of
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.text.markup import (
    ALONE,
    BLOCK_TAG,
    CLOSER,
    CLOSING_TAG,
    EMPTY_ELEMENT,
    FRAME_RULES,
    LONE_TAG,
    NAME_RULES,
    OPENER,
    OWN_MARKS,
    SPACE,
    TAG,
    TAG_RULE,
)
from tf_mumt.text.rewriting import FENCE

# After a piece of markup that stands for a space or a line feed in the plain text.
SEPARATOR = "\x03"
_SPACED_LETTER = r"[\p{Lu}\p{Ll}\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Hangul}]"


class Markup(NamedTuple):
    """Pieces of markup, in order."""

    texts: Array  # with any white space that the plain text does not keep
    names: Array  # a number that the two of a pair share
    steps: Array  # in depth: 1 for one that opens, -1 for one that closes, else 0
    lines: Array  # of the plain texts, counted over all of them
    offsets: Array  # the characters before it in its line, less white space
    after_space: Array  # whether white space stands between it and the character before
    goes_with_next: Array  # whether it belongs to the word after it, rather than to the one before


class _Tags(NamedTuple):
    texts: Array
    steps: Array
    separates: Array  # whether it stands for a space or a line feed


def take_out(ops: TextOperations, texts: Array) -> tuple[Array, Markup]:
    """The plain texts, normalised, and their markup.

    >>> plain, markup = take_out(ops, ops.strings(["- a <b>red</b> car"]))
    >>> plain[0], list(markup.texts), markup.steps, markup.offsets
    ('a red car', ['- ', '<b>', '</b>'], array([ 0,  1, -1]), array([0, 1, 4]))
    """
    masked, tags = _mask_tags(ops, texts)
    lines, line_rows = ops.split(ops.rewrite(masked, *FRAME_RULES, (TAG, rf"{FENCE}\0{FENCE}")), "\n")
    (parts, line), is_piece = split_at_fences(ops, lines)
    pieces, between = ops.nonzero(is_piece), ops.nonzero(~is_piece)
    plain = ops.normalize(ops.join(ops.gather(parts, between), ops.take(line, between), ops.size(lines)))

    lengths = ops.where(is_piece, 0, lengths_of(ops, ops.normalize(parts)))
    offsets, piece_lines = ops.take(ops.running_sum(lengths, line), pieces), ops.take(line, pieces)
    ends_line = offsets == ops.take(ops.sum_by(lengths, line, ops.size(lines)), piece_lines)
    spelt, names, steps, separates = _read_pieces(ops, ops.gather(parts, pieces), tags)

    # The plain text keeps one space between two words. Any other white space goes with a piece.
    space_before = ops.rewrite(ops.gather(parts, pieces - 1), (r"(?m)^.*[^\t\p{Zs}\n]", ""))
    space_after = ops.rewrite(ops.gather(parts, pieces + 1), (rf"(?m)^({SPACE}*).*", r"\1"))
    after_space = ops.running_sum(space_before != "", piece_lines * 2**20 + offsets) > 0
    takes_space_after = (offsets == 0) | (after_space & ~ends_line)
    spelt = ops.where(ends_line & (offsets > 0), space_before, "") + spelt
    spelt = spelt + ops.where(separates, SEPARATOR, ops.where(takes_space_after, space_after, ""))
    goes_with_next = after_space | ((steps == 1) & (space_after == ""))
    markup = Markup(spelt, names, steps, piece_lines, offsets, after_space, goes_with_next)
    return ops.join_lines(plain, line_rows, ops.size(texts)), markup


def _mask_tags(ops: TextOperations, texts: Array) -> tuple[Array, _Tags]:
    r"""Each tag becomes TAG, so that no later rule looks inside it. One that ends a block ends a line too.

    >>> masked, tags = _mask_tags(ops, ops.strings(["<i>a</i><br>b<x/>c"]))
    >>> masked[0].replace(TAG, "#"), tags.steps
    ('#a##\nb# c', array([ 1, -1,  0,  0]))
    """
    fenced = ops.rewrite(texts, (r"(?m)\r$|\x{feff}", ""), (OWN_MARKS, " "), TAG_RULE)
    (parts, rows), is_tag = split_at_fences(ops, fenced)
    places = ops.nonzero(is_tag)
    tags = ops.gather(parts, places)
    is_block = ops.matches(tags, BLOCK_TAG)
    # An empty element between two words is a tab or a line break.
    parts_words = (
        ops.matches(tags, EMPTY_ELEMENT)
        & ops.matches(ops.gather(parts, places - 1), rf"(?s).*(?:{_SPACED_LETTER}|[\pM.,:;!?])")
        & ops.matches(ops.gather(parts, places + 1), f"(?s){_SPACED_LETTER}.*")
    )
    masks = ops.where(is_block, TAG + "\n", ops.where(parts_words, TAG + " ", TAG))
    steps = ops.where(ops.matches(tags, CLOSING_TAG), -1, ops.where(ops.matches(tags, LONE_TAG), 0, 1))
    masked = ops.join(ops.scatter(parts, places, masks), rows, ops.size(texts))
    return masked, _Tags(tags, ops.where(is_block, 0, steps), is_block | parts_words)


def _read_pieces(ops: TextOperations, fenced: Array, tags: _Tags) -> tuple[Array, Array, Array, Array]:
    """Each piece's text, name and step, and whether it separates. It is TAG, or its kind and then its text."""
    is_tag = fenced == TAG
    places = ops.nonzero(is_tag)
    texts = ops.scatter(ops.rewrite(fenced, (f"[{OPENER}{CLOSER}{ALONE}]", "")), places, tags.texts)
    # All that are not tags share one name: the rules that found them have paired them already.
    names = ops.scatter(ops.where(is_tag, fenced, FENCE), places, ops.rewrite(tags.texts, *NAME_RULES))
    opens, closes = ops.matches(fenced, f"{OPENER}.*"), ops.matches(fenced, f"{CLOSER}.*")
    steps = ops.where(closes, -1, ops.integers(opens))
    separates = ops.scatter(is_tag, places, tags.separates)
    return texts, ops.unique_ids(names), ops.scatter(steps, places, tags.steps), separates


def split_at_fences(ops: TextOperations, texts: Array) -> tuple[Ragged, Array]:
    """The parts, and which stood between two fences: every second one of a text."""
    parts = ops.split(texts, FENCE)
    return parts, ops.running_sum(parts.rows >= 0, parts.rows) % 2 == 0
