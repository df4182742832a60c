"""From two texts to seed tables, and to measures of how close the languages are and how sure the matching is."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from tf_mumt.smt.decoder.tables import UNKNOWN
from tf_mumt.smt.induction import seed_table
from tf_mumt.smt.induction.cognates import Cognates, Respeller
from tf_mumt.smt.induction.cooccurrence import cooccurrence_vectors
from tf_mumt.smt.induction.matching import match
from tf_mumt.smt.induction.similarity import spelling_similarity
from tf_mumt.smt.monolingual.texts import Bitext, edges_of, line_numbers, take_lines
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.settings import SETTINGS
from tf_mumt.smt.threads import side_by_side

MATCHED_WORDS = 4000
SURVEY_EFFORT = 0.06
COMPARED_WORDS = 300
COGNATE_ROUNDS = (8000,), (8000, 30_000)  # after each matching, the words whose cognates teach the next step
SURVEYED_SOURCES, SURVEYED_TARGETS = 8000, 20_000  # the commonest words, of which cognates are sought


class Matcher:
    """Scores two languages' common words as each other's translations."""

    def __init__(
        self, words: tuple[Words, Words], texts: Sequence[np.ndarray], effort: float, rng: np.random.Generator
    ) -> None:
        self.words, self._effort, self._rng = words, effort, rng
        size = int(MATCHED_WORDS * effort**0.5)
        self._vectors = side_by_side(
            lambda side: cooccurrence_vectors(*side, size), zip(words, texts, strict=True)
        )
        self.shape = len(self._vectors[0]), len(self._vectors[1])
        self._alike = spelling_similarity(
            *(side.lower[:size] for side, size in zip(words, self.shape, strict=True))
        )
        self._alike.data = SETTINGS.spelling_bonus * np.maximum(
            self._alike.data - SETTINGS.least_similarity, 0
        )

    def scores(self, bitexts: Sequence[Bitext] = (), more: sparse.csr_array | int = 0) -> np.ndarray:
        bonus = self._alike + more
        for source, target, links, _ in bitexts:
            i, j = source[links[0]], target[links[1]]
            sightings = np.sqrt((np.bincount(source)[i] + 0.5) * (np.bincount(target)[j] + 0.5))
            kept = (i < self.shape[0]) & (j < self.shape[1])
            bonus += sparse.csr_array((SETTINGS.pair_bonus / sightings[kept], (i[kept], j[kept])), self.shape)
        x, y = self._vectors
        return match(x, y, bonus, math.ceil(SETTINGS.matching_starts * self._effort), self._rng)


def mutual_best(scores: np.ndarray) -> np.ndarray:
    forward = scores.argmax(axis=1)
    rows = np.flatnonzero(scores.argmax(axis=0)[forward] == np.arange(len(forward)))
    return np.stack([rows, forward[rows]])


def survey(
    words: tuple[Words, Words], texts: Sequence[np.ndarray], known: Sequence[Bitext], rng: np.random.Generator
) -> tuple[float, Bitext]:
    """A quick try: the closeness of two languages, and a seed table from the first into the second.

    Closeness runs from 0 to 1: how much of the first's vocabulary regular spelling changes turn into the second's.
    """
    matcher = Matcher(words, texts, SURVEY_EFFORT, rng)
    scores, respeller = matcher.scores(known), Respeller(*words, most_targets=SURVEYED_TARGETS)
    # The changes are learnt from the commonest words, and tried on the next.
    pairs, taught = mutual_best(scores), min(matcher.shape[0], words[0].seen(1) // 2)
    respeller.learn(pairs[:, pairs[0] < taught], ())
    respeller.measure_closeness(taught, 3 * taught)
    return respeller.closeness, seed_table.seed_lines(
        _table(scores, *words, respeller.cognates(SURVEYED_SOURCES))
    )


def agreement(
    words: tuple[Words, Words], texts: Sequence[np.ndarray], known: Sequence[Bitext], rng: np.random.Generator
) -> float:
    """The share of common words that separate halves of the texts match alike. Shared spellings do not count."""
    halves = [
        [take_lines(text, np.arange(half, len(edges_of(text)) - 1, 2)) for text in texts] for half in (0, 1)
    ]
    first, second = (
        Matcher(words, each, 5 * SURVEY_EFFORT, rng).scores(known)[:COMPARED_WORDS].argmax(axis=1)
        for each in halves
    )
    telling = words[0].lower_keys[: len(first)] != words[1].lower_keys[first]
    return float(((first == second) & telling).sum() / (telling.sum() + 10))


def seeds(matcher: Matcher, closeness: float, bitexts: Sequence[Bitext]) -> tuple[list[Bitext], Words]:
    """Both ways, from co-occurrence, from spelling as far as the languages are close, and from the links of `bitexts`.

    Also the second language's words, with the respelt forms of the first's that its text lacks.
    """
    a, b = matcher.words
    respellers = Respeller(a, b, closeness), Respeller(b, a, closeness)
    scores = matcher.scores(bitexts)
    for sizes in COGNATE_ROUNDS:
        pairs = respellers[0].learn(np.hstack([mutual_best(scores), *map(_sure_links, bitexts)]), sizes)
        bonus = SETTINGS.cognate_bonus * respellers[0].cognates(len(scores)).matrix(scores.shape)
        scores = matcher.scores(bitexts, bonus)
    respellers[1].learn(pairs[::-1], sizes[-1:])
    forward, backward = side_by_side(lambda respeller: respeller.cognates(), respellers)

    wanted = np.flatnonzero(forward.shares()[:, -1] > SETTINGS.least_respelt)
    forms = [
        _cased_like(a.spellings[word], forward.respelt[row])
        for row, word in zip(wanted.tolist(), forward.sources[wanted].tolist(), strict=True)
    ]
    grown, ids = b.with_more(forms, 0 * wanted)
    respelt = np.full(len(forward.sources), -1)
    respelt[wanted] = ids

    there, back = _table(scores, a, b, forward, respelt), _table(scores.T, b, a, backward)
    new = np.flatnonzero(respelt >= len(b))
    back_too = (
        np.append(back[0], respelt[new]),
        np.append(back[1], forward.sources[new]),
        np.append(back[2], forward.shares()[new, -1]),
    )
    both = seed_table.with_drops(there, back, a, b), seed_table.with_drops(back_too, there, b, a)
    return list(map(seed_table.seed_lines, both)), grown


def _table(
    scores: np.ndarray, a: Words, b: Words, cognates: Cognates, respelt: np.ndarray | None = None
) -> seed_table.SeedTable:
    respelt = np.full(len(cognates.sources), -1) if respelt is None else respelt
    return seed_table.with_cognates(seed_table.from_matching(scores, a, b), len(scores), cognates, respelt, a)


def _sure_links(bitext: Bitext) -> np.ndarray:
    """[2, pairs]: the words that are linked to each other more often than to any other."""
    there, back = likeliest_links([bitext]), likeliest_links([bitext.reversed()])
    words = np.flatnonzero(back.take(there, mode="clip") == np.arange(len(there)))
    return np.stack([words, there[words]])


def likeliest_links(bitexts: Sequence[Bitext], size: int = 1) -> np.ndarray:
    """For each source word, of at least `size`, the word that it is linked to most; else UNKNOWN."""
    source, target, (i, j), weights = Bitext.together(bitexts)
    shape = max(size, source.max() + 1), max(target.max(), UNKNOWN) + 1
    counts = sparse.csr_array((weights[line_numbers(source)[i]], (source[i], target[j])), shape)
    return np.maximum(counts.argmax(axis=1), UNKNOWN)


def _cased_like(model: str, word: str) -> str:
    return (
        word.upper()
        if model.isupper() and len(model) > 1
        else word.capitalize()
        if model[0].isupper()
        else word
    )
