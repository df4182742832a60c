"""Sentences in capitals or in Title Case are translated as plain ones, and then cased again."""

from collections.abc import Callable

from tf_mumt.formatting.operations import Ragged, Runs, TextOperations
from tf_mumt.formatting.words import is_letter, runs_of
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.smt.decoder.tokenizer import characters
from tf_mumt.text.segments import CAPITALS, EVERY_WORD, LONG_WORDS, PLAIN
from tf_mumt.text.stand_ins import STAND_IN

Encode = Callable[[Array], Ragged]  # strings to their pieces
LONGEST_MINOR_WORD = 4  # letters; Title Case may leave such a word small

_NOT_SMALL = rf"(?:[^\p{{Ll}}\p{{Lo}}]|[ßªº]|{STAND_IN})*"
_IN_CAPITALS = rf"{_NOT_SMALL}\p{{Lu}}{STAND_IN}?\p{{Lu}}{_NOT_SMALL}"
_TITLE_WORD = r"\p{Lu}[\pL\pM]*(?:['’-][\pL\pM]+)*"
_MINOR_WORD = rf"\p{{Ll}}{{1,{LONGEST_MINOR_WORD}}}(?:['’][\pL\pM]+)?"
_GAP = r"[^\pL\pM]"
_LIKE_A_TITLE = rf"{_GAP}*{_TITLE_WORD}(?:{_GAP}+(?:{_TITLE_WORD}|{_MINOR_WORD}))+{_GAP}*"
# As one pattern they would outgrow the memory of RE2's fast method, and TensorFlow would log that for each text.
MAYBE_CASED = _IN_CAPITALS, _LIKE_A_TITLE
_DOTTED = ".*[İıĞğ].*"  # signs of a language whose i has a dotted capital


def to_plain_case(ops: TextOperations, sentences: Array, encode: Encode) -> tuple[Array, Array]:
    """The sentences as they would usually be written, and each one's case. All fit one of MAYBE_CASED.

    A word's usual form is the one that the vocabulary spells in the fewest pieces.

    >>> encode = lambda words: Ragged.of([[0] * (1 if word in ("Berlin", "is") else 3) for word in words])
    >>> plain, cases = to_plain_case(ops, ops.strings(["IT IS BERLIN", "It Is Berlin"]), encode)
    >>> list(plain), cases.tolist() == [CAPITALS, EVERY_WORD]
    (['It is Berlin', 'It is Berlin'], True)
    """
    count, (codes, code_rows) = ops.size(sentences), ops.to_codes(sentences)
    runs = runs_of(ops, is_letter(ops, codes), code_rows)
    parts, rows = ops.from_codes(codes, runs.ids, ops.size(runs.firsts)), ops.take(code_rows, runs.firsts)
    is_word = is_letter(ops, ops.take(codes, runs.firsts))
    is_first_word = ops.running_sum(is_word, rows) == 1
    is_dotted = ops.gather(ops.matches(sentences, _DOTTED), code_rows)
    small, capital = _small_and_capital(ops, codes, runs, is_dotted)
    in_capitals = ops.matches(sentences, _IN_CAPITALS)
    part_in_capitals = ops.gather(in_capitals, rows)

    def pieces(words: Array) -> Array:
        return ops.count_by(encode(words).rows, ops.size(parts))

    usual = ops.where(is_first_word, capital, small)
    fewest = pieces(usual)
    for form in (capital, *(ops.rewrite(each, ("ss", "ß")) for each in (usual, capital))):
        size = pieces(form)
        is_better = (size < fewest) & (part_in_capitals | (form == capital))
        usual, fewest = ops.where(is_better, form, usual), ops.where(is_better, size, fewest)
    changes = is_word & (part_in_capitals | ((parts == capital) & (usual != parts)))

    is_ending = ops.matches(ops.before(parts), "['’-]") & ~ops.is_first(rows)  # as in "Dog's"
    is_later = is_word & ~is_first_word & ~is_ending
    flags = is_later, is_later & (parts == small), changes, changes & (pieces(parts) > fewest)
    counts = [ops.sum_by(each, rows, count) for each in flags]
    cases = ops.where(in_capitals, CAPITALS, _title_case(ops, *counts))
    plain = ops.join(ops.where(changes, usual, parts), rows, count)
    return ops.where(cases == PLAIN, sentences, plain), cases


def _small_and_capital(ops: TextOperations, codes: Array, runs: Runs, is_dotted: Array) -> list[Array]:
    """Each run in small letters, and so but for its first: ΟΔΟΣ gives οδος and Οδος."""
    lower = ops.where(is_dotted & (codes == ord("I")), ord("ı"), ops.lower(codes))
    return [
        ops.rewrite(ops.from_codes(each, runs.ids, ops.size(runs.firsts)), (r"(?m)(\pL)σ$", r"\1ς"))
        for each in (lower, ops.where(runs.is_first, codes, lower))
    ]


def _title_case(ops: TextOperations, words: Array, small: Array, lowered: Array, unusual: Array) -> Array:
    """Which Title Case each sentence is in, or PLAIN. German looks like it, but few of its capitals are unusual.

    The counts are of its words after the first, those of them that are small, those that would lose their capital,
    and those whose capital costs pieces. "Dogs See the Train" has 3, 1, 2 and 2; "Der Hund im Park" 3, 1, 0 and 0.
    """
    capitals = words - small
    is_sure = (unusual > 0) | ((small == 0) & (words > 2))
    is_title = is_sure & (3 * lowered > capitals) & (2 * small <= words + 1)
    is_title = is_title & ((small == 0) | (unusual > 1) | (lowered == capitals))
    return ops.where(is_title, ops.where(small > 0, LONG_WORDS, EVERY_WORD), PLAIN)


def to_case(ops: TextOperations, translations: Array, cases: Array, dotted_i: Array) -> Array:
    """Spans are still placeholders, so they keep their own. `dotted_i` is of each translation's language.

    >>> cases = ops.integers([CAPITALS, EVERY_WORD, LONG_WORDS])
    >>> list(to_case(ops, ops.strings(["die Straße hier"] * 3), cases, cases < 0))
    ['DIE STRASSE HIER', 'Die Straße Hier', 'die Straße Hier']
    """
    spelt = ops.where(cases == CAPITALS, ops.rewrite(translations, ("ß", "ss")), translations)
    codes, rows = ops.to_codes(spelt)
    letters = is_letter(ops, codes)
    is_apostrophe = ops.before(letters) & ((codes == ord("'")) | (codes == ord("’")))
    words = runs_of(ops, letters | is_apostrophe, rows)
    lengths = ops.sum_by(letters, words.ids, ops.size(words.firsts))
    is_long = ops.take(lengths, words.ids) >= LONGEST_MINOR_WORD
    case = ops.take(cases, rows)
    raised = (case == CAPITALS) | (words.is_first & ((case == EVERY_WORD) | ((case == LONG_WORDS) & is_long)))
    is_dotted = ops.gather(dotted_i | ops.matches(translations, _DOTTED), rows) & (codes == ord("i"))
    upper = ops.where(is_dotted, ord("İ"), characters(ops, ops.letters.upper, codes))
    return ops.from_codes(ops.where(raised, upper, codes), rows, ops.size(translations))
