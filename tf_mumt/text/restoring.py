"""Putting each span back in its placeholder's place."""

import re
from collections.abc import Sequence

from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.text.rewriting import APART, compiled, rewrite
from tf_mumt.text.segments import MID_WORD, Segment
from tf_mumt.text.spans import PLACEHOLDER, without_number_marks

# A number may take an ending, as in "3rd"; an address that took one would be another address.
ADDRESS = r"[\pL0-9].*(?:@|://|\.[a-z]|host[:/]).*"
_WORD_CHARACTER = r"[\p{Lu}\p{Ll}0-9]"
# For text with APART on both sides of each address.
RESTORING_RULES = (
    (rf"([\p{{Lu}}\p{{Ll}}0-9/=#]){APART}+({_WORD_CHARACTER})", r"\1 \2"),
    (APART, ""),
    (r"[\x{80}-\x{9f}\x{2028}\x{2029}]", " "),  # some readers end a line at these
)

_PLACEHOLDER = re.compile(PLACEHOLDER)


def restore(translations: Sequence[str], segments: Sequence[Segment]) -> list[str]:
    """Spans that a translation dropped go at its end, and a placeholder that has no span is left out."""
    filled = [
        _fill(translation, segment) if segment.spans else _PLACEHOLDER.sub("", translation)
        for translation, segment in zip(map(without_number_marks, translations), segments, strict=True)
    ]
    return [text.strip(" " + MID_WORD) for text in rewrite(filled, *RESTORING_RULES)]


def _set_apart(span: str) -> str:
    is_address = not span.isdigit() and compiled(ADDRESS).fullmatch(span.encode())
    return APART + span + APART if is_address else span


def _fill(translation: str, segment: Segment) -> str:
    spans = dict(zip(PLACEHOLDERS, map(_set_apart, segment.spans), strict=False))

    def span_of(match: re.Match[str]) -> str:
        if match[0] not in spans:
            return ""
        previous = translation[: match.start()][-1:]
        # 12 and 34 must not become 1234, unless they stood so in the source.
        parted = previous in PLACEHOLDERS and previous + match[0] not in segment.text
        return " " * parted + spans[match[0]]

    dropped = (" " + span for mark, span in spans.items() if mark not in translation)
    return _PLACEHOLDER.sub(span_of, translation) + "".join(dropped)
