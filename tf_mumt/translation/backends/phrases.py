"""The phrase-based translator as a back end. It needs NumPy alone."""

from collections.abc import Sequence

import numpy as np

from tf_mumt.results import Candidate
from tf_mumt.smt.decoder.constraints import Constraint
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.segments import has_letter


def search(
    phrases: PhraseTranslator,
    segments: Sequence[str],
    source: str,
    target: str,
    n: int,
    beam: int,
    constraints: Sequence[Sequence[Constraint]] = (),
) -> list[list[Candidate]]:
    """`n` candidates for each segment. The source stands in for one that lost every word."""
    texts, totals, lengths, links = phrases.alternatives(segments, source, target, beam, n, constraints)
    # Where there are too few, the worst repeats, so that a paragraph's alternatives stay in order.
    worst = totals.argmin(axis=1, keepdims=True)
    repeats = (np.arange(n) > worst) & (totals > totals.min(axis=1, keepdims=True))
    ranks = np.where(repeats, worst, np.arange(n))
    rows = zip(segments, texts, totals.tolist(), lengths.tolist(), links, ranks.tolist(), strict=True)
    return [
        [
            Candidate(text[k], total[k], length[k], link[k])
            if has_letter(text[k])
            else Candidate(segment, total[k], length[k])
            for k in rank
        ]
        for segment, text, total, length, link, rank in rows
    ]
