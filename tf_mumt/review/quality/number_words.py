"""Number words, in any language: those that stand between the same words as figures do."""

import numpy as np

from tf_mumt.smt.decoder.ngrams import extended, look_up
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import UNKNOWN, NGrams

CANDIDATES, CONTEXTS = 2_000, 1_000  # the commonest words
MOST_NUMBER_WORDS = 16  # the next ones are mostly articles and adjectives
LEAST_SIMILARITY = 0.2
BLOCKS = 50  # looking all pairs up at once would take 80 MB


def number_words(model: NGrams, figures: np.ndarray) -> frozenset[int]:
    """`figures` are the ids of a placeholder and of digits. Words such as "several" are found too."""
    figures = figures[figures != UNKNOWN]
    if not len(figures):
        return frozenset()
    candidates = np.arange(UNKNOWN + 1, min(CANDIDATES, len(model.symbols)))
    candidates = np.setdiff1d(candidates, figures)
    words, contexts = np.append(candidates, figures)[:, None], np.arange(min(CONTEXTS, len(model.symbols)))

    def cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        blocks = np.array_split(extended(extended(0, first), second), BLOCKS)
        gains = np.concatenate([look_up(NUMPY, model, keys)[0].astype(np.float32) for keys in blocks])
        own, wanted = gains[: len(candidates)], gains[len(candidates) :].max(axis=0)
        return own @ wanted / (np.linalg.norm(own, axis=1) * np.linalg.norm(wanted) + 1e-6)

    similarity = np.sqrt(cosines(words, contexts) * cosines(contexts, words))
    best = np.argsort(-similarity, kind="stable")[:MOST_NUMBER_WORDS]
    return frozenset(candidates[best[similarity[best] >= LEAST_SIMILARITY]].tolist())
