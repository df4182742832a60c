"""Code points to tokens. Punctuation carries its own spacing, so the text can be put together again."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from tf_mumt.smt.decoder.operations import NUMPY, Array, Operations, lookup_table
from tf_mumt.smt.decoder.tables import MULTIPLIER, UNKNOWN, Alphabet, Vocabulary
from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.text.stand_ins import CAPITAL_DOTLESS_I

SYMBOL, SPACE, LINE_FEED, LETTER, MARK, UNSPACED, APOSTROPHE, STOP, PLACEHOLDER = range(9)
PUNCTUATION = (SYMBOL, APOSTROPHE, STOP)
WORDS = (LETTER, UNSPACED)
LAST_CODE = 0x20000  # an ideograph, which stands for all later code points too
LONGEST_ABBREVIATION = 3
_INVERSE = (pow(MULTIPLIER, -1, 2**64) + 2**63) % 2**64 - 2**63
_PATTERNS = {  # later ones prevail
    LETTER: r"[\p{L}\p{N}]",
    UNSPACED: r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}\p{Tibetan}ー]",
    MARK: r"[\p{M}\u200c\u200d\xad]",
    STOP: r"\p{Sentence_Terminal}",
    APOSTROPHE: "['’]",
    SPACE: r"\s",
    LINE_FEED: "\n",
    PLACEHOLDER: f"[{''.join(PLACEHOLDERS)}]",
}


@cache
def alphabet() -> Alphabet:
    plain = np.arange(LAST_CODE + 1, dtype=np.int32)
    characters = "".join(map(chr, range(LAST_CODE + 1)))
    kinds = np.full(len(plain), SYMBOL, np.int8)
    for kind, pattern in _PATTERNS.items():
        for run in regex.finditer(f"{pattern}+", characters):
            kinds[run.start() : run.end()] = kind
    plain[kinds == APOSTROPHE], plain[kinds == PLACEHOLDER] = ord("'"), ord(PLACEHOLDERS[0])
    lower, upper = plain.copy(), np.arange(LAST_CODE + 1, dtype=np.int32)
    for cased in regex.findall(r"\p{Cased}", characters):
        lower[ord(cased)], upper[ord(cased)] = ord(cased.lower()[0]), ord(cased.title()[0])
    lower[ord(CAPITAL_DOTLESS_I)] = ord("ı")
    return Alphabet(kinds, plain, lower, upper)


def to_codes(lines: Sequence[str]) -> np.ndarray:
    """With a line feed before each line and after the last. Lines hold none of their own."""
    return np.frombuffer("\n".join(["", *lines, ""]).encode("utf-32-le"), "<i4").astype(np.int64)


def to_text(codes: np.ndarray) -> str:
    return codes.astype("<i4").tobytes().decode("utf-32-le")


class Hashes(NamedTuple):
    """Gives the hash of any stretch of a text."""

    sums: Array
    inverses: Array

    @classmethod
    def of(cls, ops: Operations, *texts: Array) -> list["Hashes"]:
        zeros = texts[0] * 0
        powers, inverses = (ops.cumprod(zeros + factor, 0) for factor in (MULTIPLIER, _INVERSE))
        return [cls(ops.totals((text + 1) * powers), inverses) for text in texts]

    def between(self, ops: Operations, starts: Array, ends: Array) -> Array:
        return (ops.take(self.sums, ends) - ops.take(self.sums, starts)) * ops.take(self.inverses, starts)


class Tokens(NamedTuple):
    starts: Array
    ends: Array
    kinds: Array
    joins: Array
    opens_sentence: Array
    keys: Array
    lower_keys: Array
    lower: Hashes  # of the text in lower case


def characters(ops: Operations, table: Array, codes: Array) -> Array:
    """A case or spelling map, applied."""
    return ops.where(codes < LAST_CODE, ops.take(table, ops.minimum(codes, LAST_CODE)), codes)


def kinds_of(ops: Operations, letters: Alphabet, codes: Array) -> Array:
    return ops.take(letters.kinds, ops.minimum(codes, LAST_CODE))


def tokenize(ops: Operations, letters: Alphabet, codes: Array) -> Tokens:
    """A token is a run of letters, or any other character with its marks. Line feeds are tokens too."""
    kinds = kinds_of(ops, letters, codes)
    is_mark = kinds == MARK
    kinds = ops.latest(kinds, ~is_mark)
    kinds = ops.where(is_mark & ops.is_one_of(kinds, (SPACE, LINE_FEED)), ops.integers(LETTER), kinds)
    # Where words have no spaces between them, a space is punctuation.
    is_pause = (kinds == SPACE) & (ops.before(kinds) == UNSPACED) & (ops.after(kinds) == UNSPACED)
    kinds = ops.where(is_pause, ops.integers(SYMBOL), kinds)
    previous = ops.before(kinds)
    bounds = ops.nonzero((kinds != previous) | ~(is_mark | (kinds == LETTER)))
    kept = ops.nonzero(ops.take(kinds, bounds) != SPACE)
    starts = ops.take(bounds, kept)
    ends = ops.take(ops.concat([bounds, ops.integers([0]) + ops.size(codes)], 0), kept + 1)
    starts, ends, own = _attach_apostrophes(ops, starts, ends, ops.take(kinds, starts))

    first, last = ops.take(kinds, starts), ops.take(kinds, ends - 1)
    left, right = ops.take(previous, starts), ops.take(ops.after(kinds), ends - 1)
    words = (*WORDS, PLACEHOLDER)
    joins_left = (ops.is_one_of(first, PUNCTUATION) & ~ops.is_one_of(left, (SPACE, LINE_FEED))) | (
        (first == PLACEHOLDER) & ops.is_one_of(left, words)
    )
    joins_right = (ops.is_one_of(last, PUNCTUATION) & ops.is_one_of(right, words)) | (
        (last == PLACEHOLDER) & ops.is_one_of(right, WORDS)
    )
    joins = ops.integers(joins_left) + 2 * ops.integers(joins_right)
    plain, lower = Hashes.of(
        ops, characters(ops, letters.plain, codes), characters(ops, letters.lower, codes)
    )
    keys, lower_keys = (
        token_keys(each.between(ops, starts, ends), joins, each is lower) for each in (plain, lower)
    )
    return Tokens(
        starts, ends, own, joins, sentence_openers(ops, own, ends - starts), keys, lower_keys, lower
    )


def word_starts(ops: Operations, kinds: Array) -> Array:
    """Where a run of letters starts, or any other character but a space or a mark. Simpler than tokens."""
    goes_on = (kinds == LETTER) & ops.is_one_of(ops.before(kinds), (LETTER, MARK))
    is_new = ~goes_on & ((kinds != MARK) | ops.is_one_of(ops.before(kinds), (SPACE, LINE_FEED)))
    return is_new & ~ops.is_one_of(kinds, (SPACE, LINE_FEED))


def token_keys(hashes: Array, joins: Array, in_lower_case: bool) -> Array:
    return hashes * 8 + 2 * joins + int(in_lower_case)


def _attach_apostrophes(
    ops: Operations, starts: Array, ends: Array, kinds: Array
) -> tuple[Array, Array, Array]:
    """One inside a word goes with the short side: l' homme, man 's."""
    left, right = ops.before(ends - starts), ops.after(ends - starts)
    inside = (
        (kinds == APOSTROPHE)
        & ((ops.before(kinds) == LETTER) & (ops.before(ends) == starts))
        & ((ops.after(kinds) == LETTER) & (ops.after(starts) == ends))
    )
    to_left = inside & ((right > 2) | ((right == 2) & (left <= 2)))
    opens = ~to_left & ~ops.before(inside & ~to_left)
    kept = ops.nonzero(opens)
    kinds = ops.where(inside, ops.integers(LETTER), kinds)
    return ops.take(starts, kept), ops.take(ends, ops.nonzero(ops.after(opens))), ops.take(kinds, kept)


def sentence_openers(ops: Operations, kinds: Array, lengths: Array) -> Array:
    """The first word or placeholder of each line, and of each further sentence that clearly starts one."""
    closes = (kinds == LINE_FEED) | ((kinds == STOP) & (ops.before(lengths) > LONGEST_ABBREVIATION))
    is_word = ops.is_one_of(kinds, (*WORDS, PLACEHOLDER))
    so_far = ops.cumsum(ops.integers(is_word), 0)
    return is_word & (so_far == ops.latest(so_far, closes) + 1)


def word_table(
    letters: Alphabet, codes: np.ndarray, offsets: np.ndarray, joins: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A vocabulary's `keys` and `ids`, from its spellings."""
    both = Hashes.of(NUMPY, *(characters(NUMPY, each, codes) for each in (letters.plain, letters.lower)))
    keys = [
        token_keys(each.between(NUMPY, offsets[:-1], offsets[1:]), joins, each is both[1]) for each in both
    ]
    return lookup_table(np.concatenate(keys), np.tile(np.arange(len(joins)), 2))


def word_ids(ops: Operations, vocabulary: Vocabulary, tokens: Tokens) -> Array:
    """Truecased: a word that opens a sentence, or is in an unusual case, gets the id of its usual form."""
    usual = ops.find(vocabulary.keys, vocabulary.ids, tokens.lower_keys, ops.integers(UNKNOWN))
    return ops.where(
        tokens.opens_sentence, usual, ops.find(vocabulary.keys, vocabulary.ids, tokens.keys, usual)
    )
