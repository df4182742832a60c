"""Lines of two unaligned texts that translate each other, found through their synthetic translations."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from tf_mumt.smt.monolingual.texts import edges_of, joined, line_numbers
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.settings import SETTINGS
from tf_mumt.smt.threads import side_by_side

STEM = 5  # letters; forms of a word mostly share them
COMPARISONS_A_LINE = 300
NEIGHBOURS = 4
BLOCK = 5000


class Mined(NamedTuple):
    lines: np.ndarray = np.zeros((2, 0), np.intp)  # [side, pair], the surest pair first
    sure: int = 0  # so many are good enough for a model to train on


def mine(
    a: Words, b: Words, a_text: np.ndarray, b_text: np.ndarray, a_in_b: np.ndarray, b_in_a: np.ndarray
) -> Mined:
    """Two lines are a pair if each is the other's likest by a margin (after Artetxe and Schwenk 2019)."""
    if not (a_text.any() and b_text.any()):
        return Mined()
    sides = _describe(a, a_text, b_in_a), _describe(b, a_in_b, b_text)
    x, y = (sparse.hstack(side, "csr") * np.float32(0.5**0.5) for side in zip(*sides, strict=True))
    i, j = _candidates(x, y)
    similarity = np.concatenate(
        [(x[i[part]] * y[j[part]]).sum(axis=1) for part in np.array_split(np.arange(len(i)), 16)]
    )
    (best_of_i, rivals_of_i), (best_of_j, rivals_of_j) = (_rivals(each, similarity) for each in (i, j))
    margin = similarity - (rivals_of_i[i] + rivals_of_j[j]) / 2
    untranslated = _line_hashes(a, a_text)[i] == _line_hashes(b, b_text)[j]
    found = np.flatnonzero(best_of_i & best_of_j & (margin > SETTINGS.least_margin) & ~untranslated)
    found = found[np.argsort(-margin[found], kind="stable")]
    sure = int((margin[found] > SETTINGS.sure_margin).sum())
    enough = sure >= SETTINGS.least_sure_share * min(x.shape[0], y.shape[0])
    return Mined(np.stack([i[found], j[found]]), sure if enough else 0)


def _line_hashes(words: Words, text: np.ndarray) -> np.ndarray:
    """Equal for lines with the same words, whichever language's ids they are in."""
    return np.add.reduceat(words.lower_keys[text], edges_of(text)[:-1])


def _describe(words: Words, *texts: np.ndarray) -> list[sparse.csr_array]:
    """For each text, [line, stem or two stems in a row], weighted by rarity; rows of length 1."""
    stems = words.affixes(first=STEM).astype(np.int64)
    text = joined(texts)
    line, stem = line_numbers(text), stems[text]
    doubles = np.unique(stem[:-1] * len(words) + stem[1:], return_inverse=True)[1]
    rows, columns = np.append(line, line), np.append(stem[:-1], len(words) + doubles)
    features = sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)))
    rarity = np.log((features.shape[0] + 1) / (np.bincount(features.indices) + 0.5))
    rarity[len(words) :] *= SETTINGS.bigram_weight
    features.data = rarity[features.indices].astype(np.float32)
    features.data /= np.repeat(np.sqrt((features * features).sum(axis=1)), np.diff(features.indptr))
    first = len(edges_of(texts[0])) - 1
    return [features[:first], features[first:]]


def _candidates(x: sparse.csr_array, y: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Each line's nearest few on the other side, going by as many of the rarest features as is affordable."""
    costs = np.prod([np.bincount(side.indices, minlength=x.shape[1]) for side in (x, y)], axis=0)
    order = np.argsort(costs, kind="stable")
    affordable = np.cumsum(costs[order]) <= COMPARISONS_A_LINE * (x.shape[0] + y.shape[0]) / 2
    rare = np.sort(order[affordable & (costs[order] > 0)])
    x, y = x[:, rare], y[:, rare]
    (i, j), (j_too, i_too) = side_by_side(lambda sides: _nearest(*sides), [(x, y), (y, x)])
    return np.divmod(np.unique(np.append(i, i_too) * y.shape[0] + np.append(j, j_too)), y.shape[0])


def _nearest(x: sparse.csr_array, y: sparse.csr_array) -> np.ndarray:
    found, columns = [np.zeros((2, 0), np.int64)], y.T.tocsr()
    for start in range(0, x.shape[0], BLOCK):
        scores = x[start : start + BLOCK] @ columns
        sizes = np.diff(scores.indptr)
        rows = np.flatnonzero(sizes)
        for _ in range(NEIGHBOURS if len(rows) else 0):
            highest = np.maximum.reduceat(scores.data, scores.indptr[rows])
            hits = np.flatnonzero(scores.data == np.repeat(highest, sizes[rows]))
            hits = hits[np.searchsorted(hits, scores.indptr[rows])]  # of equals, the first
            found.append(np.stack([start + rows, scores.indices[hits]]))
            scores.data[hits] = 0
    return np.hstack(found)


def _rivals(line: np.ndarray, similarity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each candidate is its line's best; and for each line, the mean similarity of the next few."""
    order = np.lexsort((-similarity, line))
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order)) - np.searchsorted(line[order], line[order])
    return rank == 0, np.bincount(line, similarity * ((rank > 0) & (rank < NEIGHBOURS))) / (NEIGHBOURS - 1)
