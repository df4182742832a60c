"""Tells which language a text is in, and learns the n-gram likelihoods for that."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tf_mumt.results import Identification
from tf_mumt.smt.batches import BLOCK_LINES
from tf_mumt.smt.decoder.identification import SIZES, language_scores, ngram_buckets, source_languages
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import LOG_STEPS, Alphabet
from tf_mumt.smt.decoder.tokenizer import alphabet, to_codes

MOST_LINES = 40_000  # of each language
MOST_BUCKETS = 2**20
SHARED = 0.02  # of each language's probability is the mean of all, so that one foreign name decides nothing


class Identifier(NamedTuple):
    languages: Sequence[str]
    letters: Alphabet
    likelihoods: np.ndarray  # [n-gram buckets, languages]
    barred: Sequence[str] = ()  # no text is taken to be in these, except in its target

    @classmethod
    def learn(cls, lines: Mapping[str, Sequence[str]]) -> "Identifier":
        """From each language's own."""
        return cls(tuple(lines), alphabet(), language_likelihoods(list(lines.values())))

    def identify(self, texts: Sequence[Sequence[str]], target: str | None = None) -> list[Identification]:
        """Each text is given as its lines or sentences. It is in `target` only on clear evidence."""
        lines = [line for text in texts for line in text]
        rows = NUMPY.owners(NUMPY.integers([len(text) for text in texts]))
        scores = np.zeros((len(texts), len(self.languages)), np.int64)
        for start in range(0, len(lines), BLOCK_LINES):
            block = slice(start, start + BLOCK_LINES)
            codes = to_codes(lines[block])
            np.add.at(scores, rows[block], language_scores(NUMPY, self.letters, self.likelihoods, codes))
        targets = np.full(len(texts), self.languages.index(target) if target in self.languages else -1)
        barred = [tag in self.barred for tag in self.languages]
        chosen = source_languages(NUMPY, scores, targets, barred).tolist()
        # Naive Bayes counts each character once for every n-gram that it stands in.
        odds = np.exp((scores - scores.max(1, keepdims=True)) / (LOG_STEPS * sum(SIZES)))
        shares = (odds / odds.sum(1, keepdims=True)).tolist()
        return [Identification(self.languages[best], shares[row][best]) for row, best in enumerate(chosen)]


def language_likelihoods(texts: Sequence[Sequence[str]], most_buckets: int = MOST_BUCKETS) -> np.ndarray:
    """int8 [buckets, languages], from real lines of each."""
    samples = [lines[:: len(lines) // MOST_LINES + 1] for lines in texts]
    buckets = min(most_buckets, 2 + 4 * sum(len(line) for lines in samples for line in lines))
    counts = np.zeros((buckets, len(texts)), np.float32)
    for column, lines in zip(counts.T, samples, strict=True):
        for start in range(0, len(lines), BLOCK_LINES):
            found = ngram_buckets(NUMPY, alphabet(), to_codes(lines[start : start + BLOCK_LINES]), buckets)
            np.add.at(column, found.ravel(), np.float32(1))
    counts[0] = 0
    totals = counts.sum(axis=0) + 1
    shares = counts / totals
    # A smaller text has more n-grams still unseen, so it borrows more.
    borrowed = SHARED + (counts == 1).sum(axis=0) / totals
    logs = np.log(shares + borrowed * shares.mean(axis=1, keepdims=True) + 0.1 / totals.mean())
    return np.rint(LOG_STEPS * (logs - logs.max(axis=1, keepdims=True))).clip(-127).astype(np.int8)
