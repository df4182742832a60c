"""Taking the markup out of texts, so that an engine reads plain sentences."""

from typing import NamedTuple

from tf_mumt.formatting.operations import TextOperations
from tf_mumt.formatting.words import sizes_of
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.text.markup import (
    ALONE,
    BLOCK_TAG,
    CLOSER,
    CLOSING_TAG,
    EMPTY_ELEMENT,
    FENCE,
    FRAME_RULES,
    LONE_TAG,
    NAME_RULES,
    OPENER,
    OWN_MARKS,
    SPACE,
    TAG,
    TAG_RULE,
)

# After a piece of markup that stands for a space or a line feed in the plain text.
SEPARATOR = "\x03"
_SPACED_LETTER = r"[\p{Lu}\p{Ll}\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Hangul}]"


class Markup(NamedTuple):
    """Pieces of markup, in order."""

    texts: Array  # with any white space that the plain text does not keep
    names: Array  # a number that the two of a pair share
    steps: Array  # 1 for one that opens, -1 for one that closes, else 0
    lines: Array  # of the plain texts, counted over all of them
    offsets: Array  # the characters before it in its line, less white space
    spaced: Array  # whether white space stands between it and the character before
    leans: Array  # whether it belongs after such a space


def take_out(ops: TextOperations, texts: Array) -> tuple[Array, Markup]:
    """The plain texts, normalised. A tag that ends a block, such as </p>, ends a line in them."""
    count = ops.size(texts)
    texts = ops.rewrite(texts, (r"(?m)\r$|\x{feff}", ""), (OWN_MARKS, " "), TAG_RULE)
    parts, rows = ops.split(texts, FENCE)
    is_tag = ops.so_far(rows >= 0, rows) % 2 == 0
    tags = ops.nonzero(is_tag)
    own = ops.gather(parts, tags)
    is_block = ops.matches(own, BLOCK_TAG)
    # An empty element between two words is a tab or a line break.
    parts_words = (
        ops.matches(own, EMPTY_ELEMENT)
        & ops.matches(ops.gather(parts, tags - 1), rf"(?s).*(?:{_SPACED_LETTER}|[\pM.,:;!?])")
        & ops.matches(ops.gather(parts, tags + 1), f"(?s){_SPACED_LETTER}.*")
    )
    blank = ops.gather(ops.strings([""]), tags * 0)
    marks = ops.where(is_block, blank + TAG + "\n", ops.where(parts_words, blank + TAG + " ", blank + TAG))
    masked = ops.join(ops.scatter(parts, tags, marks), rows, count)
    lines, line_rows = ops.split(ops.rewrite(masked, *FRAME_RULES, (TAG, rf"{FENCE}\0{FENCE}")), "\n")

    parts, line = ops.split(lines, FENCE)
    is_piece = ops.so_far(line >= 0, line) % 2 == 0
    pieces, between = ops.nonzero(is_piece), ops.nonzero(~is_piece)
    plain = ops.normalize(ops.join(ops.gather(parts, between), ops.take(line, between), ops.size(lines)))
    plain = ops.where(ops.opens(line_rows), plain, "\n" + plain)
    sizes = sizes_of(ops, ops.normalize(parts)) * ops.integers(~is_piece)
    offsets = ops.take(ops.so_far(sizes, line), pieces)
    at_end = offsets == ops.take(ops.sums(sizes, line, ops.size(lines)), ops.take(line, pieces))
    line = ops.take(line, pieces)

    fenced = ops.gather(parts, pieces)
    in_tags = ops.nonzero(fenced == TAG)
    spelt = ops.scatter(ops.rewrite(fenced, (f"[{OPENER}{CLOSER}{ALONE}]", "")), in_tags, own)
    steps = ops.integers(ops.matches(fenced, f"{OPENER}.*")) - ops.integers(
        ops.matches(fenced, f"{CLOSER}.*")
    )
    tag_steps = ops.where(
        ops.matches(own, CLOSING_TAG), -1 + tags * 0, ops.integers(~ops.matches(own, LONE_TAG))
    )
    steps = ops.scatter(steps, in_tags, tag_steps * ops.integers(~is_block))
    separates = ops.scatter(steps * 0, in_tags, ops.integers(is_block | parts_words)) == 1
    names = ops.scatter(ops.gather(ops.strings([FENCE]), steps * 0), in_tags, ops.rewrite(own, *NAME_RULES))

    lead = ops.rewrite(ops.gather(parts, pieces - 1), (r"(?m)^.*[^\t\p{Zs}\n]", ""))
    trail = ops.rewrite(ops.gather(parts, pieces + 1), (rf"(?m)^({SPACE}*).*", r"\1"))
    spaced = ops.so_far(lead != "", line * 2**20 + offsets) > 0
    keeps_trail = (offsets == 0) | (spaced & ~at_end)
    nothing = ops.gather(ops.strings([""]), steps * 0)
    spelt = ops.where(at_end & (offsets > 0), lead, nothing) + spelt
    spelt = spelt + ops.where(separates, nothing + SEPARATOR, ops.where(keeps_trail, trail, nothing))
    leans = spaced | ((steps == 1) & (trail == ""))
    markup = Markup(spelt, ops.numbered(names), steps, line, offsets, spaced, leans)
    return ops.join(plain, line_rows, count), markup
