"""What rescoring adds to the phrases on held-out lines, and its weights where those lines are real pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sacrebleu.metrics import CHRF

from tf_mumt.inference.backends import phrases
from tf_mumt.inference.limits import DEFAULT_BATCH_SIZE, DEFAULT_BEAM
from tf_mumt.inference.rescoring import CANDIDATES, Rescorer
from tf_mumt.runs.engines import RescoringWeights, Way
from tf_mumt.smt.estimation.tuning import tune_on_lists
from tf_mumt.smt.system import LEAST_TUNING_PAIRS
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.spans import protect_row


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
        way: Way,
        sources: Sequence[str],
        references: Sequence[str],
        mark_numbers: bool,
    ) -> "NBestLists":
        rows = [protect_row(row, mark_numbers) for row in zip(sources, references, strict=True)]
        x, y = ([row[side] for row in rows] for side in (0, 1))
        found = phrases.search(translator, x, *way, CANDIDATES, DEFAULT_BEAM)
        texts = [[each.text for each in row] for row in found]
        return cls(x, y, texts, [[each.log_score for each in row] for row in found])


class Rescored(NamedTuple):
    gain: float  # in chrF
    weights: RescoringWeights | None  # if they were tuned


def rescored(lists: NBestLists, rescorer: Rescorer, tune: bool) -> Rescored:
    """The gain is cross-validated: each half of the lines is reranked by the weights of the other."""
    network = rescorer.features(lists.sources, lists.texts, DEFAULT_BATCH_SIZE)
    features = np.concatenate([np.array(lists.scores)[:, :, None], network], axis=2)
    start = np.array([1, *RescoringWeights()])

    def tuned(rows: slice) -> np.ndarray:
        weights = tune_on_lists(lists.texts[rows], features[rows], lists.references[rows], start)
        return weights / weights[0] if weights[0] > 0 else start

    tune = tune and len(features) >= LEAST_TUNING_PAIRS
    halves = [tuned(slice(1 - half, None, 2)) if tune else start for half in (0, 1)]
    outputs = [texts[np.argmax(features[row] @ halves[row % 2])] for row, texts in enumerate(lists.texts)]
    after, before = (
        CHRF().corpus_score(lines, [lists.references]).score
        for lines in (outputs, [texts[0] for texts in lists.texts])
    )
    weights = RescoringWeights(*tuned(slice(None))[1:].astype(float).round(4).tolist()) if tune else None
    return Rescored(after - before, weights)
