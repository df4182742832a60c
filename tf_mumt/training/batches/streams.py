"""A corpus as an endless, shuffled supply of rows of about equal length."""

import math
import zlib

import numpy as np

from tf_mumt.training.batches.prepared import PreparedCorpus

BUCKET_GROWTH = 1.25


def bucket_limits(max_length: int) -> np.ndarray:
    limits = [6]
    while limits[-1] < max_length:
        limits.append(min(math.ceil(limits[-1] * BUCKET_GROWTH), max_length))
    return np.array(limits)


class LengthIndex:
    """A corpus's rows by bucket. A pair goes by its longer side."""

    def __init__(self, corpus: PreparedCorpus, limits: np.ndarray) -> None:
        lengths = corpus.text.lengths().max(axis=1)
        buckets = np.searchsorted(limits, lengths).astype(np.uint8)
        self.pieces = np.bincount(buckets, lengths, len(limits))
        self.sizes = np.bincount(buckets, minlength=len(limits))
        self.rows = np.split(np.argsort(buckets, kind="stable"), np.cumsum(self.sizes)[:-1])


class Stream:
    """Rows in which `source` and `target` are sides of a corpus (the same side, for monolingual text)."""

    def __init__(
        self, name: str, corpus: PreparedCorpus, source: int, target: int, index: LengthIndex
    ) -> None:
        self.name = f"{name}/{corpus.name}/{target}"
        self.corpus = corpus
        self.source = source
        self.target = target
        self.languages = corpus.languages[source], corpus.languages[target]
        self.index = index

    def rows(self, bucket: int, start: int, count: int, seed: int) -> np.ndarray:
        """Rows `start` to `start + count` of a bucket's supply. Every epoch visits each row once."""
        rows = self.index.rows[bucket]
        epochs, places = np.divmod(np.arange(start, start + count), len(rows))
        for epoch in np.unique(epochs):
            # A stride coprime with the size is a shuffle that needs no memory.
            rng = np.random.default_rng([seed, zlib.crc32(self.name.encode()), bucket, epoch])
            stride, shift = rng.integers(len(rows), size=2).tolist()
            while math.gcd(stride, len(rows)) != 1:
                stride += 1
            places[epochs == epoch] = (places[epochs == epoch] * stride + shift) % len(rows)
        return rows[places]
