"""From the marks that a language spells with to their stand-ins, and back."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from tf_mumt.formatting.operations import TextOperations
from tf_mumt.formatting.words import runs_of
from tf_mumt.formatting.writing.parts import Parts, is_among, literal
from tf_mumt.smt.decoder.operations import Array, lookup_table
from tf_mumt.smt.decoder.tokenizer import LETTER, LINE_FEED, MARK, STOP
from tf_mumt.text.orthography import ANY_LETTER, Orthography, Places
from tf_mumt.text.rewriting import Rule
from tf_mumt.text.sentences import STOPS, UNSPACED_STOPS
from tf_mumt.text.stand_ins import CAPITAL_DOTLESS_I, MARKS, STAND_INS, TIE, TYPED_STOP

# A mark's context is one of these, or for one that ends a word the letter before it.
ANYWHERE, FIRST, INSIDE, LAST = range(4)
_CODES = 2**21
_EVERYWHERE = Places(first=True, inside=True, last_after=ANY_LETTER)


class Letters:
    def __init__(self, orthographies: Sequence[Orthography]) -> None:
        entries = [
            (_key(language, ord(mark), context), ord(stand_in))
            for language, orthography in enumerate(orthographies)
            for mark, stand_in, places in _marks(orthography)
            for context in _contexts(places)
        ]
        self._table = lookup_table(*np.array(entries, np.int64).T) if entries else None

    def read(self, ops: TextOperations, parts: Parts, languages: Array) -> Array:
        """The parts' texts. A span is a word if it has only letters and marks that may be letters.

        >>> letters = Letters([Orthography(letters={"3": Places(first=True, inside=True)})])
        >>> parts = parts_of(ops, ops.strings(["3ouge A3b mp3 23e 3"]))
        >>> "".join(letters.read(ops, parts, ops.integers([0])))
        'ꬳouge Aꬳb mp3 23e 3'
        """
        if self._table is None:
            return parts.texts
        keys, stand_ins = map(ops.integers, self._table)
        count, (codes, part) = ops.size(parts.texts), ops.to_codes(parts.texts)
        rows, kinds = ops.take(parts.rows, part), ops.kinds(codes)
        own = _key(ops.take(languages, rows), codes, 0)

        def stand_in(context: Array) -> Array:
            return ops.find(keys, stand_ins, own + context, ops.integers(0))

        is_mark = stand_in(ANYWHERE) > 0
        is_letter = ops.is_one_of(kinds, (LETTER, MARK)) & ~is_mark & ~is_among(ops, codes, MARKS)
        is_word = parts.is_prose | (ops.sum_by(~is_letter & ~is_mark, part, count) == 0)
        is_mark = is_mark & ops.gather(is_word, part)

        # Neighbouring marks have one place in their word.
        runs, opens_row = runs_of(ops, is_mark, rows), ops.is_first(rows)
        closes_row = ops.after(opens_row) | (ops.range(ops.size(rows)) == ops.size(rows) - 1)
        closes_run = ops.after(runs.is_first) | closes_row
        follows, precedes = (
            ops.take(ops.sum_by(flags, runs.ids, ops.size(runs.firsts)), runs.ids) > 0
            for flags in (
                runs.is_first & ops.before(is_letter) & ~opens_row,
                closes_run & ops.after(is_letter) & ~closes_row,
            )
        )
        previous = ops.before(ops.latest(ops.lower(codes), (kinds != MARK) | opens_row))
        ends_line = (kinds == STOP) & (closes_row | (ops.after(kinds) == LINE_FEED))
        last = ops.where(follows & ~ends_line, ops.maximum(stand_in(LAST), stand_in(previous)), 0)
        found = ops.where(precedes, stand_in(ops.where(follows, INSIDE, FIRST)), last)
        return ops.from_codes(ops.where(is_mark & (found > 0), found, codes), part, count)


def folding_rules(orthography: Orthography) -> Iterator[Rule]:
    """Before spans and tags are found, which backticks and typed guillemets look like."""
    if others := orthography.apostrophes[1:]:
        inside = (rf"([\pL\pM])[{literal(others)}](\pL)", rf"\1{orthography.apostrophes[0]}\2")
        yield from (inside, inside)  # one match takes the start of the next
    if "<<" in map(str.strip, orthography.quotes):
        yield from (("<<", "“"), (r"(?m)>>([^>]|$)", r"”\1"))


def prose_rules(orthography: Orthography) -> Iterator[Rule]:
    """For prose with its letters read."""
    plain = _plain_stop(orthography)
    if stops := sorted((stop for stop in orthography.stops if stop != plain), key=len, reverse=True):
        own = literal("".join(stops))
        after = r"""$|[\s\p{Z}\p{Pe}\p{Pf}\p{Pi}"'>\p{Lo}]"""
        pattern = rf"(?m)(^|[^{own}\n])(?:{'|'.join(map(literal, stops))})({after})"
        yield pattern, rf"\1{plain}\2"
    for mark in orthography.letters:
        if before := [literal(clitic[:-1]) for clitic in orthography.clitics if clitic[-1] == mark]:
            yield rf"(?m)((?:^|[^\pL\pM\n])(?i:{'|'.join(before)})){STAND_INS[mark]}(\pL)", rf"\1{mark}\2"
        if after_mark := [literal(clitic[1:]) for clitic in orthography.clitics if clitic[0] == mark]:
            yield rf"(?m)(\pL){STAND_INS[mark]}((?i:{'|'.join(after_mark)})(?:$|[^\pL\pM\n]))", rf"\1{mark}\2"
    if "<" in map(str.strip, orthography.quotes[2:]):
        yield from (("<", "‹"), (">", "›"))


def sign_of_reading(orthography: Orthography) -> str:
    """A pattern that every text has whose letters or stops would change."""
    marks = [mark for mark, _, _ in _marks(orthography)] + [*orthography.apostrophes[1:]]
    marks += [stop for stop in orthography.stops if stop != _plain_stop(orthography)]
    marks += ["<", ">"] * any(mark.strip() in ("<", "<<") for mark in orthography.quotes)
    return "|".join(map(literal, [*marks, TYPED_STOP]))


def naming_rules(orthographies: Sequence[Orthography], target: Orthography) -> Iterator[Rule]:
    """For copied words with a mark that the target does not spell with. One among capitals may be a code's."""
    for each in orthographies:
        for mark, letter in each.in_names.items():
            if mark in each.letters and mark not in target.letters:
                own = STAND_INS[mark]
                yield rf"(\p{{Ll}}\pM*){own}", rf"\1{letter}"
                yield rf"{own}(\p{{Ll}})", rf"{letter}\1"


def spelling_rules(orthographies: Sequence[Orthography]) -> list[Rule]:
    """Every language's marks come back in any, since a word may have been copied."""
    marks = {stand_in: mark for each in orthographies for mark, stand_in, _ in reversed([*_marks(each)])}
    return [*((stand_in, mark.replace("\\", "\\\\")) for stand_in, mark in marks.items()), (TIE, "")]


def stop_rules(orthography: Orthography) -> list[Rule]:
    return [(TYPED_STOP, orthography.stops[0].replace("\\", "\\\\"))]


def _plain_stop(orthography: Orthography) -> str:
    usual = orthography.stops[0]
    return usual if usual in set(STOPS + UNSPACED_STOPS) else TYPED_STOP


def _marks(orthography: Orthography) -> Iterator[tuple[str, str, Places]]:
    """Each with its stand-in. A look-alike shares its letter's, unless the language quotes with it."""
    for mark, places in orthography.letters.items():
        yield mark, STAND_INS[mark], places
        if orthography.apostrophes.startswith(mark):
            outer = "".join(orthography.quotes[:2])
            yield from (
                (each, STAND_INS[mark], places) for each in orthography.apostrophes if each not in outer
            )
    if orthography.dotted_i:
        yield "I", CAPITAL_DOTLESS_I, _EVERYWHERE


def _contexts(places: Places) -> Iterator[int]:
    yield from (ANYWHERE, *[FIRST] * places.first, *[INSIDE] * places.inside)
    if places.last_after == ANY_LETTER:
        yield LAST
    else:
        yield from (code for letter in places.last_after for code in (ord(letter), *_accented()[letter]))


@cache
def _accented() -> dict[str, list[int]]:
    """The code points that are composed from each letter."""
    composed = defaultdict(list)
    for code in range(0xC0, 0x2000):
        composed[unicodedata.normalize("NFD", chr(code))[0]].append(code)
    return composed


def _key(language: Array, code: Array, context: Array) -> Array:
    return (language * _CODES + code) * _CODES + context
