"""From texts to the segments that an engine translates, and from their translations back to texts."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tf_mumt.text.cutting import Cutter
from tf_mumt.text.normalizing import SPACE_RULES
from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.text.rewriting import BREAK, compiled, rewrite
from tf_mumt.text.sentences import SENTENCE_RULES
from tf_mumt.text.spans import (
    MARKING_RULES,
    PLACEHOLDER,
    count_placeholders,
    mask_spans,
    replace_placeholders,
    without_number_marks,
)

# Opens a segment that was cut from within a word. It is white space, so an engine of words can ignore it.
MID_WORD = "\t"
LETTER = r"\pL"
# A translation with neither a letter nor a span says nothing, and its source stands in.
SAYS_SOMETHING = rf".*(?:{LETTER}|{PLACEHOLDER}).*"
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\x{3000}-\x{303f}\x{ff00}-\x{ff65}]"
# Whether translated segments are set apart depends on their script, not the source's.
JOINING_RULES = ((f"({UNSPACED}){BREAK}+", r"\1"), (f"[ {BREAK}]{{2,}}|{BREAK}", " "), ("(?m)^ | $", ""))
# How a sentence is cased. The last two are Title Case.
PLAIN, CAPITALS, EVERY_WORD, LONG_WORDS = range(4)
# Gives the sentences in plain case, and the case of each.
Recase = Callable[[Sequence[str]], tuple[list[str], list[int]]]

_ASCII_LETTER = re.compile("[A-Za-z]")


class Segment(NamedTuple):
    text: str  # with placeholders, numbered from 0, and with number marks
    spans: Sequence[str]  # one for each placeholder
    row: int  # the text that it came from
    worded: bool  # false where there is nothing to translate, as in "42" or "* * *"
    joiner: str  # what goes before its translation: line feeds, a space, nothing, or BREAK if unsure
    case: int = PLAIN  # of its sentence, which `text` no longer has

    @property
    def source(self) -> str:
        """As it stood in its text, but in plain case."""
        return replace_placeholders(without_number_marks(self.text), self.spans).strip(" " + MID_WORD)


class _Sentence(NamedTuple):
    text: str
    spaced: bool  # whether a space goes before it
    row: int
    line: int


def has_letter(text: str) -> bool:
    return bool(_ASCII_LETTER.search(text) or compiled(LETTER).search(text.encode()))


def cut_into_segments(
    texts: Sequence[str], cutter: Cutter, split_sentences: bool, recase: Recase | None = None
) -> list[Segment]:
    """`texts` are normalised."""
    masked = list(map(mask_spans, texts))
    marked = rewrite([text for text, _ in masked], *SPACE_RULES, *(SENTENCE_RULES if split_sentences else ()))
    sentences = [
        _Sentence(sentence, spaced.startswith(" "), row, number)
        for row, text in enumerate(marked)
        for number, line in enumerate(text.split("\n"))
        for spaced in line.split(BREAK)
        if (sentence := spaced.strip(" "))
    ]
    plain = [sentence.text for sentence in sentences]
    plain, cases = recase(plain) if recase else (plain, [PLAIN] * len(plain))
    if cutter.vocabulary.marks_numbers and plain:
        plain = rewrite(plain, *MARKING_RULES)

    segments: list[Segment] = []
    for (_, spaced, row, line), sentence, case in zip(sentences, plain, cases, strict=True):
        if opens := not segments or segments[-1].row != row:
            spans, used, last_line = masked[row][1], 0, 0
        for place, part in enumerate(cutter.cut(sentence, count_placeholders(sentence) if spans else 0)):
            worded = has_letter(part)
            if line > last_line or opens:
                joiner = "\n" * (line - last_line)
            elif worded and segments[-1].worded:
                joiner = BREAK
            else:
                joiner = " " if (part.startswith(" ") if place else spaced) else ""
            text = part[1:] if part.startswith(" ") else MID_WORD + part
            count = count_placeholders(text) if spans else 0
            numbered = replace_placeholders(text, PLACEHOLDERS) if count else text
            segments.append(Segment(numbered, spans[used : used + count], row, worded, joiner, case))
            used, last_line, opens = used + count, line, False
    return segments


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
