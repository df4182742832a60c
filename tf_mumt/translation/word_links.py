"""The alignment of a whole text's words, from the links that its segments' translations came with."""

from collections.abc import Sequence

import numpy as np

from tf_mumt.formatting.texts import origins_of
from tf_mumt.results import Alignment, Candidate
from tf_mumt.text.segments import Segment


def link_words(
    source: str, translation: str, segments: Sequence[Segment], candidates: Sequence[Candidate], row: int
) -> Alignment | None:
    """Of one row's plain text and translation; None if that has no word. Each segment has a candidate."""
    source_words, target_words = source.split(), translation.split()
    if not target_words:
        return None
    of_source, of_target = (
        np.repeat(np.arange(len(words)), list(map(len, words))) for words in (source_words, target_words)
    )
    origins = origins_of(segments, candidates, [row]).values
    origins = origins.take(np.arange(len(of_target)), mode="clip")  # a change of case may add letters
    weights = np.zeros((len(target_words), len(source_words)))
    np.add.at(weights, (of_target, of_source.take(origins, mode="clip")), 1)
    return Alignment(source_words, target_words, (weights / weights.sum(axis=1, keepdims=True)).tolist())


def choices_that_spell(translation: str, options: Sequence[Sequence[str]]) -> list[int] | None:
    """Which of each segment's options, in turn, make up the translation. Spaces and case do not count.

    >>> choices_that_spell("Ja. Er rennt.", [["Ja.", "Doch."], ["Er läuft.", "Er rennt."]])
    [0, 1]
    """
    wanted = _letters(translation)
    matched: dict[int, list[int]] = {0: []}  # so many letters of `wanted` -> the choices that spell them
    for texts in options:
        spelt = list(enumerate(map(_letters, texts)))
        matched = {
            done + len(text): [*earlier, choice]
            for done, earlier in matched.items()
            for choice, text in reversed(spelt)  # of two that spell the same, the better prevails
            if wanted.startswith(text, done)
        }
    return matched.get(len(wanted))


def _letters(text: str) -> str:
    return "".join(text.casefold().split())
