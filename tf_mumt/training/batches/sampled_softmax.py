"""The pieces that stand for a whole target vocabulary in one step's softmax."""

import numpy as np

from tf_mumt.text.pieces import PAD
from tf_mumt.training.batches.prepared import PreparedData

COUNTED_ROWS = 20_000  # of each corpus
FLATTENING = 0.5  # the power of a piece's count; a rare piece has to be pushed down now and then too


class SoftmaxSampler:
    def __init__(self, data: PreparedData, samples: int | None) -> None:
        """Without `samples`, every step has the whole softmax."""
        self._chances = data.vocabulary_mask.astype(np.float32)
        if samples:
            odds = data.vocabulary_mask * (_counts(data) + 1) ** FLATTENING
            self._chances = np.stack([inclusion_chances(row, samples) for row in odds]).astype(np.float32)

    def sample(self, seed: np.ndarray) -> np.ndarray:
        """`StepInput.sampled`. Each piece's expected share is 1, so the softmax's sum has no bias."""
        chosen = np.random.default_rng([*seed, 1]).random(self._chances.shape, np.float32) < self._chances
        return np.divide(1, self._chances, out=np.zeros_like(self._chances), where=chosen)


def inclusion_chances(odds: np.ndarray, samples: int) -> np.ndarray:
    """In proportion to `odds`, none over 1, and with a sum of `samples` if there are so many."""
    if np.count_nonzero(odds) <= samples:
        return odds > 0
    descending = np.sort(odds)[::-1]
    scales = (samples - np.arange(samples)) / np.cumsum(descending[::-1])[::-1][:samples]
    return np.minimum(odds * scales[np.argmax(scales * descending[:samples] <= 1)], 1)


def _counts(data: PreparedData) -> np.ndarray:
    counts = np.zeros(data.vocabulary_mask.shape)
    for corpus in data.corpora:
        size = len(corpus.text.lengths())
        rows = np.arange(0, size, -(-size // COUNTED_ROWS))
        for side, language in enumerate(corpus.languages):
            counts[language] += np.bincount(corpus.text.read(rows, side).ravel(), minlength=len(counts[0]))
    counts[:, PAD] = 0
    return counts
