"""The engine `both`: the network rescores the phrases' n-best lists (Neubig et al. 2015; Yee et al. 2019).

    score(y) = phrases(y) + forward × log p(y|x) + backward × log p(x|y) + length × pieces(y)

One multilingual network gives both probabilities. The reverse one marks down a translation that leaves words out.
"""

from collections.abc import Sequence

import numpy as np

from tf_mumt.inference.backends.protocol import Candidate, Network
from tf_mumt.runs.engines import RescoringWeights
from tf_mumt.text.vocabulary import Vocabulary

CANDIDATES = 16


class Rescorer:
    def __init__(self, network: Network, vocabulary: Vocabulary, languages: tuple[int, int]) -> None:
        self._network, self._vocabulary, self._languages = network, vocabulary, languages

    def features(
        self, segments: Sequence[str], lists: Sequence[Sequence[str]], batch_size: int
    ) -> np.ndarray:
        """[segments, candidates, features], in the order of `RescoringWeights`. The lists are equally long."""
        pairs = [(segment, text) for segment, texts in zip(segments, lists, strict=True) for text in texts]
        rows = {pair: row for row, pair in enumerate(dict.fromkeys(pairs))}
        x, y = zip(*rows, strict=True)
        x_pieces, y_pieces = (np.array([*map(len, self._vocabulary.encode(side))]) + 1 for side in (x, y))
        forward = y_pieces * self._network.score(x, y, self._languages[1], batch_size)
        backward = x_pieces * self._network.score(y, x, self._languages[0], batch_size)
        distinct = np.stack([forward, backward, y_pieces], axis=1)
        return distinct[[rows[pair] for pair in pairs]].reshape(len(segments), -1, distinct.shape[1])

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
        scores = own + self.features(segments, texts, batch_size) @ weights
        repeats = [[text in row[:rank] for rank, text in enumerate(row)] for row in texts]
        scores = np.where(repeats, scores.min(axis=1, keepdims=True), scores)
        scores += own[:, :1] - scores.max(axis=1, keepdims=True)
        ranks = np.argsort(-scores, axis=1, kind="stable")
        return [
            [row[k]._replace(log_score=score[k]) for k in rank]
            for row, score, rank in zip(lists, scores.tolist(), ranks.tolist(), strict=True)
        ]
