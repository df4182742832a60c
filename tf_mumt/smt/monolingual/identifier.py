"""The n-gram likelihoods by which the decoder tells languages apart."""

from collections.abc import Sequence

import numpy as np

from tf_mumt.smt.batches import BLOCK_LINES
from tf_mumt.smt.decoder.identification import ngram_buckets
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import LOG_STEPS
from tf_mumt.smt.decoder.tokenizer import alphabet, to_codes

MOST_LINES = 40_000  # of each language
MOST_BUCKETS = 2**20
SHARED = 0.02  # of each language's probability is the mean of all, so that one foreign name decides nothing


def language_likelihoods(texts: Sequence[Sequence[str]]) -> np.ndarray:
    """int8 [buckets, languages], from real lines of each."""
    samples = [lines[:: len(lines) // MOST_LINES + 1] for lines in texts]
    buckets = min(MOST_BUCKETS, 2 + 4 * sum(len(line) for lines in samples for line in lines))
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
