"""The pieces that stand for a whole target vocabulary in one step's softmax."""

import numpy as np

from tf_mumt.layers.output import Sample
from tf_mumt.training.batches.prepared import PreparedData, piece_counts

FLATTENING = 0.5  # the power of a piece's count; a rare piece has to be pushed down now and then too


class SoftmaxSampler:
    def __init__(self, data: PreparedData, samples: int | None, flattened: bool) -> None:
        """Without `samples`, every step has the whole softmax. Where unigrams weigh it, they are not `flattened`."""
        odds = data.vocabulary_mask * (piece_counts(data) + 1) ** (FLATTENING if flattened else 1)
        self._chances = [inclusion_chances(row, samples or len(row)).astype(float) for row in odds]
        self._ends = [np.cumsum(row) for row in self._chances]

    def sample(self, seed: np.ndarray) -> Sample:
        """Each piece's expected share is 1, so the softmax's sum has no bias.

        It is systematic sampling, whose cost does not grow with the vocabulary.
        """
        starts = np.random.default_rng([*seed, 1]).uniform(1e-6, 1 - 1e-6, len(self._ends))
        pieces = [
            np.searchsorted(ends, start + np.arange(round(ends[-1])))
            for start, ends in zip(starts, self._ends, strict=True)
        ]
        return Sample.of(pieces, [1 / row[own] for row, own in zip(self._chances, pieces, strict=True)])


def inclusion_chances(odds: np.ndarray, samples: int) -> np.ndarray:
    """In proportion to `odds`, none over 1, and with a sum of `samples` if there are so many."""
    if np.count_nonzero(odds) <= samples:
        return odds > 0
    descending = np.sort(odds)[::-1]
    scales = (samples - np.arange(samples)) / np.cumsum(descending[::-1])[::-1][:samples]
    return np.minimum(odds * scales[np.argmax(scales * descending[:samples] <= 1)], 1)
