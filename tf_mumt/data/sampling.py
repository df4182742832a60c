"""Reservoir sampling of a stream of unknown length, bounded in rows and in characters."""

from collections.abc import Sequence

import numpy as np


class Sampler:
    """Gives each row a random key and keeps the lowest, so the result does not depend on chunking."""

    def __init__(self, rng: np.random.Generator, most_rows: int, most_characters: int) -> None:
        self._rng, self._most_rows, self._most_characters = rng, most_rows, most_characters
        self._rows: list[tuple[str, ...]] = []
        self._keys = [np.zeros(0)]
        self._sizes = [np.zeros(0, np.int64)]
        self._characters = 0
        self._threshold = 1.0

    def add(self, sides: Sequence[Sequence[str]], sizes: np.ndarray) -> None:
        keys = self._rng.random(len(sizes))
        chosen = np.flatnonzero(keys < self._threshold)
        self._rows += zip(*([side[index] for index in chosen.tolist()] for side in sides), strict=True)
        self._keys.append(keys[chosen])
        self._sizes.append(sizes[chosen])
        self._characters += int(sizes[chosen].sum())
        if len(self._rows) > 1.5 * self._most_rows or self._characters > 1.5 * self._most_characters:
            self._prune()

    def rows(self) -> list[tuple[str, ...]]:
        """In the stream's order."""
        self._prune()
        return self._rows

    def _prune(self) -> None:
        keys, sizes = np.concatenate(self._keys), np.concatenate(self._sizes)
        order = np.argsort(keys)
        fitting = int(np.searchsorted(np.cumsum(sizes[order]), self._most_characters, side="right"))
        count = max(1, min(fitting, self._most_rows))
        if count < len(order):
            self._threshold = keys[order[count]]
        chosen = np.sort(order[:count])
        self._rows = [self._rows[index] for index in chosen.tolist()]
        self._keys, self._sizes = [keys[chosen]], [sizes[chosen]]
        self._characters = int(sizes[chosen].sum())
