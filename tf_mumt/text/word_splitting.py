"""What counts as a word in a lexicon or a word list."""

import regex

from tf_mumt.text.stand_ins import CAPITAL_DOTLESS_I

# Scripts written without spaces: there, each character counts as a word.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--[{UNSPACED}]]"
is_letter = regex.compile(_LETTER, regex.V1).match
# An apostrophe goes with the short side: l' homme, man 's.
_WORD = regex.compile(
    rf"{_LETTER}{{1,2}}['’](?={_LETTER}{{2}})|(?<={_LETTER})['’]{_LETTER}+|{_LETTER}+(?:-{_LETTER}+)*|\S\p{{M}}*",
    regex.V1,
)
find_words = _WORD.finditer


def split_words(text: str) -> list[str]:
    return [text] if text.isascii() and text.isalpha() else _WORD.findall(text)


def fold(word: str) -> str:
    return word.replace(CAPITAL_DOTLESS_I, "ı").lower().replace("’", "'")
