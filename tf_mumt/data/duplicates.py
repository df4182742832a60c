"""Finds repeated rows in eight bytes a row."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np


def hash_texts(texts: Iterable[str]) -> np.ndarray:
    """The same on every machine and in every process, unlike `hash`."""
    return np.frombuffer(b"".join([blake2b(text.encode(), digest_size=8).digest() for text in texts]), "<u8")


class SeenHashes:
    """Sorted runs, each over twice the size of the next, so there are few to search."""

    def __init__(self) -> None:
        self._runs: list[np.ndarray] = []

    def add(self, hashes: np.ndarray) -> np.ndarray:
        """Which of them are seen here for the first time."""
        new, positions = np.unique(hashes, return_index=True)
        for run in self._runs:
            unseen = run[np.searchsorted(run, new).clip(max=len(run) - 1)] != new
            new, positions = new[unseen], positions[unseen]
        if len(new):
            while self._runs and len(self._runs[-1]) <= 2 * len(new):
                new = np.concatenate([self._runs.pop(), new])
                new.sort(kind="stable")  # merges the two runs in linear time
            self._runs.append(new)
        first = np.zeros(len(hashes), bool)
        first[positions] = True
        return first
