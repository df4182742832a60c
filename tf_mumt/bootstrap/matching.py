"""Match two languages' words by the company that they keep (after Sida Wang 2023)."""

import numpy as np
from scipy import sparse

from tf_mumt.bootstrap.words import EDGE, Words

SIZES = (150,) * 8 + (300,) * 8 + (600,) * 5 + (1200,) * 3 + (2400,) * 2
CONTEXTS = 1000


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)


def company(language: Words) -> np.ndarray:
    """[word, kind, context word]; the kinds are left, right and anywhere in the line."""
    size, text = min(language.common, SIZES[-1]), language.text
    contexts = min(size, CONTEXTS)
    ids = np.minimum(text, size).astype(np.int64)
    near = np.zeros((size + 1) ** 2, np.float32)
    np.add.at(near, ids[:-1] * (size + 1) + ids[1:], np.float32(1))
    np.add.at(near, (ids[:-2] * (size + 1) + ids[2:])[text[1:-1] != EDGE], np.float32(1))
    near = near.reshape(size + 1, size + 1)
    lines = sparse.csr_array(
        (np.ones(len(ids), np.float32), (np.cumsum(text == EDGE), ids)), shape=(len(ids) + 1, size + 1)
    )
    together = (lines[:, :size].T @ lines[:, :contexts]).toarray()
    kinds = []
    for counts in (near.T[:size, :contexts], near[:size, :contexts], together):
        rows = _unit(np.sqrt(counts))
        rows = _unit(rows - rows.mean(0))
        kinds.append(np.clip(rows, *np.percentile(rows[::7], [1, 99]).astype(np.float32)))
    return np.stack(kinds, 1)


def _csls(scores: np.ndarray) -> np.ndarray:
    k = min(10, *scores.shape)
    rows = np.partition(scores, -k, 1)[:, -k:].mean(1, keepdims=True)
    columns = np.partition(scores, -k, 0)[-k:].mean(0)
    return 2 * scores - rows - columns


def match(a: Words, b: Words) -> np.ndarray:
    """Scores [a's common words, b's common words]."""
    x, y = company(a), company(b)
    shared = [
        (i, b.index[w])
        for i, w in enumerate(a.words[:300])
        if b.index.get(w, 10**9) < min(300, len(y)) and i < len(x)
    ]
    i, j = np.array(shared).T
    for size in SIZES:
        left, right = x[:size][:, :, i], y[:size][:, :, j]
        scores = _csls(_unit(left.reshape(len(left), -1)) @ _unit(right.reshape(len(right), -1)).T)
        gap = np.log(np.arange(len(left), dtype=np.float32)[:, None] + 5) - np.log(
            np.arange(len(right), dtype=np.float32) + 5
        )
        scores -= 0.03 * np.abs(gap)
        scores[EDGE], scores[:, EDGE], scores[EDGE, EDGE] = -9, -9, 9
        known = scores[:CONTEXTS, :CONTEXTS]
        pairs = {
            *enumerate(known.argmax(1).tolist()),
            *((r, c) for c, r in enumerate(known.argmax(0).tolist())),
        }
        i, j = np.array(sorted(pairs)).T
    return scores
