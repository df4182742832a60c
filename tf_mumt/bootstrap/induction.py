"""Induce a lexicon between every language and a hub."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from tf_mumt.bootstrap.alignment import aligned_counts
from tf_mumt.bootstrap.lexicon import Lexicon
from tf_mumt.bootstrap.matching import match
from tf_mumt.bootstrap.words import Words
from tf_mumt.text.pieces import PLACEHOLDERS


def _table(scores: np.ndarray, counts: sparse.csr_array, a: Words, b: Words) -> sparse.csr_array:
    rows = np.arange(len(scores))
    counts = counts + sparse.csr_array((np.ones(len(rows)), (rows, scores.argmax(1))), shape=counts.shape)
    free_a, free_b = (
        sparse.diags_array([float(w not in PLACEHOLDERS) for w in side.words]) for side in (a, b)
    )
    counts = free_a @ counts @ free_b
    return sparse.csr_array(sparse.diags_array(1 / (counts.sum(1) + 1e-9)) @ counts)


def induce_lexicon(
    texts: Mapping[str, Sequence[str]], pairs: Mapping[tuple[str, str], Sequence[tuple[str, str]]], seed: int
) -> Lexicon:
    languages = {name: Words(lines) for name, lines in texts.items()}
    hub = max(languages, key=lambda name: (sum(name in key for key in pairs), len(languages[name].text)))
    tables = {}
    for name in languages:
        if name == hub:
            continue
        a, b = languages[hub], languages[name]
        known = [*pairs.get((hub, name), ()), *((y, x) for x, y in pairs.get((name, hub), ()))]
        counts, scores = aligned_counts(a, b, known), match(a, b)
        tables[hub, name] = _table(scores, counts, a, b)
        tables[name, hub] = _table(scores.T, counts.T, b, a)
    return Lexicon(languages, tables, hub)
