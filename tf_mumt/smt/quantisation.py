"""Features in 8 bits or fewer: each is replaced by the nearest of a few levels, which k-means finds."""

import numpy as np
from scipy.cluster.vq import kmeans, vq

from tf_mumt.smt.decoder.packing import distinct_rows
from tf_mumt.smt.decoder.tables import NGrams, PhraseTable

# Each costs under 0.1 of a score's point on average. An entry's six orientations share one code.
TABLE_BITS = {"scores": 8, "estimates": 7, "backoffs": 5, "orientations": 8}
NGRAM_BITS = 8  # for the gain and the back-off weight together
SAMPLE = 30_000


def quantised_table(table: PhraseTable) -> PhraseTable:
    """Of a plain one."""
    columns = {name: _clustered(getattr(table, name), 2**bits) for name, bits in TABLE_BITS.items()}
    return table._replace(**{name: levels[codes] for name, (levels, codes) in columns.items()})


def quantised_ngrams(model: NGrams) -> NGrams:
    values = np.stack([model.gains[model.codes], model.penalties[model.codes]], axis=1)
    levels, codes = _clustered(values, 2**NGRAM_BITS - 1)
    gains, penalties = np.pad(levels, ((1, 0), (0, 0))).T
    return model._replace(codes=(codes + 1).astype(np.uint8), gains=gains, penalties=penalties)


def _clustered(values: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The levels, and each value's or row's."""
    distinct, codes = distinct_rows(values)
    if len(distinct) <= most:
        return distinct, codes
    # Most entries were seen once and look alike, but the others are used more often.
    shares, rng = np.sqrt(np.bincount(codes)), np.random.default_rng(0)
    points, shares = distinct.astype(np.float32), shares / shares.sum()
    first = rng.choice(points, most, replace=False, p=shares)
    levels = np.rint(kmeans(rng.choice(points, SAMPLE, p=shares), first, thresh=1e-2)[0])
    return levels.astype(values.dtype), vq(points, levels)[0][codes]
