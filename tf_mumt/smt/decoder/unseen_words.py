"""A word with no entry is read as another form of one that has, or as a compound of two. Else it is copied."""

from typing import NamedTuple

from tf_mumt.smt.decoder.operations import Array, Operations
from tf_mumt.smt.decoder.tables import UNKNOWN, Alphabet, PhraseTable, Vocabulary
from tf_mumt.smt.decoder.tokenizer import LETTER, Tokens, characters

LONGEST_WORD = 40
SHORTEST_STEM = 4
LONGEST_AFFIX = 3  # that a known word may lose
LONGEST_NEW_AFFIX = 4  # that the unseen one may lose, if that leaves most of it
ENDING_COST, COMPOUND_COST = 1, 3  # in letters
START, END, WHOLE = range(3)  # the kinds of key


class Source(NamedTuple):
    words: Array
    tokens: Array  # the token that each word stands for
    guessed: Array  # where it is another form of the token


def affix_key(hashes: Array, kind: int) -> Array:
    return hashes * 4 + kind


def known_words(
    ops: Operations,
    letters: Alphabet,
    vocabulary: Vocabulary,
    table: PhraseTable,
    codes: Array,
    tokens: Tokens,
    ids: Array,
) -> Source:
    sizes = tokens.ends - tokens.starts
    unseen = (
        (ops.take(table.identical, ids) < 0)
        & (tokens.kinds == LETTER)
        & (tokens.joins == 0)
        & (sizes <= LONGEST_WORD)
    )
    places = ops.nonzero(unseen)
    starts, size = ops.take(tokens.starts, places)[:, None], ops.take(sizes, places)[:, None]
    cuts = ops.minimum(ops.range(LONGEST_WORD + 1)[None, :], size)  # [unseen, cut]
    before, after = (
        tokens.lower.between(ops, starts, starts + cuts),
        tokens.lower.between(ops, starts + cuts, starts + size),
    )
    stem, ending, modifier, head = (
        ops.find(table.affix_keys, table.affix_words, affix_key(hashes, kind), ops.integers(UNKNOWN))
        for hashes, kind in ((before, START), (after, END), (before, WHOLE), (after, WHOLE))
    )
    # A linking letter or two may stand between a compound's parts.
    for _ in range(2):
        modifier = ops.where(
            modifier != UNKNOWN, modifier, ops.concat([modifier[:, :1], modifier[:, :-1]], 1)
        )

    def is_capital(codes: Array) -> Array:
        return characters(ops, letters.lower, codes) != characters(ops, letters.plain, codes)

    # A name is no form of a common word.
    named = (
        is_capital(ops.take(codes, starts))
        & (ops.take(ops.integers(tokens.opens_sentence), places) == 0)[:, None]
    )

    def fits(words: Array) -> Array:
        return (words != UNKNOWN) & (
            ~named | is_capital(ops.take(vocabulary.letters, ops.take(vocabulary.offsets, words)))
        )

    def is_affix(letters: Array) -> Array:
        return (letters <= LONGEST_NEW_AFFIX) & (5 * letters <= 2 * size)

    # Each reading is worth the letters that it accounts for.
    rest = size - cuts
    worth = ops.concat(
        [
            ops.integers(fits(stem) & is_affix(rest)) * cuts,
            ops.integers(fits(ending) & is_affix(cuts) & ~named) * (rest - ENDING_COST),
            ops.integers(fits(head) & (modifier != UNKNOWN)) * (size - COMPOUND_COST),
        ],
        1,
    )
    best = ops.argmax(worth, 1) + ops.range(ops.size(places)) * (3 * (LONGEST_WORD + 1))
    found = ops.max(worth, 1) > 0

    def chosen(*readings: Array) -> Array:
        """By token; UNKNOWN where there is none."""
        words = ops.where(
            found, ops.take(ops.reshape(ops.concat(readings, 1), [-1]), best), ops.integers(UNKNOWN)
        )
        slots = ops.cumsum(ops.integers(unseen), 0) * ops.integers(unseen)
        return ops.take(ops.concat([ops.integers([UNKNOWN]), words], 0), slots)

    none = stem * 0 + UNKNOWN
    first, second = chosen(stem, ending, modifier), chosen(none, none, head)
    token, part = ops.spread(1 + ops.integers(second != UNKNOWN))
    words = ops.where(
        part == 0, ops.take(ops.where(first != UNKNOWN, first, ids), token), ops.take(second, token)
    )
    return Source(words, token, ops.take(ops.integers((first != UNKNOWN) & (second == UNKNOWN)), token) == 1)
