"""One spelling for each text, so that how a file was saved does not change what is learnt."""

import re
import unicodedata

import regex

_SPACING = re.compile(r"[ \t\n]{2,}|[\t\n]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Unicode normalisation takes quadratic time in a run of marks, and no writing has runs like this.
_PILE_OF_MARKS = regex.compile(r"(?<!\p{M})\p{M}{500}")


def normalize(texts: list[str]) -> list[str]:
    """NFC, trimmed, with tabs, line breaks and runs of spaces as one space."""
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
