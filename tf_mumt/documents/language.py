"""What a translated document says of its language: the tag, and the direction of writing."""

from contextlib import suppress
from typing import NamedTuple

import regex
from langcodes import Language

from tf_mumt.documents.inline import plain_text
from tf_mumt.documents.messages import locale_name
from tf_mumt.documents.segments import Restored
from tf_mumt.text.language_names import tags_named

RIGHT_TO_LEFT = r"\p{Bidi_Class=R}\p{Bidi_Class=AL}"  # within a character class
# The blocks that Unicode keeps for such scripts.
_BLOCKS = "".join(map(chr, (*range(0x590, 0x900), *range(0x10800, 0x11000), *range(0x1E800, 0x1F000))))


class Target(NamedTuple):
    tag: str  # as BCP 47 spells it: pt-BR
    right_to_left: bool

    @classmethod
    def of(cls, to: str, restored: Restored) -> "Target":
        """The translations show the direction of a language that CLDR lacks, or knows in another script."""
        tag = next(iter(tags_named(to)), "")
        letters = "".join(filter(str.isalpha, "".join(map(plain_text, restored.values()))))
        shown = 2 * len(regex.sub(f"[^{RIGHT_TO_LEFT}]+", "", letters)) > len(letters)
        return cls(locale_name(tag or to).replace("_", "-"), shown or _is_right_to_left(tag or "und"))


def _is_right_to_left(tag: str) -> bool:
    """By its likeliest script in CLDR."""
    with suppress(regex.error):  # a mixture such as Jpan is no script of Unicode's
        script = Language.get(tag).maximize().script
        return bool(regex.search(rf"(?=\p{{Script={script}}})[{RIGHT_TO_LEFT}]", _BLOCKS))
    return False
