"""Words as links count them: a run of letters, or any other character but a space, each with its marks."""

from typing import NamedTuple

from tf_mumt.formatting.operations import Flat, TextOperations
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.smt.decoder.tokenizer import LETTER, LINE_FEED, MARK, SPACE, kinds_of, word_starts


class Characters(NamedTuple):
    """Those of some texts, less white space."""

    codes: Array
    rows: Array
    kinds: Array
    places: Array  # among all the characters, white space included
    words: Array  # the word that each is in, counted over all the texts
    starts: Array  # [words]: its first character


def is_space(ops: TextOperations, kinds: Array) -> Array:
    return ops.is_one_of(kinds, (SPACE, LINE_FEED))


def characters_of(ops: TextOperations, text: Flat) -> Characters:
    kinds = kinds_of(ops, ops.letters, text.values)
    places = ops.nonzero(~is_space(ops, kinds))
    opens = ops.gather(word_starts(ops, kinds) | ops.opens(text.rows), places)
    codes, rows, kinds = (ops.take(each, places) for each in (*text, kinds))
    return Characters(codes, rows, kinds, places, ops.cumsum(ops.integers(opens), 0) - 1, ops.nonzero(opens))


def sizes_of(ops: TextOperations, texts: Array) -> Array:
    """In characters, less white space."""
    codes, rows = ops.codes(texts)
    return ops.sums(~is_space(ops, kinds_of(ops, ops.letters, codes)), rows, ops.size(texts))


def cut_at_words(ops: TextOperations, texts: Array) -> tuple[Flat, Array]:
    """Each run of letters and each stretch between two, and which are the former."""
    codes, rows = ops.codes(texts)
    is_letter = ops.is_one_of(kinds_of(ops, ops.letters, codes), (LETTER, MARK))
    opens = ops.opens(2 * rows + ops.integers(is_letter))
    starts = ops.nonzero(opens)
    parts = ops.spell(codes, ops.cumsum(ops.integers(opens), 0) - 1, ops.size(starts))
    return Flat(parts, ops.take(rows, starts)), ops.gather(is_letter, starts)
