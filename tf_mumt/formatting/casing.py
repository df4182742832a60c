"""Sentences in capitals or in Title Case are translated as plain ones, and then cased again."""

from collections.abc import Callable

from tf_mumt.formatting.operations import Flat, TextOperations
from tf_mumt.formatting.words import cut_at_words
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.smt.decoder.tokenizer import LETTER, MARK, characters, kinds_of
from tf_mumt.text.segments import CAPITALS, EVERY_WORD, LONG_WORDS, PLAIN

Encode = Callable[[Array], Flat]  # strings to their pieces
LONGEST_MINOR_WORD = 4  # letters; Title Case may leave such a word small

_IN_CAPITALS = r"(?:[^\p{Ll}\p{Lo}]|[ßªº])*\p{Lu}{2}(?:[^\p{Ll}\p{Lo}]|[ßªº])*"
_TITLE_WORD = r"\p{Lu}[\pL\pM]*(?:['’-][\pL\pM]+)*"
_MINOR_WORD = rf"\p{{Ll}}{{1,{LONGEST_MINOR_WORD}}}(?:['’][\pL\pM]+)?"
_GAP = r"[^\pL\pM]"
_LIKE_A_TITLE = rf"{_GAP}*{_TITLE_WORD}(?:{_GAP}+(?:{_TITLE_WORD}|{_MINOR_WORD}))+{_GAP}*"
MAYBE_CASED = f"{_IN_CAPITALS}|{_LIKE_A_TITLE}"
_DOTTED = ".*[İıĞğ].*"  # signs of a language whose i has a dotted capital


def to_plain_case(ops: TextOperations, sentences: Array, encode: Encode) -> tuple[Array, Array]:
    """The sentences as they would usually be written, and each one's case. All are MAYBE_CASED.

    A word's usual form is the one that the vocabulary spells in the fewest pieces.
    """
    count = ops.size(sentences)
    shouts = ops.matches(sentences, _IN_CAPITALS)
    (parts, rows), is_word = cut_at_words(ops, sentences)
    dotted = ops.gather(ops.matches(sentences, _DOTTED), rows)
    codes, part = ops.codes(parts)
    lower = characters(ops, ops.letters.lower, codes)
    lower = ops.where(ops.gather(dotted, part) & (codes == ord("I")), lower * 0 + ord("ı"), lower)
    small, capital = (
        ops.rewrite(ops.spell(each, part, ops.size(parts)), (r"(?m)(\pL)σ$", r"\1ς"))
        for each in (lower, ops.where(ops.opens(part), codes, lower))
    )

    def pieces(words: Array) -> Array:
        found = encode(words).rows
        return ops.sums(found >= 0, found, ops.size(parts))

    is_first = ops.so_far(is_word, rows) == 1
    in_capitals = ops.gather(shouts, rows)
    best, fewest = ops.where(is_first, capital, small), None
    for form in (best, capital, *(ops.rewrite(each, ("ss", "ß")) for each in (best, capital))):
        size = pieces(form)
        better = size >= 0 if fewest is None else (size < fewest) & (in_capitals | (form == capital))
        best, fewest = (
            ops.where(better, form, best),
            size if fewest is None else ops.where(better, size, fewest),
        )
    changed = is_word & (in_capitals | ((parts == capital) & (best != parts)))

    # German has sentences that look like titles, but few of their capitals are unusual.
    after_sign = ops.matches(ops.before(parts), "['’-]") & ~ops.opens(rows)
    later = is_word & ~is_first & ~after_sign
    minor = ops.sums(later & (parts == small), rows, count)
    lowered, words = ops.sums(changed, rows, count), ops.sums(later, rows, count)
    surely = ops.sums(changed & (pieces(parts) > fewest), rows, count)
    is_sure = (surely > 0) | ((minor == 0) & (words > 2))
    is_title = is_sure & (3 * lowered > words - minor) & (2 * minor <= words + 1)
    is_title = is_title & ((minor == 0) | (surely > 1) | (lowered == words - minor))
    title = ops.where(minor > 0, minor * 0 + LONG_WORDS, minor * 0 + EVERY_WORD)
    cases = ops.where(shouts, minor * 0 + CAPITALS, title * ops.integers(is_title))
    plain = ops.join(ops.where(changed, best, parts), rows, count)
    return ops.where(cases == PLAIN, sentences, plain), cases


def to_case(ops: TextOperations, translations: Array, cases: Array) -> Array:
    """Spans are still placeholders, so they keep their own."""
    sharp = ops.rewrite(translations, ("ß", "ss"))
    codes, rows = ops.codes(ops.where(cases == CAPITALS, sharp, translations))
    is_letter = ops.is_one_of(kinds_of(ops, ops.letters, codes), (LETTER, MARK))
    in_word = is_letter | (ops.before(is_letter) & ((codes == ord("'")) | (codes == ord("’"))))
    opens = ops.opens(2 * rows + ops.integers(in_word))
    word = ops.cumsum(ops.integers(opens), 0) - 1
    is_long = ops.take(ops.sums(is_letter, word, ops.size(word)), word) >= LONGEST_MINOR_WORD
    case = ops.take(cases, rows)
    raised = (case == CAPITALS) | (opens & ((case == EVERY_WORD) | ((case == LONG_WORDS) & is_long)))
    upper = characters(ops, ops.letters.upper, codes)
    dotted = ops.gather(ops.matches(translations, _DOTTED), rows) & (codes == ord("i"))
    upper = ops.where(dotted, upper * 0 + ord("İ"), upper)
    return ops.spell(ops.where(raised, upper, codes), rows, ops.size(translations))
