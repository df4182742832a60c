"""One spelling for each text, so that how a file was saved does not change what is learnt."""

import re
import unicodedata
from collections.abc import Sequence

import regex

from tf_mumt.text.pieces import NUMBER_MARK
from tf_mumt.text.rewriting import rewrite

_SPACING = re.compile(r"[ \t\n]{2,}|[\t\n]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Unicode normalisation takes quadratic time in a run of marks, and no writing has runs like this.
_PILE_OF_MARKS = regex.compile(r"(?<!\p{M})\p{M}{500}")

_ALPHABETIC = r"[\p{Latin}\p{Cyrillic}\p{Greek}]"
# Joiners are part of the spelling in other scripts, and the zero-width space parts words in Thai or Khmer.
INVISIBLE_RULES = (
    (r"[\x{feff}\x{ad}\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2060}-\x{2064}\x{2066}-\x{2069}]", ""),
    (NUMBER_MARK, ""),
    (r"(?m)(^|[^\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\x{200b}])\x{200b}+", r"\1"),
    (rf"({_ALPHABETIC})[\x{{200c}}\x{{200d}}]+", r"\1"),
)
# For text with its spans masked: within a number, such a space stays as it is.
SPACE_RULES = (
    (r" *[\x{a0}\x{2000}-\x{200a}\x{202f}\x{205f}][\x{a0}\x{2000}-\x{200a}\x{202f}\x{205f} ]*", " "),
)
# What comes before NFC in text to translate.
ASCII_RULES = (
    (r"[\x00-\x09\x0b-\x1f\x7f-\x9f\p{Zl}\p{Zp}]+", " "),
    (" {2,}", " "),
    (r"(?m)^\p{Zs}+|\p{Zs}+$", ""),
)
NORMALIZING_RULES = (
    *INVISIBLE_RULES,
    *((ligature, unicodedata.normalize("NFKC", ligature)) for ligature in "ﬀﬁﬂﬃﬄ"),  # as copied from a PDF
    *ASCII_RULES,
    (r"\pM{30}", "\\0\u034f"),  # the break that Unicode's stream-safe form puts in a run of marks
)


def normalize_lines(texts: Sequence[str]) -> list[str]:
    """NFC, with single spaces, none at the ends of a line, no control character but LF, and nothing invisible."""
    if all(map(str.isascii, texts)):
        return rewrite(texts, *ASCII_RULES)
    texts = rewrite([_SURROGATE.sub("\ufffd", text) for text in texts], *NORMALIZING_RULES)
    return [unicodedata.normalize("NFC", text) for text in texts]


def normalize(texts: list[str]) -> list[str]:
    """A corpus's rows: NFC, trimmed, with tabs, line breaks and runs of spaces as one space.

    Other control characters stay, for cleaning to find.
    """
    # Most chunks need few of these steps, and one search of the whole chunk shows which.
    whole = "".join(texts)
    if not whole.isascii():
        if "\ufeff" in whole:  # files joined with `cat` keep their byte-order marks
            texts = [text.replace("\ufeff", "") for text in texts]
        try:
            whole.encode()
        except UnicodeEncodeError:  # JSON can spell half an emoji
            texts = [_SURROGATE.sub("\ufffd", text) for text in texts]
        texts = [
            text if len(text) > 500 and _PILE_OF_MARKS.search(text) else unicodedata.normalize("NFC", text)
            for text in texts
        ]
    if "\t" in whole or "\n" in whole or "  " in whole:
        texts = [
            _SPACING.sub(" ", text.replace("\r\n", "\n"))
            if "  " in text or "\t" in text or "\n" in text
            else text
            for text in texts
        ]
    return list(map(str.strip, texts))
