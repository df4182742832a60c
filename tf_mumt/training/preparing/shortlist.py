"""Each source piece's likely target pieces, from the pairs that the network trains on."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from tf_mumt.data.encoded import EncodedCorpus
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text.pieces import PAD, RESERVED
from tf_mumt.training.batches.prepared import PreparedCorpus

COMMON = 512
LIKELY = 16
MOST_ROWS = 50_000  # of each corpus
CHUNK_ROWS = 10_000


def learn_shortlist(
    corpora: Sequence[PreparedCorpus], vocabulary_mask: np.ndarray, common: int = COMMON, likely: int = LIKELY
) -> Shortlist | None:
    """None where a language has no pairs, or so few pieces that a shortlist would save nothing."""
    if vocabulary_mask.sum(axis=1).min() < 2 * common:
        return None
    tables = []
    for language, covered in enumerate(vocabulary_mask):
        pairs = list(_pairs_into(language, corpora, len(covered)))
        if not pairs:
            return None
        sources, targets = (sparse.vstack(side, "csr") for side in zip(*pairs, strict=True))
        tables.append(_table(sources, targets, covered, common, likely))
    return Shortlist(*(np.stack(part).astype(np.int32) for part in zip(*tables, strict=True)))


def _pairs_into(
    language: int, corpora: Sequence[PreparedCorpus], pieces: int
) -> Iterator[tuple[sparse.csr_array, sparse.csr_array]]:
    for corpus in corpora:
        # What a machine made is never a target.
        for side in {"monolingual": (), "parallel": (0, 1)}.get(corpus.kind, (1,)):
            if corpus.languages[side] == language and (count := len(corpus.text.lengths())):
                spread = np.arange(0, count, -(-count // MOST_ROWS))
                for rows in np.array_split(spread, -(-len(spread) // CHUNK_ROWS)):
                    yield _bags(corpus.text, rows, 1 - side, pieces), _bags(corpus.text, rows, side, pieces)


def _bags(text: EncodedCorpus, rows: np.ndarray, side: int, pieces: int) -> sparse.csr_array:
    """[rows, pieces]: 1 where a sentence has a piece."""
    ids = text.read(rows, side)
    places = np.nonzero(ids >= RESERVED)
    counts = sparse.csr_array(
        (np.ones(len(places[0]), np.float32), (places[0], ids[places])), (len(rows), pieces)
    )
    return counts.minimum(1)


def _table(
    sources: sparse.csr_array, targets: sparse.csr_array, covered: np.ndarray, common: int, likely: int
) -> tuple[np.ndarray, np.ndarray]:
    ids = np.arange(len(covered))
    of_source, of_target = sources.sum(axis=0), targets.sum(axis=0)
    priority = np.where(ids < RESERVED, np.inf, np.where(covered, of_target, -1))
    commonest = np.sort(np.argsort(-priority, kind="stable")[:common])
    others = np.setdiff1d(ids[covered], commonest)

    together = (sources.T @ targets[:, others]).tocsr()  # [source pieces, others]
    table = np.full((len(ids), likely), PAD)
    table[others, 0] = others
    for piece in np.flatnonzero(np.diff(together.indptr)):
        row = slice(*together.indptr[piece : piece + 2])
        found = others[together.indices[row]]
        beyond_chance = together.data[row] - of_source[piece] * of_target[found] / sources.shape[0]
        best = found[np.argsort(-beyond_chance, kind="stable")[:likely]]
        best = best[best != piece][: likely - 1]
        table[piece, 1 : 1 + len(best)] = best
    return commonest, table
