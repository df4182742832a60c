"""Cognates of two languages, found by learning spelling changes and applying them, in turn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tf_mumt.smt.decoder.tokenizer import LETTER
from tf_mumt.smt.induction.spelling_changes import Respellings, SpellingChanges, WordTrie
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.settings import SETTINGS

LONGEST_WORD = 40
TELLING_LENGTH = 5  # shorter words have look-alikes in any language


class Cognates(NamedTuple):
    """Of some source words."""

    sources: np.ndarray
    targets: np.ndarray  # [words, candidates]: ids, or -1
    scores: np.ndarray  # log odds
    respelt: list[str]  # the likeliest spelling, whether or not the text has it
    respelt_scores: np.ndarray  # -inf if the text has it
    doubt: float  # the log odds that a word has no cognate at all

    def shares(self) -> np.ndarray:
        """[words, candidates and then the respelt form]. What a row lacks of 1 is the chance that none is right."""
        scores = np.column_stack([self.scores, self.respelt_scores, np.full(len(self.scores), self.doubt)])
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds[:, :-1] / odds.sum(axis=1, keepdims=True)

    def matrix(self, shape: tuple[int, int]) -> sparse.csr_array:
        row, column = np.nonzero(
            (self.targets >= 0) & (self.targets < shape[1]) & (self.sources < shape[0])[:, None]
        )
        cells = self.sources[row], self.targets[row, column]
        return sparse.csr_array((self.shares()[row, column].astype(np.float32), cells), shape)


class Respeller:
    """From one language's words into another's."""

    def __init__(
        self, source: Words, target: Words, closeness: float = 0.0, most_targets: int | None = None
    ) -> None:
        self.closeness = closeness
        self._source, self._target = source, target
        self._words, self._targets = _spelt(source), _spelt(target)[:most_targets]
        self._trie = WordTrie([target.lower[word] for word in self._targets.tolist()])

    def learn(self, pairs: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
        """From likely translations [2, pairs]; then from the sure cognates of so many words, for each size.

        Returns the last pairs that it learnt from.
        """
        given = pairs = pairs[:, np.isin(pairs[0], self._words) & np.isin(pairs[1], self._targets)]
        for size in (0, *sizes):
            if size:
                found = self.cognates(size)
                shares = found.shares()[:, :-1]
                row = np.flatnonzero(shares.max(axis=1) > SETTINGS.sure_cognate)
                column = shares[row].argmax(axis=1)
                # Each target word goes to its likeliest source, and a matched word keeps its match.
                order = np.argsort(-found.scores[row, column], kind="stable")
                pairs = np.hstack([given, [found.sources[row][order], found.targets[row, column][order]]])
                pairs = pairs[:, np.sort(np.unique(pairs[0], return_index=True)[1])]
                pairs = pairs[:, np.unique(pairs[1], return_index=True)[1]]
            sides = (
                [words.lower[word] for word in ids]
                for words, ids in zip((self._source, self._target), pairs.tolist(), strict=True)
            )
            self._changes = SpellingChanges(*sides)
            given = given if size else given[:, self._changes.regular]
        return pairs[:, self._changes.regular]

    def cognates(self, size: int | None = None) -> Cognates:
        """Of the commonest words."""
        sources = self._words[:size]
        doubt = -SETTINGS.spelling_reach * self.closeness
        found = self._respell(sources, min(-doubt, SETTINGS.farthest_respelling))
        targets = np.append(self._targets, -1)[found.attested]
        # A cognate is about as common as its word, so a rare word's may well be missing from the text.
        expected = self._source.counts[sources] * self._target.counts.sum() / self._source.counts.sum()

        def mismatch(counts: np.ndarray | int) -> np.ndarray:
            return SETTINGS.frequency_match * np.abs(np.log((counts + 1) / (expected[:, None] + 1)))

        scores = np.where(targets >= 0, -found.costs - mismatch(self._target.counts[targets]), -np.inf)
        own = -found.best_costs - mismatch(0)[:, 0] - SETTINGS.unattested_cost
        is_attested = ((targets >= 0) & (found.costs <= found.best_costs[:, None] + 1e-4)).any(axis=1)
        return Cognates(sources, targets, scores, found.best, np.where(is_attested, -np.inf, own), doubt)

    def measure_closeness(self, first: int, last: int) -> None:
        """The share of the longer words of these ranks that the changes turn into words of the other language."""
        words = self._words[(first <= self._words) & (self._words < last)]
        words = words[np.diff(self._source.codes[1])[words] >= TELLING_LENGTH]
        found = self._respell(words, SETTINGS.near_cost)
        near = (found.attested >= 0) & (found.costs < SETTINGS.near_cost)
        self.closeness = float(near.any(axis=1).sum() / (len(words) + 10))

    def _respell(self, words: np.ndarray, reach: float) -> Respellings:
        return self._changes.respell([self._source.lower[word] for word in words.tolist()], self._trie, reach)


def _spelt(words: Words) -> np.ndarray:
    """Those that are runs of letters, and that the text has."""
    return np.flatnonzero(
        (words.kinds == LETTER)
        & (words.joins == 0)
        & (words.counts > 0)
        & (np.diff(words.codes[1]) <= LONGEST_WORD)
    )
