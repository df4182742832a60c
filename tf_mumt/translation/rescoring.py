"""The engine `both`, where the network is too weak to lead: it rescores the phrases' n-best lists (Yee et al. 2019).

    score(y) = phrases(y) + forward × log p(y|x) + backward × log p(x|y) + length × pieces(y)

One multilingual network gives both probabilities. The reverse one marks down a translation that leaves words out.
"""

from collections.abc import Sequence

import numpy as np

from tf_mumt.results import Candidate
from tf_mumt.runs.engines import RescoringWeights
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends.protocol import Network

CANDIDATES = 16
FINALISTS = 4  # candidates share their source and first pieces forward, but nothing backward


class Rescorer:
    def __init__(self, network: Network, vocabulary: Vocabulary, languages: tuple[int, int]) -> None:
        self._network, self._vocabulary, self._languages = network, vocabulary, languages

    def features(
        self,
        segments: Sequence[str],
        texts: Sequence[Sequence[str]],
        phrase_scores: np.ndarray,
        weights: RescoringWeights,
        batch_size: int,
    ) -> np.ndarray:
        """[segments, candidates, features], in the order of `weights`. The lists of `texts` are equally long.

        Only the FINALISTS, by the other features, are read backward. The rest count as the worst of those.
        """
        x, y = np.array(segments, object)[:, None], np.array(texts, object)
        forward, pieces = self._log_probabilities(x, y, self._languages[1], batch_size)
        first_pass = phrase_scores + weights.forward * forward + weights.length * pieces
        finalists = np.argsort(np.where(repeats(y), np.inf, -first_pass), kind="stable")[:, :FINALISTS]
        read, _ = self._log_probabilities(
            np.take_along_axis(y, finalists, 1), x, self._languages[0], batch_size
        )
        backward = read.min(axis=1, keepdims=True).repeat(y.shape[1], axis=1)
        np.put_along_axis(backward, finalists, read, 1)
        return np.stack([forward, backward, pieces], axis=2)

    def rerank(
        self,
        segments: Sequence[str],
        lists: Sequence[Sequence[Candidate]],
        weights: RescoringWeights,
        batch_size: int,
    ) -> list[list[Candidate]]:
        """Best first. The best takes the score of the phrases' own best, so that the engines share a scale."""
        own = np.array([[each.log_score for each in row] for row in lists])
        texts = [[each.text for each in row] for row in lists]
        scores = own + self.features(segments, texts, own, weights, batch_size) @ weights
        scores = np.where(repeats(np.array(texts, object)), scores.min(axis=1, keepdims=True), scores)
        scores += own[:, :1] - scores.max(axis=1, keepdims=True)
        ranks = np.argsort(-scores, axis=1, kind="stable")
        return [
            [row[k]._replace(log_score=score[k]) for k in rank]
            for row, score, rank in zip(lists, scores.tolist(), ranks.tolist(), strict=True)
        ]

    def _log_probabilities(
        self, given: np.ndarray, written: np.ndarray, language: int, batch_size: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of each whole written text, and its pieces. The two arrays of texts broadcast."""
        pairs = np.broadcast(given, written)
        rows: dict[tuple[str, str], int] = {}
        places = np.reshape([rows.setdefault(pair, len(rows)) for pair in pairs], pairs.shape)
        x, y = zip(*rows, strict=True)
        pieces = np.array([*map(len, self._vocabulary.encode(y))]) + 1
        return (pieces * self._network.score(x, y, language, batch_size))[places], pieces[places]


def repeats(texts: np.ndarray) -> np.ndarray:
    """Where a candidate stands earlier in its list too."""
    return np.tril(texts[:, :, None] == texts[:, None], -1).any(axis=2)
