"""Phrase tables between two languages: guessed from company, then improved by back-translation and mining."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tf_mumt.bootstrap.alignment import Links, align
from tf_mumt.bootstrap.company import company
from tf_mumt.bootstrap.guesses import drops, guess
from tf_mumt.bootstrap.language_model import LanguageModel
from tf_mumt.bootstrap.matching import match
from tf_mumt.bootstrap.mining import Mined, mine
from tf_mumt.bootstrap.phrases import Counts, PhraseTable, count_phrases, without_drops
from tf_mumt.bootstrap.search import Search
from tf_mumt.bootstrap.spelling import likeness
from tf_mumt.smt.threads import side_by_side
from tf_mumt.bootstrap.word_lists import Entries, listed_phrases, outweighing
from tf_mumt.bootstrap.words import EDGE, Tokens, Words, take_lines

MATCHED_WORDS = 4000
STARTS = 4
ROUNDS = 4
MEMORY = 0.5  # what is left of a round's counts after the next
ROUND_WORDS = 60_000  # back-translated in each round, each way
PAIR_WORDS = 250_000
PAIR_WEIGHT, MINED_WEIGHT = 3.0, 1.5  # of a pair, against a back-translated one
PAIR_BONUS, LISTED_BONUS = 0.5, 1.0
SPELLING_BONUS, LEAST_LIKENESS = 0.5, 0.3
WAYS = (0, 1)  # from a into b, and back


@dataclass(frozen=True)
class Language:
    words: Words
    model: LanguageModel


class Given(NamedTuple):
    """What the user knows of two languages."""

    pairs: Sequence[tuple[str, str]]
    entries: tuple[Entries, Entries]  # of word lists, each way


def link(
    a: Language, b: Language, given: Given, effort: float, mining_rounds: int, rng: np.random.Generator
) -> tuple[list[Search], Mined]:
    """Searches from `a` into `b` and back. `effort`, at most 1, scales the time spent."""
    learner = _Learner(a, b, given, effort, rng)
    mined = Mined()
    searches = learner.learn(mined)
    for _ in range(0 if learner.has_enough_pairs else mining_rounds):
        translated = side_by_side(
            lambda job: job[0](job[1].words.text)[0], zip(searches, (a, b), strict=True)
        )
        mined = mine(a.words, b.words, *translated)
        searches = learner.learn(mined)
        if not mined.sure:
            break
    return searches, mined


class _Learner:
    def __init__(
        self, a: Language, b: Language, given: Given, effort: float, rng: np.random.Generator
    ) -> None:
        self._sides = x, y = a.words, b.words
        self._models = b.model, a.model
        self._effort, self._rng = effort, rng
        self._pairs = _align_pairs(x, y, given.pairs, int(PAIR_WORDS * effort))
        self._listed = listed_phrases(x, y, *given.entries), listed_phrases(y, x, *given.entries[::-1])
        self._round_words = int(ROUND_WORDS * effort)
        # Made-up pairs have little to add to as many real ones.
        self.has_enough_pairs = len(self._pairs.x) >= self._round_words

    def learn(self, mined: Mined) -> list[Search]:
        """From the start each time, so that an earlier round's mistakes can be undone."""
        x, y = self._sides
        found = _align_first_lines(
            take_lines(x.text, mined.lines[0]),
            take_lines(y.text, mined.lines[1]),
            int(PAIR_WORDS * self._effort),
        )
        scores = self._match([self._pairs, found])
        forward, backward = guess(scores, x, y), guess(scores.T, y, x)
        del scores
        evidence = [forward, drops(x, y, backward)], [backward, drops(y, x, forward)]
        for way, (given, near) in enumerate(
            [(self._pairs, found), (self._pairs.reversed(), found.reversed())]
        ):
            # Mined lines often differ in a word, which is no sign that the word goes untranslated.
            evidence[way].extend(
                [count_phrases(given, PAIR_WEIGHT), without_drops(count_phrases(near, MINED_WEIGHT))]
            )

        searches = [self._search(way, evidence[way]) for way in WAYS]
        learnt: list[list[Counts]] = [[], []]
        for way in WAYS * (0 if self.has_enough_pairs else ROUNDS):
            real = _stretch(self._sides[1 - way].text, self._round_words, self._rng)
            made_up, _ = searches[1 - way](real, self._rng)
            learnt[way] = [counts._replace(weight=MEMORY * counts.weight) for counts in learnt[way]]
            learnt[way].append(count_phrases(align(made_up, real, reach=3)))
            searches[way] = self._search(way, evidence[way] + learnt[way])
        return searches

    def _search(self, way: int, evidence: Sequence[Counts]) -> Search:
        return Search(PhraseTable.of(*evidence, outweighing(self._listed[way], evidence)), self._models[way])

    def _match(self, aligned: Sequence[Links]) -> np.ndarray:
        x, y = (company(side, int(MATCHED_WORDS * self._effort**0.5)) for side in self._sides)
        alike = likeness(self._sides[0].words[: len(x)], self._sides[1].words[: len(y)])
        alike.data = np.maximum(alike.data - LEAST_LIKENESS, 0)

        def among_common_words(i: np.ndarray, j: np.ndarray, values: np.ndarray) -> sparse.csr_array:
            kept = (i < len(x)) & (j < len(y))
            return sparse.csr_array((values[kept], (i[kept], j[kept])), alike.shape)

        bonus = SPELLING_BONUS * alike + LISTED_BONUS * among_common_words(*self._listed[0])
        for links in aligned:
            i, j = links.x[links.i], links.y[links.j]
            sightings = np.sqrt((np.bincount(links.x)[i] + 0.5) * (np.bincount(links.y)[j] + 0.5))
            bonus += PAIR_BONUS * among_common_words(i, j, links.strength / sightings)
        return match(x, y, bonus, math.ceil(STARTS * self._effort), self._rng)


def _stretch(text: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Whole lines from a random place, about `size` words in all."""
    edges = np.flatnonzero(text == EDGE)
    start = int(rng.integers(max(1, len(text) - size)))
    first, final = np.searchsorted(edges, [start, min(start + size, len(text) - 1)])
    return text[edges[first] : edges[final] + 1]


def _align_pairs(a: Words, b: Words, pairs: Sequence[tuple[str, str]], size: int) -> Links:
    x, y = (side.ids_of(Tokens.of([pair[n] for pair in pairs])) for n, side in enumerate((a, b)))
    return _align_first_lines(x, y, size)


def _align_first_lines(x: np.ndarray, y: np.ndarray, size: int) -> Links:
    x_edges, y_edges = np.flatnonzero(x == EDGE), np.flatnonzero(y == EDGE)
    lines = min(int(np.searchsorted(x_edges, size)), len(x_edges) - 1)
    return align(x[: x_edges[lines] + 1], y[: y_edges[lines] + 1], reach=6)
