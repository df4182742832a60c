"""A text beside its translation, with each word linked to its likeliest counterpart."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import regex

from tf_mumt.review.quality.lexicon import Word

_SYLLABLE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
SYLLABLE_LETTERS = 2.5
LENGTH_SMOOTHING = 5  # letters; the lengths of short texts say little


class Link(NamedTuple):
    word: Word
    forward: float  # the highest probability that it gives a word of the other text
    backward: float  # the highest that a word of the other text gives it
    mutual: float  # the highest geometric mean of the two, for one counterpart
    copied: bool
    in_phrase: bool  # a phrase of two words, on either side, accounts for it


class Pair(NamedTuple):
    source_language: str | None
    source: str
    translation: str
    source_links: list[Link]
    target_links: list[Link]

    @classmethod
    def of(
        cls, language: str | None, source: str, translation: str, x: Sequence[Word], y: Sequence[Word]
    ) -> "Pair":
        return cls(language, source, translation, _links(x, y), _links(y, x))

    @property
    def length_ratio(self) -> float:
        return _length(self.translation) / _length(self.source)


def _links(words: Sequence[Word], others: Sequence[Word]) -> list[Link]:
    stems = {other.stem for other in others}
    # For each stem, the others' stems that translate to it.
    givers: dict[str, dict[str, float]] = defaultdict(dict)
    for other in others:
        for stem, probability in other.translations.items():
            givers[stem][other.stem] = max(probability, givers[stem].get(other.stem, 0))
    phrased = {stem for other in others for stem in other.in_phrases}
    links = []
    for word in words:
        forward = {stem: probability for stem, probability in word.translations.items() if stem in stems}
        backward = givers[word.stem]
        mutual = max((forward[stem] * backward.get(stem, 0) for stem in forward), default=0)
        best = max(forward.values(), default=0.0), max(backward.values(), default=0.0)
        in_phrase = word.stem in phrased or not word.in_phrases.isdisjoint(stems)
        links.append(Link(word, *best, math.sqrt(mutual), word.stem in stems, in_phrase))
    return links


def _length(text: str) -> float:
    return len(text) + (SYLLABLE_LETTERS - 1) * len(_SYLLABLE.findall(text)) + LENGTH_SMOOTHING
