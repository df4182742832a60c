"""Phrase tables between two languages: guessed from company, then improved by back-translation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tf_mumt.bootstrap.alignment import Links, align
from tf_mumt.bootstrap.company import company
from tf_mumt.bootstrap.guesses import drops, guess
from tf_mumt.bootstrap.language_model import LanguageModel
from tf_mumt.bootstrap.matching import match
from tf_mumt.bootstrap.phrases import Counts, PhraseTable, count_phrases
from tf_mumt.bootstrap.search import Search
from tf_mumt.bootstrap.spelling import likeness
from tf_mumt.bootstrap.words import EDGE, Tokens, Words

MATCHED_WORDS = 4000
STARTS = 4
ROUNDS = 4
MEMORY = 0.5  # what is left of a round's counts after the next
ROUND_WORDS = 60_000  # back-translated in each round, each way
PAIR_WORDS = 250_000
PAIR_WEIGHT = 3.0  # of a real pair against a back-translated one
PAIR_BONUS = 0.5
SPELLING_BONUS, LEAST_LIKENESS = 0.5, 0.3


@dataclass(frozen=True)
class Language:
    words: Words
    model: LanguageModel


def _stretch(text: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Whole lines from a random place, about `size` words in all."""
    edges = np.flatnonzero(text == EDGE)
    start = int(rng.integers(max(1, len(text) - size)))
    first, final = np.searchsorted(edges, [start, min(start + size, len(text) - 1)])
    return text[edges[first] : edges[final] + 1]


def _align_pairs(a: Words, b: Words, pairs: Sequence[tuple[str, str]], size: int) -> Links:
    x, y = (side.ids_of(Tokens.of([pair[n] for pair in pairs])) for n, side in enumerate((a, b)))
    x_edges, y_edges = np.flatnonzero(x == EDGE), np.flatnonzero(y == EDGE)
    lines = min(int(np.searchsorted(x_edges, size)), len(pairs))
    return align(x[: x_edges[lines] + 1], y[: y_edges[lines] + 1], reach=6)


def _match(a: Words, b: Words, links: Links, effort: float, rng: np.random.Generator) -> np.ndarray:
    x, y = (company(side, int(MATCHED_WORDS * effort**0.5)) for side in (a, b))
    alike = likeness(a.words[: len(x)], b.words[: len(y)])
    alike.data = np.maximum(alike.data - LEAST_LIKENESS, 0)
    i, j = links.x[links.i], links.y[links.j]
    share = links.strength / np.sqrt((np.bincount(links.x)[i] + 0.5) * (np.bincount(links.y)[j] + 0.5))
    kept = (i < len(x)) & (j < len(y))
    paired = sparse.csr_array((share[kept], (i[kept], j[kept])), alike.shape)
    return match(x, y, SPELLING_BONUS * alike + PAIR_BONUS * paired, math.ceil(STARTS * effort), rng)


def link(
    a: Language, b: Language, pairs: Sequence[tuple[str, str]], effort: float, rng: np.random.Generator
) -> tuple[Search, Search]:
    """Searches from `a` into `b` and back. `effort`, at most 1, scales the time spent."""
    links = _align_pairs(a.words, b.words, pairs, int(PAIR_WORDS * effort))
    scores = _match(a.words, b.words, links, effort, rng)
    forward, backward = guess(scores, a.words, b.words), guess(scores.T, b.words, a.words)
    del scores
    evidence = (
        (forward, drops(a.words, b.words, backward), count_phrases(links, PAIR_WEIGHT)),
        (backward, drops(b.words, a.words, forward), count_phrases(links.reversed(), PAIR_WEIGHT)),
    )
    searches = [
        Search(PhraseTable.of(*counts), into.model) for counts, into in zip(evidence, (b, a), strict=True)
    ]
    size = int(ROUND_WORDS * effort)
    learnt: list[list[Counts]] = [[], []]
    # Back-translation has little to add to as many real pairs as it would make up.
    for _ in range(ROUNDS if len(links.x) < size else 0):
        for way, into in enumerate((b, a)):
            real = _stretch(into.words.text, size, rng)
            made_up, _ = searches[1 - way](real, rng)
            learnt[way] = [counts._replace(weight=MEMORY * counts.weight) for counts in learnt[way]]
            learnt[way].append(count_phrases(align(made_up, real, reach=3)))
            searches[way] = Search(PhraseTable.of(*evidence[way], *learnt[way]), into.model)
    return searches[0], searches[1]
