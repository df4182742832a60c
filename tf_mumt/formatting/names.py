"""Names, and words in letters that a network never saw, go around it as placeholders.

The phrases need none of this: they copy what they do not know.
"""

import re
from operator import mul
from typing import NamedTuple

import numpy as np

from tf_mumt.formatting.operations import TEXT, Flat, TextOperations
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.smt.decoder.tables import MULTIPLIER
from tf_mumt.smt.decoder.tokenizer import LETTER, MARK, PLACEHOLDER, UNSPACED, characters, kinds_of
from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.text.rewriting import APART
from tf_mumt.text.sentences import STOPS, UNSPACED_STOPS
from tf_mumt.text.vocabulary import Vocabulary

KEY_LETTERS = 7  # a word that starts like a known one is a form of it, or a compound
_WEIGHTS = np.append(np.cumprod(np.full(KEY_LETTERS, MULTIPLIER)), 0)
_KEY_SHIFT = 33  # leaves a key that fits in int32
_FIRST, _SLOTS = ord(PLACEHOLDERS[0]), len(PLACEHOLDERS)
_END = np.iinfo(np.int32).max
# For text with APART before and after each name.
_RESTORING_RULES = (
    (
        rf"([\p{{Lu}}\p{{Ll}}]){APART}{{2}}([\p{{Lu}}\p{{Ll}}])|([\p{{Lu}}\p{{Ll}}]){APART}(\p{{Lu}})",
        r"\1\3 \2\4",
    ),
    (APART, ""),
)


class Known(NamedTuple):
    """Both ascend, and end in a value that nothing has."""

    letters: Array  # the code points that the vocabulary has pieces for
    words: Array | None  # their keys

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Known":
        letters = np.unique([ord(piece) for piece in vocabulary.pieces() if len(piece) == 1] + [_END])
        words = vocabulary.known_words
        return cls(letters.astype(np.int32), None if words is None else np.append(words, np.int32(_END)))


class NameScreen:
    """A quick test in plain Python: `mask_names` would change nothing in a segment that it passes over."""

    def __init__(self, known: Known) -> None:
        self.known, codes = known, known.letters[:-1].astype(np.int64)
        kinds, lower = kinds_of(TEXT, TEXT.letters, codes), characters(TEXT, TEXT.letters.lower, codes)
        self._lower = dict(zip(map(chr, codes.tolist()), lower.tolist(), strict=True))
        self._seen, self._weights = {" ", *self._lower}, _WEIGHTS.tolist()
        self._keys = None if known.words is None else set(known.words.tolist())
        letter, capital, within = (
            f"[\\n{re.escape(''.join(map(chr, codes[chosen].tolist())))}]"  # no class may be empty
            for chosen in (
                kinds == LETTER,
                (kinds == LETTER) & (lower != codes),
                np.isin(kinds, (LETTER, MARK)),
            )
        )
        self._capitalised = re.compile(f"(?<!{letter}){capital}{within}{{0,{KEY_LETTERS - 1}}}").findall

    def may_have_names(self, segment: str) -> bool:
        if not self._seen.issuperset(segment):
            return True
        return self._keys is not None and not self._keys.issuperset(
            map(self._key, self._capitalised(segment))
        )

    def _key(self, word: str) -> int:
        total = sum(map(mul, map(self._lower.__getitem__, word), self._weights))
        return ((total + 2**63) % 2**64 - 2**63) >> _KEY_SHIFT


class Names(NamedTuple):
    texts: Array
    slots: Array  # ascending: its segment times the number of placeholders, plus its placeholder's number


class _Words(NamedTuple):
    """Runs of letters, and the stretches between them."""

    of_character: Array
    starts: Array
    keys: Array


def word_keys(texts: Array) -> Flat:
    """Of the words in scripts with spaces."""
    codes, rows = TEXT.codes(texts)
    is_letter = TEXT.is_one_of(kinds_of(TEXT, TEXT.letters, codes), (LETTER, MARK))
    _, starts, keys = _words(TEXT, codes, rows, is_letter)
    return Flat(keys[is_letter[starts]], rows[starts][is_letter[starts]])


def mask_names(ops: TextOperations, segments: Array, known: Known) -> tuple[Array, Names]:
    """Neighbouring names share a placeholder. They take those that the segment's spans left free."""
    count, (codes, rows) = ops.size(segments), ops.codes(segments)
    kinds = kinds_of(ops, ops.letters, codes)
    unseen = ~_among(ops, known.letters, codes)
    is_base = (kinds != MARK) | ops.opens(rows)
    is_letter = (kinds == LETTER) | ((kinds == UNSPACED) & unseen)
    is_letter = ops.latest(ops.integers(is_letter), is_base) == 1
    word, starts, keys = _words(ops, codes, rows, is_letter)
    strange, sizes = (ops.sums(each, word, ops.size(starts)) for each in (unseen, word >= 0))
    if known.words is None:
        is_name = 2 * strange > sizes
    else:
        initials = ops.take(codes, starts)
        is_capital = characters(ops, ops.letters.lower, initials) != initials
        is_name = (is_capital | (strange > 0)) & ~_among(ops, known.words, keys)
    inside = is_letter & ops.gather(is_name, word)
    # A segment neither starts nor ends with a space.
    inside = inside | ((codes == ord(" ")) & ops.before(inside) & ops.after(inside))

    opens = inside & ops.opens(2 * rows + ops.integers(inside))
    spans = ops.sums(kinds == PLACEHOLDER, rows, count)
    number = ops.take(spans, rows) + ops.so_far(opens, rows) - 1
    inside, opens = inside & (number < _SLOTS), opens & (number < _SLOTS)
    kept, own, firsts = ops.nonzero(opens | ~inside), ops.nonzero(inside), ops.nonzero(opens)
    masked = ops.spell(ops.take(ops.where(opens, number + _FIRST, codes), kept), ops.take(rows, kept), count)
    name = ops.cumsum(ops.integers(opens), 0) - 1
    texts = ops.spell(ops.take(codes, own), ops.take(name, own), ops.size(firsts))
    return masked, Names(texts, ops.take(rows * _SLOTS + number, firsts))


def restore_names(ops: TextOperations, translations: Array, segments: Array, names: Names) -> Array:
    """`segments` has each translation's segment. A name that one dropped goes before its last stop."""
    count, (codes, rows) = ops.size(translations), ops.codes(translations)
    slots = ops.concat([names.slots, ops.integers([_END])], 0)
    texts = ops.concat([names.texts, ops.strings([""])], 0)
    is_placeholder = (codes >= _FIRST) & (codes < _FIRST + _SLOTS)
    slot = ops.take(segments, rows) * _SLOTS + (codes - _FIRST) * ops.integers(is_placeholder)
    is_name = is_placeholder & _among(ops, slots, slot)
    opens = is_name | ops.before(is_name) | ops.opens(rows)
    starts = ops.nonzero(opens)
    parts = ops.spell(codes, ops.cumsum(ops.integers(opens), 0) - 1, ops.size(starts))
    own = APART + ops.gather(texts, ops.search(slots, ops.take(slot, starts))) + APART
    filled = ops.join(ops.where(ops.gather(is_name, starts), own, parts), ops.take(rows, starts), count)

    firsts = ops.search(slots, segments * _SLOTS)
    row, place = ops.spread(ops.search(slots, (segments + 1) * _SLOTS) - firsts)
    name = ops.take(firsts, row) + place
    used = ops.sums(is_name, rows * _SLOTS + slot % _SLOTS, count * _SLOTS)
    dropped = ops.nonzero(ops.take(used, row * _SLOTS + ops.take(slots, name) % _SLOTS) == 0)
    late = ops.join(" " + ops.gather(texts, ops.take(name, dropped)), ops.take(row, dropped), count)
    before_stop = (f"(?m)( ?[{STOPS}{UNSPACED_STOPS}]*)\x01(.*)$", r"\2\1")
    return ops.rewrite(filled + "\x01" + late, before_stop, *_RESTORING_RULES, ("(?m)^ ", ""))


def _words(ops: TextOperations, codes: Array, rows: Array, is_letter: Array) -> _Words:
    opens = ops.opens(2 * rows + ops.integers(is_letter))
    word, starts = ops.cumsum(ops.integers(opens), 0) - 1, ops.nonzero(opens)
    place = ops.minimum(ops.range(ops.size(codes)) - ops.take(starts, word), KEY_LETTERS)
    terms = characters(ops, ops.letters.lower, codes) * ops.take(ops.integers(_WEIGHTS), place)
    return _Words(word, starts, ops.shift_right(ops.sums(terms, word, ops.size(starts)), _KEY_SHIFT))


def _among(ops: TextOperations, ascending: Array, values: Array) -> Array:
    ascending = ops.integers(ascending)
    return ops.take(ascending, ops.search(ascending, values)) == values
