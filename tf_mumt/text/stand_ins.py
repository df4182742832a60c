"""Characters that stand, inside a model, for what a language spells with digits or punctuation.

To Unicode each is what its mark is to the language: a small letter, a capital or a full stop. So the rules for words,
spans, case and sentences hold for every orthography. They are Latin, since a vocabulary's pieces keep to one script.
"""

import string

APOSTROPHES = "'’‘ʼʻ´`"
MARKS = string.digits + APOSTROPHES + '!"#$%&*+-/:;=?@\\^_|~' + "⁰¹²³⁴⁵⁶⁷⁸⁹₁₂₃₄₅·°¨˜¿¡§†‡≠"
# Obsolete phonetic letters, with no capitals.
_LETTERS = [chr(code) for code in (*range(0xAB30, 0xAB53), *range(0x1D7F, 0x1D8E), *range(0x1D8F, 0x1D9B))]
STAND_INS = dict(zip(MARKS, _LETTERS, strict=True))
STAND_IN = r"[\x{ab30}-\x{ab52}\x{1d7f}-\x{1d8d}\x{1d8f}-\x{1d9a}]"  # for RE2
CAPITAL_DOTLESS_I = "Ꞽ"  # an I whose small letter is ı
TYPED_STOP = "꛳"  # such as :: or |
TIE = "⁀"  # makes one span of a number and its ending

_SPELT_OUT = str.maketrans(
    {letter: mark for mark, letter in STAND_INS.items()} | {CAPITAL_DOTLESS_I: "I", TYPED_STOP: ".", TIE: ""}
)


def spelt_out(text: str) -> str:
    """A model's own words, for people to read."""
    return text.translate(_SPELT_OUT)
