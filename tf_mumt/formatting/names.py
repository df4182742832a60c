"""Names, and words in letters that a network never saw, go around it as placeholders.

The phrases need none of this: they copy what they do not know.
"""

import re
from operator import mul
from typing import NamedTuple

import numpy as np

from tf_mumt.formatting.operations import TEXT, Ragged, Runs, TextOperations
from tf_mumt.formatting.words import is_letter, places_within, runs_of
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.smt.decoder.tables import MULTIPLIER
from tf_mumt.smt.decoder.tokenizer import LETTER, MARK, PLACEHOLDER, UNSPACED
from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.text.rewriting import APART, FENCE
from tf_mumt.text.sentences import STOPS, UNSPACED_STOPS
from tf_mumt.text.vocabulary import Vocabulary

KEY_LETTERS = 7  # a word that starts like a known one is a form of it, or a compound
_WEIGHTS = np.append(np.cumprod(np.full(KEY_LETTERS, MULTIPLIER)), 0)
_KEY_SHIFT = 33  # leaves a key that fits in int32
_FIRST, _SLOTS = ord(PLACEHOLDERS[0]), len(PLACEHOLDERS)
_END = np.iinfo(np.int32).max
_CASED = r"([\p{Lu}\p{Ll}])"
# For text with APART before and after each name.
_RESTORING_RULES = ((rf"{_CASED}{APART}{{2}}{_CASED}|{_CASED}{APART}(\p{{Lu}})", r"\1\3 \2\4"), (APART, ""))


class Known(NamedTuple):
    """Both ascend, and end in a value that nothing has."""

    letters: Array  # the code points that the vocabulary has pieces for
    words: Array | None  # their keys

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Known":
        letters = sorted({ord(piece) for piece in vocabulary.pieces() if len(piece) == 1} | {_END})
        words = vocabulary.known_words
        return cls(np.array(letters, np.int32), None if words is None else np.append(words, np.int32(_END)))


class NameScreen:
    """A quick test in plain Python: `mask_names` would change nothing in a segment that it passes over."""

    def __init__(self, known: Known) -> None:
        self.known, codes = known, known.letters[:-1].astype(np.int64)
        kinds, lower = TEXT.kinds(codes), TEXT.lower(codes)
        self._lower = dict(zip(map(chr, codes.tolist()), lower.tolist(), strict=True))
        self._seen, self._weights = {" ", *self._lower}, _WEIGHTS.tolist()
        self._keys = None if known.words is None else set(known.words.tolist())
        classes = kinds == LETTER, (kinds == LETTER) & (lower != codes), np.isin(kinds, (LETTER, MARK))
        members = ("".join(map(chr, codes[chosen].tolist())) for chosen in classes)
        letter, capital, within = (f"[\\n{re.escape(each)}]" for each in members)  # no class may be empty
        self._capitalised = re.compile(f"(?<!{letter}){capital}{within}{{0,{KEY_LETTERS - 1}}}").findall

    def may_have_names(self, segment: str) -> bool:
        if not self._seen.issuperset(segment):
            return True
        keys = self._keys
        return keys is not None and not keys.issuperset(map(self._key, self._capitalised(segment)))

    def _key(self, word: str) -> int:
        total = sum(map(mul, map(self._lower.__getitem__, word), self._weights))
        return ((total + 2**63) % 2**64 - 2**63) >> _KEY_SHIFT


class Names(NamedTuple):
    texts: Array
    slots: Array  # ascending: its segment times the number of placeholders, plus its placeholder's number


def word_keys(texts: Array) -> Ragged:
    """Of the words in scripts with spaces."""
    codes, rows = TEXT.to_codes(texts)
    runs = runs_of(TEXT, is_letter(TEXT, codes), rows)
    is_word = is_letter(TEXT, codes[runs.firsts])
    return Ragged(_keys(TEXT, codes, runs)[is_word], rows[runs.firsts][is_word])


def mask_names(ops: TextOperations, segments: Array, known: Known) -> tuple[Array, Names]:
    r"""Neighbouring names share a placeholder. They take those that the segment's spans left free.

    >>> known = Known(np.append(np.arange(128), _END), np.array([_END]))
    >>> masked, names = mask_names(ops, ops.strings(["ask Ana Okot or Ben"]), known)
    >>> masked[0], list(names.texts)
    ('ask \ue000 or \ue001', ['Ana Okot', 'Ben'])
    """
    count, (codes, rows) = ops.size(segments), ops.to_codes(segments)
    in_name = _is_in_name(ops, codes, rows, known)
    # A segment neither starts nor ends with a space.
    in_name = in_name | ((codes == ord(" ")) & ops.before(in_name) & ops.after(in_name))
    opens_name = in_name & runs_of(ops, in_name, rows).is_first
    spans = ops.sum_by(ops.kinds(codes) == PLACEHOLDER, rows, count)
    number = ops.take(spans, rows) + ops.running_sum(opens_name, rows) - 1
    in_name, names = in_name & (number < _SLOTS), ops.runs(opens_name & (number < _SLOTS))

    kept, hidden = ops.nonzero(names.is_first | ~in_name), ops.nonzero(in_name)
    masked = ops.take(ops.where(names.is_first, _FIRST + number, codes), kept)
    texts = ops.from_codes(ops.take(codes, hidden), ops.take(names.ids, hidden), ops.size(names.firsts))
    slots = ops.take(rows * _SLOTS + number, names.firsts)
    return ops.from_codes(masked, ops.take(rows, kept), count), Names(texts, slots)


def _is_in_name(ops: TextOperations, codes: Array, rows: Array, known: Known) -> Array:
    """A name is an unknown word with a capital or an unseen letter. With no known words, one of mostly unseen."""
    kinds, is_unseen = ops.kinds(codes), ~_among(ops, known.letters, codes)
    letters = ops.integers((kinds == LETTER) | ((kinds == UNSPACED) & is_unseen))
    in_word = ops.latest(letters, (kinds != MARK) | ops.is_first(rows)) == 1  # a mark goes with its letter
    words = runs_of(ops, in_word, rows)
    unseen = ops.sum_by(is_unseen, words.ids, ops.size(words.firsts))
    if known.words is None:
        is_name = 2 * unseen > ops.count_by(words.ids, ops.size(words.firsts))
    else:
        initials = ops.take(codes, words.firsts)
        is_known = _among(ops, known.words, _keys(ops, codes, words))
        is_name = ((ops.lower(initials) != initials) | (unseen > 0)) & ~is_known
    return in_word & ops.gather(is_name, words.ids)


def restore_names(ops: TextOperations, translations: Array, segments: Array, names: Names) -> Array:
    r"""`segments` has each translation's segment. A name that one dropped goes before its last stop.

    >>> names = Names(ops.strings(["Ana", "Ben"]), ops.integers([0, 1]))
    >>> restore_names(ops, ops.strings(["frag \ue001 oder."]), ops.integers([0]), names)[0]
    'frag Ben oder Ana.'
    """
    count, (codes, rows) = ops.size(translations), ops.to_codes(translations)
    slots = ops.concat([names.slots, ops.integers([_END])], 0)
    texts = ops.concat([names.texts, ops.strings([""])], 0)
    is_placeholder = (codes >= _FIRST) & (codes < _FIRST + _SLOTS)
    number = ops.where(is_placeholder, codes - _FIRST, 0)
    slot = ops.take(segments, rows) * _SLOTS + number
    is_name = is_placeholder & _among(ops, slots, slot)
    _, part, firsts = ops.runs(is_name | ops.before(is_name) | ops.is_first(rows))
    written = APART + ops.gather(texts, ops.search(slots, ops.take(slot, firsts))) + APART
    parts = ops.where(ops.gather(is_name, firsts), written, ops.from_codes(codes, part, ops.size(firsts)))
    filled = ops.join(parts, ops.take(rows, firsts), count)

    first_names = ops.search(slots, segments * _SLOTS)
    row, place = ops.spread(ops.search(slots, (segments + 1) * _SLOTS) - first_names)
    name = ops.take(first_names, row) + place  # every name that each translation should have
    uses = ops.sum_by(is_name, rows * _SLOTS + number, count * _SLOTS)
    dropped = ops.nonzero(ops.take(uses, row * _SLOTS + ops.take(slots, name) % _SLOTS) == 0)
    late = ops.join(" " + ops.gather(texts, ops.take(name, dropped)), ops.take(row, dropped), count)
    before_stop = (f"(?m)( ?[{STOPS}{UNSPACED_STOPS}]*){FENCE}(.*)$", r"\2\1")
    return ops.rewrite(filled + FENCE + late, before_stop, *_RESTORING_RULES, ("(?m)^ ", ""))


def _keys(ops: TextOperations, codes: Array, words: Runs) -> Array:
    """A hash of each word's first letters, in any case."""
    weights = ops.take(ops.integers(_WEIGHTS), ops.minimum(places_within(ops, words), KEY_LETTERS))
    totals = ops.sum_by(ops.lower(codes) * weights, words.ids, ops.size(words.firsts))
    return ops.shift_right(totals, _KEY_SHIFT)


def _among(ops: TextOperations, ascending: Array, values: Array) -> Array:
    ascending = ops.integers(ascending)
    return ops.take(ascending, ops.search(ascending, values)) == values
