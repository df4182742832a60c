"""Which languages can teach one that has few pairs or none: each neighbour is tried on a sample of its text."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from tf_mumt.languages import Direction
from tf_mumt.smt.decoder.ngrams import extended
from tf_mumt.smt.decoder.tables import EDGE
from tf_mumt.smt.induction.seeds import likeliest_links, survey
from tf_mumt.smt.induction.similarity import spelling_similarity
from tf_mumt.smt.progress import Progress
from tf_mumt.smt.settings import SETTINGS
from tf_mumt.smt.system import System
from tf_mumt.smt.threads import side_by_side

MOST_TRIALS = 12
COMPARED_WORDS = 300
SAMPLE_WORDS = 400_000


class Neighbour(NamedTuple):
    language: str
    neighbour: str
    closeness: (
        float  # the share of the language's words that regular spelling changes turn into the neighbour's
    )
    fit: float  # how much its text reads as the neighbour's, once translated word for word; both run from 0 to 1


def try_neighbours(
    system: System, directions: Collection[Direction], rng: np.random.Generator, progress: Progress
) -> list[Neighbour]:
    """`directions` are from a language to a neighbour. Of very many, those are tried whose words look most alike."""
    by_language: dict[str, list[Direction]] = {}
    for direction in directions:
        by_language.setdefault(direction[0], []).append(direction)

    def promise(direction: Direction) -> tuple[bool, bool, float]:
        alike = spelling_similarity(*(words.lower[:COMPARED_WORDS] for words in system.words(direction)))
        is_named = system.corpora.relatives.get(direction[0]) == direction[1]
        return is_named, bool(system.given[direction]), float(alike.max(axis=1).mean())

    each = max(2, MOST_TRIALS // max(len(by_language), 1))
    tried = [direction for own in by_language.values() for direction in sorted(own, key=promise)[-each:]]
    # The same sample of each, or a larger text would seem closer.
    tags = dict.fromkeys(tag for direction in tried for tag in direction)
    samples = {tag: system.texts[tag].sample(SAMPLE_WORDS, rng).ids for tag in tags}

    def trial(job: tuple[Direction, np.random.Generator, Progress]) -> Neighbour:
        direction, rng, progress = job
        words, texts, known = (
            system.words(direction),
            [samples[tag] for tag in direction],
            system.known(direction),
        )
        closeness, seed = survey(words, texts, known, rng)
        table = likeliest_links(
            [seed, *(each.weighted(SETTINGS.pair_weight) for each in known)], len(words[0])
        )
        table[EDGE] = EDGE
        progress(1)
        return Neighbour(*direction, closeness, _fit([table[texts[0]], texts[1]], rng))

    return side_by_side(
        trial, zip(tried, rng.spawn(len(tried)), progress.split(*[1] * len(tried)), strict=True)
    )


def _fit(texts: Sequence[np.ndarray], rng: np.random.Generator) -> float:
    """How often the first text's trigrams stand in the second, as a share of how often the second's own recur.

    What the same words would reach in any order is taken off both. No language model chose the words, so only a
    table that is right makes trigrams that are.
    """
    known, counts = np.unique(_trigrams(texts[1]), return_counts=True)
    chance = [np.isin(_trigrams(rng.permutation(text)), known).mean() for text in texts]
    found, own = np.isin(_trigrams(texts[0]), known).mean(), counts[counts > 1].sum() / counts.sum()
    return float(np.clip((found - chance[0]) / (own - chance[1] + 0.01), 0.01, 1))


def _trigrams(text: np.ndarray) -> np.ndarray:
    return extended(extended(extended(0, text.astype(np.int64)), np.roll(text, -1)), np.roll(text, -2))
