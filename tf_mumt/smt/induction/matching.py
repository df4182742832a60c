"""Match two languages' words: those whose contexts match are matched in turn (self-learning)."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds

from tf_mumt.smt.decoder.tables import EDGE, UNKNOWN
from tf_mumt.smt.induction.cooccurrence import unit
from tf_mumt.smt.settings import SETTINGS

# Words a side in each round. Each start first wanders, forgetting half its matches every round.
WANDERING, SETTLING, GROWING = (150,) * 20, (150,) * 3 + (300,) * 2, (300,) * 2 + (600,) * 4
SEED_WORDS = 300

Matching = tuple[np.ndarray, np.ndarray, np.ndarray]  # context words of each side, and weights


def _flatten_head(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = np.vstack([left[: GROWING[-1]], right[: GROWING[-1]]])
    _, strengths, axes = svds(
        rows,
        min(SETTINGS.flattened_directions, min(rows.shape) - 1),
        tol=0.1,
        v0=np.ones(min(rows.shape), np.float32),
    )
    axes = axes.T
    excess = 1 - np.sqrt(strengths.min() / (strengths + 1e-9))
    left, right = (unit(side - (side @ axes * excess) @ axes.T) for side in (left, right))
    return left, right


def _scores(x: np.ndarray, y: np.ndarray, matching: Matching, bonus: sparse.csr_array) -> np.ndarray:
    """CSLS (Conneau et al. 2018): the cosine, less what each word has with its nearest anyway."""
    i, j, weights = matching
    left, right = (
        unit((np.take(s, c, axis=2) * weights).reshape(len(s), 3 * len(c))) for s, c in ((x, i), (y, j))
    )
    if len(x) >= GROWING[0]:
        left, right = _flatten_head(left, right)
    scores = left @ right.T
    k = min(SETTINGS.csls_neighbours, *scores.shape)
    rows, columns = (np.partition(side, -k)[:, -k:].mean(axis=1) for side in (scores, scores.T))
    scores *= 2
    scores -= rows[:, None]
    scores -= columns
    ranks = SETTINGS.rank_cost * np.log(np.arange(max(scores.shape), dtype=np.float32) + 5)
    scores -= np.abs(ranks[: len(x), None] - ranks[: len(y)])
    near = bonus[: len(x), : len(y)].tocoo()
    scores[near.row, near.col] += near.data
    for special in (EDGE, UNKNOWN):
        scores[special], scores[:, special], scores[special, special] = -9, -9, 0
    return scores


def _best(scores: np.ndarray) -> Matching:
    forward, backward = scores.argmax(axis=1), scores.argmax(axis=0)
    mutual = backward[forward] == np.arange(len(forward))
    others = np.flatnonzero(forward[backward] != np.arange(len(backward)))
    weights = np.append(np.where(mutual, 1, SETTINGS.one_sided), np.full(len(others), SETTINGS.one_sided))
    return (
        np.append(np.arange(len(forward)), backward[others]),
        np.append(forward, others),
        weights.astype(np.float32),
    )


def match(
    x: np.ndarray, y: np.ndarray, bonus: sparse.csr_array, starts: int, rng: np.random.Generator
) -> np.ndarray:
    """Scores [word of x, word of y], from co-occurrence vectors and a bonus for what else speaks for a pair."""
    rows, columns = x.shape[2], y.shape[2]

    def improve(matching: Matching, sizes: tuple[int, ...], forget: float = 0) -> tuple[float, Matching]:
        for size in sizes:
            i, j, weights = matching
            kept = rng.random(len(weights)) >= forget
            matching = i[kept], j[kept], weights[kept]
            scores = _scores(x[: min(size, rows)], y[: min(size, columns)], matching, bonus)
            matching = _best(scores)
        return scores.max(axis=0).mean() + scores.max(axis=1).mean(), matching

    alike = (bonus[: min(rows, SEED_WORDS), : min(columns, SEED_WORDS)] > SETTINGS.least_seed_bonus).tocoo()
    seeds = alike.row, alike.col, np.ones(alike.nnz, np.float32)
    # A wrong matching leaves words with no clear favourite, so the best start is the one with the clearest.
    tries = [improve(improve(seeds, WANDERING, forget=0.5)[1], SETTLING) for _ in range(starts)]
    _, matching = improve(max(tries, key=lambda found: found[0])[1], GROWING)
    return _scores(x, y, matching, bonus)
