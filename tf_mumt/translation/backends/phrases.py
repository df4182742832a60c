"""The phrase-based translator as a back end. It needs NumPy alone."""

from collections.abc import Sequence

import numpy as np

from tf_mumt.results import Candidate, Identification
from tf_mumt.smt.decoder.constraints import Constraint
from tf_mumt.smt.decoder.identification import SIZES
from tf_mumt.smt.decoder.tables import LOG_STEPS
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.rewriting import compiled
from tf_mumt.text.segments import LETTER, Segment
from tf_mumt.translation.limits import DEFAULT_BEAM, WIDEST_BEAM


def identify(phrases: PhraseTranslator, segments: Sequence[Segment], texts: int, target: str) -> list[str]:
    """Each text's language, from all of its segments."""
    return phrases.identify(_language_scores(phrases, segments, texts), target)


def identifications(
    phrases: PhraseTranslator, segments: Sequence[Segment], texts: int, target: str | None
) -> list[Identification | None]:
    scores = _language_scores(phrases, segments, texts)
    chosen = (
        scores.argmax(1) if target is None else map(phrases.languages.index, phrases.identify(scores, target))
    )
    # Naive Bayes counts each character once for every n-gram that it stands in.
    odds = np.exp((scores - scores.max(1, keepdims=True)) / (LOG_STEPS * sum(SIZES)))
    worded = {segment.row for segment in segments if segment.worded}
    return [
        Identification(phrases.languages[best], float(odds[row, best] / odds[row].sum()))
        if row in worded
        else None
        for row, best in enumerate(chosen)
    ]


def _language_scores(phrases: PhraseTranslator, segments: Sequence[Segment], texts: int) -> np.ndarray:
    worded = [segment for segment in segments if segment.worded]
    scores = np.zeros((texts, len(phrases.languages)), np.int64)
    if worded:
        rows = [segment.row for segment in worded]
        np.add.at(scores, rows, phrases.language_scores([segment.text for segment in worded]))
    return scores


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
            if _has_letter(text[k])
            else Candidate(segment, total[k], length[k])
            for k in rank
        ]
        for segment, text, total, length, link, rank in rows
    ]


def origins(phrases: PhraseTranslator, segment: str, source: str, target: str) -> dict[str, Sequence[int]]:
    """The translations that a search may give, with the place in `segment` that each character comes from."""
    found: dict[str, Sequence[int]] = {}
    for beam in (DEFAULT_BEAM, 1, WIDEST_BEAM):
        for text, places in phrases.origins(segment, source, target, beam, WIDEST_BEAM):
            if _has_letter(text):
                found.setdefault(text, places.tolist())
            else:
                found.setdefault(segment, range(len(segment)))
    return found


def _has_letter(text: str) -> bool:
    return compiled(LETTER).search(text.encode()) is not None
