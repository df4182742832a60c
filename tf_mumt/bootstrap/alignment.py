"""Word links in translated lines: IBM model 1 with a pull towards the diagonal, run both ways."""

from typing import NamedTuple

import numpy as np

from tf_mumt.bootstrap.words import EDGE, ID_BITS, UNKNOWN, ranks_within

ROUNDS = 3
UNLINKED = 0.01  # the weight of having no link at all
WEAKEST_LINK = 0.05
DIAGONAL_PULL = 7.0


class Links(NamedTuple):
    """Two texts, line for line, and how firmly position i of one is tied to position j of the other."""

    x: np.ndarray
    y: np.ndarray
    i: np.ndarray
    j: np.ndarray
    strength: np.ndarray

    def reversed(self) -> "Links":
        return Links(self.y, self.x, self.j, self.i, self.strength)


def align(x: np.ndarray, y: np.ndarray, reach: int) -> Links:
    """A word is linked no further than `reach` words from the diagonal."""
    x_edges, y_edges = np.flatnonzero(x == EDGE), np.flatnonzero(y == EDGE)
    rows, columns = np.diff(x_edges) - 1, np.diff(y_edges) - 1
    line, row = np.repeat(np.arange(len(rows)), rows), ranks_within(rows)
    width = columns[line]
    centre = (row + 0.5) / rows[line] * width
    low = np.maximum(centre.astype(int) - reach, 0)
    sizes = np.minimum(centre.astype(int) + reach + 1, width) - low
    column = np.repeat(low, sizes) + ranks_within(sizes)
    prior = np.exp(-DIAGONAL_PULL * np.abs(column + 0.5 - np.repeat(centre, sizes)) / np.repeat(width, sizes))
    i, j = np.repeat(x_edges[line] + 1 + row, sizes), np.repeat(y_edges[line] + 1, sizes) + column

    keys, entry = np.unique(x[i] << ID_BITS | y[j], return_inverse=True)
    counts: np.ndarray = np.ones(len(keys))
    for _ in range(ROUNDS):
        # A link counts as far as both directions believe in it (Liang et al. 2006).
        agreed = np.ones(len(entry))
        for given, position in ((keys >> ID_BITS, j), (keys & UNKNOWN, i)):
            weight = prior * (counts / (np.bincount(given, counts)[given] + 1.0))[entry]
            agreed *= weight / (np.bincount(position, weight) + UNLINKED)[position]
        strength = np.sqrt(agreed)
        counts = np.bincount(entry, strength, len(keys))
    firm = strength > WEAKEST_LINK
    return Links(x, y, i[firm], j[firm], strength[firm])
