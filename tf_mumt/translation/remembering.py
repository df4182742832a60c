"""Takes the sentences that a translation memory has out of a text, and joins them to the rest's translation."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import regex

from tf_mumt.formatting.texts import take_out
from tf_mumt.results import Hypothesis
from tf_mumt.review.quality.drafts import Draft
from tf_mumt.runs.translation_memory import TranslationMemory
from tf_mumt.text.sentences import split_sentences

_SPACE = regex.compile(r"\p{Zs}")
Answer = TypeVar("Answer")


class Part(NamedTuple):
    gap: str  # the white space before it
    source: str
    translation: str | None = None  # if the memory has it
    language: str | None = None  # the source's, likewise


class Match(NamedTuple):
    start: int
    end: int
    translation: str
    language: str


def split_by_memory(memory: TranslationMemory, text: str, to: str, source: str | None) -> list[Part]:
    """A text of which nothing is remembered is one part, as it stands."""
    if not memory:
        return [Part("", text)]
    whole, parts, done = unicodedata.normalize("NFC", text), [], 0
    for match in _matches(memory, whole, to, source):
        parts += [*_spaced(whole[done : match.start]), Part("", whole[match.start : match.end], *match[2:])]
        done = match.end
    return [*parts, *_spaced(whole[done:])] if parts else [Part("", text)]


def joined(parts: Sequence[Part], found: Sequence[Sequence[Hypothesis]]) -> list[Hypothesis]:
    """`found` has the alternatives of each part that the memory lacks. Its parts do not count in the score."""
    if len(parts) == 1 and found:
        return list(found[0])
    sizes = [len(part.source) for part in parts if part.translation is None]
    hypotheses: dict[str, Hypothesis] = {}
    for rank in range(max(map(len, found), default=1)):
        chosen = [each[min(rank, len(each) - 1)] for each in found]
        waiting, text, after_words = iter(chosen), "", False
        for part in parts:
            # Sentences that had no space between them may need one in the target's script.
            is_wide = unicodedata.east_asian_width(text[-1:] or "。") in ("W", "F")
            text += part.gap or (" " if after_words and part.source and not is_wide else "")
            text += next(waiting).text if part.translation is None else part.translation
            after_words = bool(part.source)
        score = sum(each.score * size for each, size in zip(chosen, sizes, strict=True)) / max(sum(sizes), 1)
        hypotheses[text] = hypotheses.get(text, Hypothesis(text, score))
    return list(hypotheses.values())


def joined_draft(parts: Sequence[Part], drafts: Sequence[Draft]) -> Draft:
    """`drafts` are of the parts that the memory lacks. Confidence is the mean by length, with 1 for the others."""
    if len(parts) == 1 and drafts:
        return drafts[0]
    found = joined(parts, [draft.alternatives for draft in drafts])
    sizes = [len(part.source) for part in parts if part.translation is None]
    doubt = sum((1 - draft.confidence) * size for draft, size in zip(drafts, sizes, strict=True))
    confidence = 1 - doubt / sum(len(part.source) for part in parts)
    warnings = [warning for draft in drafts for warning in draft.warnings]
    language = next((part.language for part in parts if part.language), None)
    return Draft(*found[0], confidence, warnings, found, language)


def around_memory(
    layouts: Sequence[Sequence[Part]],
    answer: Callable[[list[str]], Sequence[Answer]],
    join: Callable[[Sequence[Part], Sequence[Answer]], Answer],
) -> list[Answer]:
    """One answer for each text's parts. `answer` is asked once, for all that the memory lacks."""
    lacking = [[part.source for part in parts if part.translation is None] for parts in layouts]
    answers = iter(answer([source for sources in lacking for source in sources]))
    return [
        join(parts, [next(answers) for _ in sources]) for parts, sources in zip(layouts, lacking, strict=True)
    ]


def _spaced(text: str) -> list[Part]:
    """White space at its end is an empty part, with nothing to translate."""
    core = text.strip()
    before, _, after = text.partition(core) if core else ("", "", text)
    return [Part(before, core)] * bool(core) + [Part(after, "", "")] * bool(after)


def _matches(memory: TranslationMemory, text: str, to: str, source: str | None) -> Iterator[Match]:
    def find(start: int, end: int, outer: tuple[int, int] | None = None) -> Match | None:
        """What `outer` adds to the stretch is kept as it stands."""
        stretch = text[start:end]
        start, end = end - len(stretch.lstrip()), start + len(stretch.rstrip())
        if not (correction := memory.find(stretch, to, source)):
            return None
        first, last = outer or (start, end)
        translation = text[first:start] + correction.translation + text[end:last]
        return Match(first, last, translation, correction.source_language)

    if "\n" in text and (whole := find(0, len(text))):
        yield whole
        return
    spaced = _SPACE.sub(" ", text)
    for line in regex.finditer(r"\S(?:[^\n]*\S)?", text):
        if match := find(*line.span()):
            yield match
            continue
        # What is left of a line without its markup stands in it whole, unless it had inline tags.
        plain = take_out([line[0]])[0][0].strip()
        done = text.find(plain, *line.span()) if plain else -1
        done, last = line.span() if done < 0 else (done, done + len(plain))
        if match := find(done, last, line.span()):
            yield match
            continue
        sentences = split_sentences(text[done:last])
        for number, sentence in enumerate(sentences, 1):
            if (start := spaced.find(_SPACE.sub(" ", sentence), done, last)) >= 0:
                done = start + len(sentence)
                left = line.start() if number == 1 else start
                right = line.end() if number == len(sentences) else done
                if match := find(start, done, (left, right)):
                    yield match
