"""What rescoring adds to the phrases on held-out lines, and its weights where those lines are real pairs."""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from sacrebleu.metrics import CHRF

from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.languages import Direction
from tf_mumt.runs.engines import RescoringWeights, Weights
from tf_mumt.smt.estimation.tuning import tune_on_lists
from tf_mumt.smt.system import LEAST_TUNING_PAIRS
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.spans import protect_row
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends import phrases
from tf_mumt.translation.limits import DEFAULT_BATCH_SIZE, DEFAULT_BEAM
from tf_mumt.translation.rescoring import CANDIDATES, Rescorer


class NBestLists(NamedTuple):
    """With placeholders for spans. The last two are [lines][CANDIDATES], best first."""

    sources: list[str]
    references: list[str]
    texts: list[list[str]]
    scores: list[list[float]]

    @classmethod
    def of(
        cls,
        translator: PhraseTranslator,
        direction: Direction,
        sources: Sequence[str],
        references: Sequence[str],
        vocabulary: Vocabulary,
    ) -> "NBestLists":
        plain = Orthographies.of(vocabulary).rows(direction, list(zip(sources, references, strict=True)))
        rows = [protect_row(row, vocabulary.marks_numbers) for row in plain]
        x, y = ([row[side] for row in rows] for side in (0, 1))
        found = phrases.search(translator, x, *direction, CANDIDATES, DEFAULT_BEAM)
        texts = [[each.text for each in row] for row in found]
        return cls(x, y, texts, [[each.log_score for each in row] for row in found])


class Combined(NamedTuple):
    """What `both` adds to the phrases."""

    gain: float  # in chrF
    weights: Weights | None  # None for rescoring's defaults


def rescored(lists: NBestLists, rescorer: Rescorer, tune: bool) -> Combined:
    """Tuning is cross-validated: each half of the lines is reranked by the weights of the other."""
    own, defaults = np.array(lists.scores), RescoringWeights()
    network = rescorer.features(lists.sources, lists.texts, own, defaults, DEFAULT_BATCH_SIZE)
    features, start = np.concatenate([own[:, :, None], network], axis=2), np.array([1, *defaults])

    def tuned(rows: slice) -> np.ndarray:
        weights = tune_on_lists(lists.texts[rows], features[rows], lists.references[rows], start)
        return weights / weights[0] if weights[0] > 0 else start

    def chrf(*weights: np.ndarray) -> float:
        """The lines take the weights in turn."""
        rows = zip(lists.texts, features, cycle(weights))
        outputs = [texts[np.argmax(row @ each)] for texts, row, each in rows]
        return CHRF().corpus_score(outputs, [lists.references]).score

    before = CHRF().corpus_score([texts[0] for texts in lists.texts], [lists.references]).score
    untuned = chrf(start)
    if tune and len(features) >= LEAST_TUNING_PAIRS:
        crossed = chrf(tuned(slice(1, None, 2)), tuned(slice(0, None, 2)))
        if crossed > untuned:
            weights = tuned(slice(None))[1:].astype(float).round(4).tolist()
            return Combined(crossed - before, RescoringWeights(*weights))
    return Combined(untuned - before, None)
