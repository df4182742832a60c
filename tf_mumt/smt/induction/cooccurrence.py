"""Co-occurrence vectors: each common word described by the words that it is seen with (after Sida Wang 2023)."""

import numpy as np
from scipy import sparse

from tf_mumt.smt.decoder.tables import EDGE
from tf_mumt.smt.induction.similarity import stem_similarity
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.settings import SETTINGS

FEWEST_WORDS = 500
FEWEST_CONTEXTS, MOST_CONTEXTS = 150, 600


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + 1e-9)


def cooccurrence_vectors(language: Words, text: np.ndarray, most_words: int) -> np.ndarray:
    """[word, kind, context word]. The kinds are: to the left, to the right, anywhere in the line."""
    # Words seen only a few times match at random and lure others, so only a small text keeps any.
    size = min(max(language.seen(8), FEWEST_WORDS), language.seen(3), most_words)
    contexts = min(size, max(language.seen(15), FEWEST_CONTEXTS), MOST_CONTEXTS)

    def count(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
        kept = (rows < shape[0]) & (columns < shape[1])
        return sparse.csr_array((np.ones(kept.sum(), np.float32), (rows[kept], columns[kept])), shape)

    def neighbours(text: np.ndarray) -> sparse.csr_array:
        inside = text[1:-1] != EDGE
        second = count(text[:-2][inside], text[2:][inside], (size, contexts))
        return count(text[:-1], text[1:], (size, contexts)) + second / 2

    lines = count(np.cumsum(text == EDGE) - 1, text, (int((text == EDGE).sum()), size))
    # A rare word borrows from its other forms, the more from those that were seen more.
    seen = language.counts[:size].astype(np.float32)
    forms = stem_similarity(language.lower[:size]) @ sparse.diags_array(np.sqrt(seen / (seen + 20)))
    need = SETTINGS.stem_weight * np.sqrt(30 / (seen + 30) / np.maximum(1, forms.sum(axis=1)))

    def describe(counts: sparse.csr_array) -> np.ndarray:
        rows = unit(np.sqrt(counts.toarray(order="C"), dtype=np.float32))
        rows = unit(rows - rows.mean(axis=0))
        # Without clipping, a few very common contexts decide everything and the matching fails.
        rows = np.clip(rows, *np.percentile(rows[::7], [2, 98]).astype(np.float32))
        length = np.linalg.norm(rows, axis=1, keepdims=True)
        return length * unit(unit(rows) + need[:, None] * (forms @ unit(rows)))

    left, right = describe(neighbours(text[::-1])), describe(neighbours(text))
    return np.stack([left, right, SETTINGS.line_weight * describe(lines.T @ lines[:, :contexts])], axis=1)
