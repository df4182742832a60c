"""A question, an exclamation or a trailing-off keeps its last mark, though a model has seen few of them."""

from collections.abc import Sequence

from tf_mumt.text.rewriting import BREAK, rewrite
from tf_mumt.text.spans import PLACEHOLDER
from tf_mumt.text.stand_ins import TYPED_STOP

_MARKS = "?!？！؟…"
# For a translation, BREAK and its source. A script with no case may need no mark, as in Japanese or Thai.
ENDING_RULES = (
    (rf"(?m){BREAK}(?:.*?([{_MARKS}]+|\.\.\.)|.*)$", rf"{BREAK}\1"),
    *((rf"({BREAK}.*){mark}", rf"\1{plain}") for mark, plain in ("？?", "！!", "؟?")),
    (
        rf"(?m)^((?:[^{_MARKS};՞՜\n]*)(?:[\p{{Lu}}\p{{Ll}}]|{PLACEHOLDER})) ?[.{TYPED_STOP}]?{BREAK}(.+)$",
        r"\1\2",
    ),
    (f"{BREAK}.*", ""),
)


def with_endings(translations: Sequence[str], sources: Sequence[str]) -> list[str]:
    """Both are segments, with placeholders."""
    done = list(translations)
    if rows := [row for row, source in enumerate(sources) if source.endswith((*_MARKS, "..."))]:
        joined = [done[row] + BREAK + sources[row] for row in rows]
        for row, text in zip(rows, rewrite(joined, *ENDING_RULES), strict=True):
            done[row] = text
    return done
