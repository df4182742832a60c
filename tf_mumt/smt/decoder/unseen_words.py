"""A word with no entry is read as another form of one that has, or as a compound of two. Else it is copied."""

from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.operations import NUMPY, Array, Operations, lookup_table
from tf_mumt.smt.decoder.packing import find, take
from tf_mumt.smt.decoder.spans import phrase_keys
from tf_mumt.smt.decoder.tables import UNKNOWN, Alphabet, PhraseTable, Vocabulary
from tf_mumt.smt.decoder.tokenizer import LETTER, PLACEHOLDER, STOP, Hashes, Tokens, characters, kinds_of

LONGEST_WORD = 40
SHORTEST_STEM = 4
LONGEST_AFFIX = 3  # that a known word may lose
LONGEST_NEW_AFFIX = 4  # that the unseen one may lose, if that leaves most of it
ENDING_COST, COMPOUND_COST = 1, 3  # in letters
# A capitalised word may be a name. If it is no longer than most names, it must be very like a known one.
LONGEST_NAME, LONGEST_NAME_AFFIX, SHORTEST_NAME_STEM = 10, 2, 5
# A word that both languages capitalise is a name, if it is not common and the target has it about as often,
# and among the commoner half of its words.
COMMON_WORDS, NAME_RANK_RATIO = 900, 6
RANK_RATIO_AMONG_NOUNS = 2  # in a language that capitalises its nouns, which the other's text may quote
LONGEST_UNIT = 2
START, END, WHOLE = range(3)  # the kinds of key


class Source(NamedTuple):
    words: Array
    tokens: Array  # the token that each word stands for
    guessed: Array  # where it is another form of the token


def affix_key(hashes: Array, kind: int) -> Array:
    return hashes * 4 + kind


def affix_table(
    letters: Alphabet, source: Vocabulary, identical: np.ndarray, is_part: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A table's `affix_keys` and `affix_words`."""
    kinds = kinds_of(NUMPY, letters, source.letters[source.offsets[:-1]])
    words = np.flatnonzero((identical >= 0) & (kinds == LETTER) & (source.joins == 0)).astype(np.int32)
    (lower,) = Hashes.of(NUMPY, characters(NUMPY, letters.lower, source.letters))
    keys, values = [], []
    for cut in range(LONGEST_AFFIX + 1):  # a word that needs less cut off comes first, then a commoner one
        words = words[source.offsets[words + 1] - source.offsets[words] - cut >= SHORTEST_STEM]
        readings = [(START, words, 0, cut), (END, words, cut, 0)]
        for kind, own, front, back in readings if cut else [*readings, (WHOLE, words[is_part[words]], 0, 0)]:
            hashes = lower.between(NUMPY, source.offsets[own] + front, source.offsets[own + 1] - back)
            keys.append(affix_key(hashes, kind))
            values.append(own)
    return lookup_table(np.concatenate(keys), np.concatenate(values))


def _is_mistranslated_name(
    ops: Operations,
    letters: Alphabet,
    source: Vocabulary,
    target: Vocabulary,
    ids: Array,
    same: Array,
    best: Array,
) -> Array:
    """Where a word is a name that the table would replace by an unrelated word, as one induced from text does."""
    common = ops.minimum(ops.range(COMMON_WORDS), ops.size(source.joins) - 1)
    capitals = ops.sum(ops.integers(_is_capital(ops, letters, _initials(ops, source, common))), 0)
    ratio = ops.where(
        6 * capitals > COMMON_WORDS, *map(ops.integers, (RANK_RATIO_AMONG_NOUNS, NAME_RANK_RATIO))
    )
    own, twin, translated = (
        _initials(ops, *each) for each in ((source, ids), (target, same), (target, best))
    )
    return (
        (_is_capital(ops, letters, own) & _is_capital(ops, letters, twin))
        & ((ids > COMMON_WORDS) & (same < ops.minimum(ratio * ids, ops.size(target.joins) // 2)))
        & (own != translated)
    )


def _is_cased_word(ops: Operations, letters: Alphabet, vocabulary: Vocabulary, words: Array) -> Array:
    initials = _initials(ops, vocabulary, words)
    is_cased = characters(ops, letters.lower, initials) != characters(ops, letters.upper, initials)
    return is_cased & (kinds_of(ops, letters, initials) == LETTER)


def _best_translations(ops: Operations, table: PhraseTable, ids: Array) -> list[Array]:
    """The first word of each, and the last. They mean nothing for a word with no entry."""
    rows, found = find(ops, table.keys, phrase_keys([ids])[0])
    entries = take(ops, table.firsts, rows * ops.integers(found))
    starts, stops = ops.unstack(take(ops, table.offsets, ops.stack([entries, entries + 1])), 2)
    return ops.unstack(take(ops, table.words, ops.stack([starts, ops.maximum(stops - 1, 0)])), 2)


def _is_capital(ops: Operations, letters: Alphabet, codes: Array) -> Array:
    return characters(ops, letters.lower, codes) != characters(ops, letters.plain, codes)


def _initials(ops: Operations, vocabulary: Vocabulary, words: Array) -> Array:
    return ops.take(vocabulary.letters, ops.take(vocabulary.offsets, words))


def known_words(
    ops: Operations,
    letters: Alphabet,
    vocabulary: Vocabulary,
    target: Vocabulary,
    table: PhraseTable,
    codes: Array,
    tokens: Tokens,
    ids: Array,
) -> Source:
    sizes = tokens.ends - tokens.starts
    same = ops.maximum(ops.take(table.identical, ids), UNKNOWN)
    best_first, best_last = _best_translations(ops, table, ids)
    is_name = _is_capital(ops, letters, ops.take(codes, tokens.starts)) & _is_mistranslated_name(
        ops, letters, vocabulary, target, ids, same, best_first
    )
    # A rare word of a letter or two, after a number, is a unit if the target has it too.
    is_unit = (
        ((ops.before(tokens.kinds) == PLACEHOLDER) & (ops.before(tokens.ends) < tokens.starts))
        & ((tokens.kinds == LETTER) & (sizes <= LONGEST_UNIT))
        & ((ids > COMMON_WORDS) & (same > UNKNOWN))
    )
    # A full stop or the like does not become a word, if the target has it too.
    is_stop = (tokens.kinds == STOP) & (same > UNKNOWN) & _is_cased_word(ops, letters, target, best_last)
    is_copied = is_name | is_unit | is_stop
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

    # A name is no form of a common word. Its capital may follow a prefix, as in iPhone or eGoli.
    spelling = ops.take(codes, starts + ops.minimum(cuts, size - 1))
    capitalised = ops.max(ops.integers(_is_capital(ops, letters, spelling)), 1)[:, None] > 0
    named = capitalised & (ops.take(ops.integers(tokens.opens_sentence), places) == 0)[:, None]
    like_a_name = capitalised & (size <= LONGEST_NAME)

    def fits(words: Array) -> Array:
        return (words != UNKNOWN) & (~named | _is_capital(ops, letters, _initials(ops, vocabulary, words)))

    def is_affix(letters: Array) -> Array:
        return (letters <= LONGEST_NEW_AFFIX) & (5 * letters <= 2 * size)

    # Each reading is worth the letters that it accounts for.
    rest = size - cuts
    lost = ops.take(vocabulary.offsets, stem + 1) - ops.take(vocabulary.offsets, stem) - cuts
    inflected = (cuts >= SHORTEST_NAME_STEM) & (rest + lost <= LONGEST_NAME_AFFIX)
    twins = ops.maximum(ops.take(table.identical, stem), UNKNOWN)
    inflected = inflected & ~_is_capital(ops, letters, _initials(ops, target, twins))
    worth = ops.concat(
        [
            ops.integers(fits(stem) & is_affix(rest) & (inflected | ~like_a_name)) * cuts,
            ops.integers(fits(ending) & is_affix(cuts) & ~named & ~like_a_name) * (rest - ENDING_COST),
            ops.integers(fits(head) & (modifier != UNKNOWN) & ~like_a_name) * (size - COMPOUND_COST),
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
        part == 0,
        ops.take(ops.where(is_copied | (first != UNKNOWN), first, ids), token),
        ops.take(second, token),
    )
    return Source(words, token, ops.take(ops.integers((first != UNKNOWN) & (second == UNKNOWN)), token) == 1)
