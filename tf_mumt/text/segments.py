"""From texts to the segments that an engine translates, and from their translations back to texts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tf_mumt.text.cutting import Cutter
from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.text.rewriting import BREAK, compiled, rewrite
from tf_mumt.text.sentences import SENTENCE_RULES
from tf_mumt.text.spans import count_placeholders, mask_spans, replace_placeholders

# Opens a segment that was cut from within a word. It is white space, so an engine of words can ignore it.
MID_WORD = "\t"
LETTER = r"\pL"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\x{3000}-\x{303f}\x{ff00}-\x{ff65}]"
# Whether translated segments are set apart depends on their script, not the source's.
JOINING_RULES = ((f"({_UNSPACED}){BREAK}+", r"\1"), (f"[ {BREAK}]{{2,}}|{BREAK}", " "), ("(?m)^ | $", ""))

_has_ascii_letter = re.compile("[A-Za-z]").search


class Segment(NamedTuple):
    text: str  # with placeholders, numbered from 0
    spans: Sequence[str]  # one for each placeholder
    row: int  # the text that it came from
    worded: bool  # false where there is nothing to translate, as in "42" or "* * *"
    joiner: str  # what goes before its translation: line feeds, a space, nothing, or BREAK if unsure

    @property
    def source(self) -> str:
        """As it stood in its text."""
        return replace_placeholders(self.text, self.spans).strip(" " + MID_WORD)


def cut_into_segments(texts: Sequence[str], cutter: Cutter, split_sentences: bool) -> list[Segment]:
    """`texts` are normalised."""
    masked = list(map(mask_spans, texts))
    marked = [text for text, _ in masked]
    if split_sentences:
        marked = rewrite(marked, *SENTENCE_RULES)
    return [
        segment
        for row, (text, (_, spans)) in enumerate(zip(marked, masked, strict=True))
        for segment in _segments_of(text, spans, row, cutter)
    ]


def join_segments(
    translations: Sequence[str], segments: Sequence[Segment], texts: Sequence[str]
) -> list[str]:
    """One translation a segment becomes one for each of the normalised `texts`, with the same lines."""
    joined = [""] * len(texts)
    for segment, translation in zip(segments, translations, strict=True):
        joined[segment.row] += segment.joiner + translation
    return [
        translation + text[len(text.rstrip("\n")) :]
        for translation, text in zip(rewrite(joined, *JOINING_RULES), texts, strict=True)
    ]


def _segments_of(marked: str, spans: list[str], row: int, cutter: Cutter) -> list[Segment]:
    segments: list[Segment] = []
    used = last_line = 0
    for number, line in enumerate(marked.split("\n")):
        for spaced in line.split(BREAK):
            if not (sentence := spaced.strip(" ")):
                continue
            for place, part in enumerate(cutter.cut(sentence, count_placeholders(sentence) if spans else 0)):
                worded = bool(_has_ascii_letter(part) or compiled(LETTER).search(part.encode()))
                if number > last_line or not segments:
                    joiner = "\n" * (number - last_line)
                elif worded and segments[-1].worded:
                    joiner = BREAK
                else:
                    joiner = " " if (part if place else spaced).startswith(" ") else ""
                text = part[1:] if part.startswith(" ") else MID_WORD + part
                count = count_placeholders(text) if spans else 0
                numbered = replace_placeholders(text, PLACEHOLDERS) if count else text
                segments.append(Segment(numbered, spans[used : used + count], row, worded, joiner))
                used, last_line = used + count, number
    return segments
