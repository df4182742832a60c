"""Word translations from real pairs: IBM model 1 with a pull towards the diagonal, run both ways."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from tf_mumt.bootstrap.words import EDGE, Tokens, Words, ranks_within

MOST_CELLS = 2_000_000  # word-by-word cells over all the pairs that are read
ROUNDS = 5
DIAGONAL_PULL = 4.0


def aligned_counts(a: Words, b: Words, pairs: Sequence[tuple[str, str]]) -> sparse.csr_array:
    """How often each word of `a` is expected to translate each word of `b`."""
    x, y = (side.ids_of(Tokens.of([pair[n] for pair in pairs])) for n, side in enumerate((a, b)))
    x_edges, y_edges = np.flatnonzero(x == EDGE), np.flatnonzero(y == EDGE)
    rows, columns = np.diff(x_edges) - 1, np.diff(y_edges) - 1
    cells = np.where(rows * columns <= 10_000, rows * columns, 0)
    cells[np.cumsum(cells) > MOST_CELLS] = 0
    line = np.repeat(np.arange(len(cells)), cells)
    row, column = np.divmod(ranks_within(cells), columns[line])
    prior = np.exp(-DIAGONAL_PULL * np.abs((row + 0.5) / rows[line] - (column + 0.5) / columns[line]))
    i, j = x_edges[line] + 1 + row, y_edges[line] + 1 + column
    known = (x[i] > 0) & (y[j] > 0)
    i, j, prior = i[known], j[known], prior[known]

    keys, entry = np.unique(x[i].astype(np.int64) * len(b) + y[j], return_inverse=True)
    source, target = np.divmod(keys, len(b))
    counts = np.ones(len(keys))
    for _ in range(ROUNDS):
        # A link counts as far as both directions believe in it (Liang et al. 2006).
        agreed = np.ones(len(entry))
        for given, position in ((source, j), (target, i)):
            weight = prior * (counts / (np.bincount(given, counts)[given] + 1.0))[entry]
            agreed *= weight / (np.bincount(position, weight)[position] + 1e-4)
        counts = np.bincount(entry, np.sqrt(agreed), len(keys))
    kept = counts > 0.05
    return sparse.csr_array((counts[kept], (source[kept], target[kept])), shape=(len(a), len(b)))
