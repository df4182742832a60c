"""One spelling for each text, in training and in translating, so that how it was saved or typeset changes nothing."""

import re
import unicodedata
from collections.abc import Sequence

from tf_mumt.text.pieces import NUMBER_MARK
from tf_mumt.text.rewriting import compiled, rewrite
from tf_mumt.text.spans import mask_spans, replace_placeholders

_SPACING = re.compile(r"[ \t\n\u2028\u2029]+")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f]")
_SURROGATE = re.compile("[\ud800-\udfff]")

_ALPHABETIC = r"[\p{Latin}\p{Cyrillic}\p{Greek}]"
# What comes before NFC. Joiners are part of the spelling in other scripts, and the zero-width space parts words in
# Thai or Khmer.
SPELLING_RULES = (
    (r"[\x{feff}\x{ad}\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2060}-\x{2064}\x{2066}-\x{2069}]", ""),
    (NUMBER_MARK, ""),
    (r"(?m)(^|[^\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\x{200b}])\x{200b}+", r"\1"),
    (rf"({_ALPHABETIC})[\x{{200c}}\x{{200d}}]+", r"\1"),
    *((ligature, unicodedata.normalize("NFKC", ligature)) for ligature in "ﬀﬁﬂﬃﬄ"),  # as copied from a PDF
    (r"\pM{30}", "\\0\u034f"),  # Unicode's stream-safe form, since NFC takes quadratic time in a run of marks
)
_MISSPELT = "|".join(f"(?:{pattern})" for pattern, _ in SPELLING_RULES)
# For text with its spans masked: within a number, such a space stays as it is.
SPACE_RULES = (
    (r" *[\x{a0}\x{2000}-\x{200a}\x{202f}\x{205f}][\x{a0}\x{2000}-\x{200a}\x{202f}\x{205f} ]*", " "),
)
_LINE_RULES = (
    (r"[\x00-\x09\x0b-\x1f\x7f-\x9f\p{Zl}\p{Zp}]+", " "),
    (" {2,}", " "),
    (r"(?m)^\p{Zs}+|\p{Zs}+$", ""),
)
NORMALIZING_RULES = (*SPELLING_RULES, *_LINE_RULES)


def normalize_spelling(texts: Sequence[str]) -> list[str]:
    """NFC, with no ligature and nothing invisible. All text gets this, to train on or to translate."""
    whole = "\n".join(texts)
    if whole.isascii():
        return list(texts)
    try:
        encoded = whole.encode()
    except UnicodeEncodeError:  # JSON can spell half an emoji
        return normalize_spelling(list(map(without_surrogates, texts)))
    if compiled(_MISSPELT).search(encoded):  # one pass, where the rules take one each
        texts = rewrite(texts, *SPELLING_RULES)
    return [unicodedata.normalize("NFC", text) for text in texts]


def without_surrogates(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


def normalize_lines(texts: Sequence[str]) -> list[str]:
    """Text to translate: with single spaces, none at the ends of a line, and no control character but LF."""
    return rewrite(normalize_spelling(texts), *_LINE_RULES)


def normalize(texts: Sequence[str]) -> list[str]:
    """A corpus's rows: each one line with single spaces. Other control characters stay, for cleaning to find."""
    return [
        (text if text.isprintable() and "  " not in text else _with_plain_spaces(text)).strip()
        for text in normalize_spelling(texts)
    ]


def _with_plain_spaces(text: str) -> str:
    text = _SPACING.sub(" ", text.replace("\r\n", "\n"))
    if not _ODD_SPACE.search(text):
        return text
    masked, spans = mask_spans(text)
    return replace_placeholders(rewrite([masked], *SPACE_RULES)[0], spans)
