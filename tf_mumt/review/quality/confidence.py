"""A translation's confidence: a logistic function of a few features. `benchmarks/confidence.py --fit` fits it."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tf_mumt.results import BOTH, NETWORK, PHRASES
from tf_mumt.review.quality.pairs import Link, Pair


class Scale(NamedTuple):
    typical: float
    spread: float


SCORE_SCALES = {NETWORK: Scale(-1.1, 0.3), **dict.fromkeys((PHRASES, BOTH), Scale(-3.0, 0.85))}
UNKNOWN_SCALE = Scale(-1.5, 1.0)  # of any other engine, and of an export that does not say which answered


class Features(NamedTuple):
    """None where the model cannot tell. The means over words are weighted by their lengths."""

    score: float | None  # the engine's own, on a scale that all share
    forward: float | None  # the probability that an output word translates back to a word of the source
    backward: float | None  # and that a word of the source gives it
    ambiguity: float | None  # the entropy of a source word's translations
    fluency: float | None
    shortness: float | None
    symbols: float | None  # the share of the source that is neither letters nor spaces


TYPICAL = Features(0.49, 0.7, 0.75, 0.53, 3.86, 0.09, 0.02)
WEIGHTS = Features(0.151, 0.279, 0.385, -0.216, 0.022, -0.556, -2.006)
BIAS = 0.38


def features(pair: Pair, score: float | None, engine: str) -> Features:
    x, y = pair.source_links, pair.target_links
    scale = SCORE_SCALES.get(engine, UNKNOWN_SCALE)
    is_listed = any(link.word.translations for link in x)
    has_tables = any(link.word.fluency is not None for link in x)
    return Features(
        None if score is None else (score - scale.typical) / scale.spread,
        _mean(y, lambda link: link.forward) if is_listed or has_tables else None,
        _mean(y, lambda link: link.backward) if is_listed or has_tables else None,
        _mean(x, _entropy) if has_tables else None,
        _mean(y, lambda link: link.word.fluency or 0) if has_tables else None,
        max(-math.log(pair.length_ratio), 0),
        sum(not (each.isalpha() or each.isspace()) for each in pair.source) / (len(pair.source) + 1),
    )


def confidence(found: Features) -> float:
    logit = BIAS + sum(
        weight * (value - typical)
        for weight, value, typical in zip(WEIGHTS, found, TYPICAL, strict=True)
        if weight is not None and value is not None and typical is not None
    )
    return (1 + math.tanh(logit / 2)) / 2


def _mean(links: Sequence[Link], value: Callable[[Link], float]) -> float:
    letters = sum(len(link.word.text) for link in links)
    return sum(value(link) * len(link.word.text) for link in links) / max(letters, 1)


def _entropy(link: Link) -> float:
    return -sum(each * math.log(each) for each in link.word.translations.values() if each > 0)
