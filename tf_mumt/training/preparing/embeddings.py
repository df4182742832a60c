"""Vectors for a model to start from, in which a piece lies close to its translations."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds

from tf_mumt.smt.induction.cooccurrence import unit
from tf_mumt.smt.threads import side_by_side
from tf_mumt.text.pieces import PAD

REACH = 2
CONTEXT_SMOOTHING = 0.75
NOISE = 0.3  # tells apart pieces with the same neighbours


def piece_vectors(
    pairs: Iterable[tuple[np.ndarray, np.ndarray]], pieces: int, width: int, rng: np.random.Generator
) -> np.ndarray:
    """[pieces, width], rows of length 1. `pairs` are the padded ids of lines and of their translations.

    A piece is described by what stands near it, in its own line and at the same point of the other. So it and
    its translation get nearly the same description, and a low-rank factorisation makes that a vector.
    """
    counts = sparse.csr_array((pieces, pieces), dtype=np.float32)
    for x, y in pairs:
        for near in side_by_side(lambda sides: _nearby(*sides, pieces), [(x, x), (x, y), (y, x), (y, y)]):
            counts += near
    association = _positive_pmi(counts)
    basis = svds(association, min(width, pieces - 1), tol=0.1, v0=rng.standard_normal(pieces, np.float32))[0]
    vectors = np.zeros((pieces, width), np.float32)
    vectors[:, : basis.shape[1]] = basis
    seen = counts.sum(axis=1) > 0
    vectors = unit(vectors - vectors[seen].mean(axis=0)) * seen[:, None]
    return unit(vectors + NOISE * unit(rng.standard_normal((pieces, width), np.float32)))


def _nearby(side: np.ndarray, other: np.ndarray, pieces: int) -> sparse.csr_array:
    """How often each piece of `other` stands about as far along its line as each piece of `side`."""
    lengths, other_lengths = (side != PAD).sum(axis=1), (other != PAD).sum(axis=1)
    row, column = np.nonzero(side != PAD)
    centre = ((column + 0.5) * other_lengths[row] / lengths[row]).astype(np.intp)
    offsets = np.arange(-REACH, REACH + 1)
    places = centre[:, None] + offsets
    token, offset = np.nonzero((places >= 0) & (places < other_lengths[row, None]))
    cells = side[row, column][token], other[row[token], places[token, offset]]
    return sparse.csr_array(((1 / (1 + np.abs(offsets))).astype(np.float32)[offset], cells), (pieces, pieces))


def _positive_pmi(counts: sparse.csr_array) -> sparse.csr_array:
    cells, contexts = counts.tocoo(), counts.sum(axis=0) ** CONTEXT_SMOOTHING
    expected = counts.sum(axis=1)[cells.row] * contexts[cells.col] / contexts.sum()
    cells.data = np.maximum(np.log(cells.data / expected), 0)
    cells.eliminate_zeros()
    return cells.tocsr()
