"""The seed phrase table: word translations guessed from co-occurrence and spelling, as weighted one-word lines."""

import numpy as np

from tf_mumt.smt.decoder.tables import EDGE, UNKNOWN
from tf_mumt.smt.decoder.tokenizer import PLACEHOLDER
from tf_mumt.smt.induction.cognates import Cognates
from tf_mumt.smt.monolingual.texts import Bitext
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.settings import SETTINGS

OPTIONS = 6
RAREST = 0.01
DROPPABLE = 30
LEAST_ODDS, MOST_ODDS = 0.02, 3.0  # of dropping one of those commonest words
SeedTable = tuple[
    np.ndarray, np.ndarray, np.ndarray
]  # source words, target words, and the shares of each source's


def from_matching(scores: np.ndarray, a: Words, b: Words) -> SeedTable:
    """`scores` is [common word of a, common word of b]. A rarer word is itself, if b has it."""
    k = min(OPTIONS, scores.shape[1])
    best = np.vstack([np.argpartition(block, -k)[:, -k:].copy() for block in np.array_split(scores, 16)])
    top = np.take_along_axis(scores, best, axis=1)
    shares = (
        np.exp((top - top.max(axis=1, keepdims=True)) / SETTINGS.seed_temperature)
        * (b.counts[best] + 1e-3) ** SETTINGS.seed_commonness
    )
    shares /= shares.sum(axis=1, keepdims=True)
    shares[a.kinds[: len(scores)] == PLACEHOLDER] = 0
    rest = np.flatnonzero((np.arange(len(a)) >= len(scores)) | (a.kinds == PLACEHOLDER))
    source = np.append(np.repeat(np.arange(len(scores)), k), rest)
    target, share = np.append(best, b.find(a.lower_keys[rest])), np.append(shares, np.ones(len(rest)))
    kept = (share > RAREST) & (np.minimum(source, target) > UNKNOWN)
    return source[kept], target[kept], share[kept]


def with_cognates(
    seed: SeedTable, matched: int, cognates: Cognates, respelt: np.ndarray, a: Words
) -> SeedTable:
    """The more often a word was seen, the more its matching counts against its spelling. `respelt` has ids.

    Whatever its spelling leaves in doubt goes to the matching too.
    """
    source, target, share = seed
    counts = a.counts[cognates.sources]
    trust = SETTINGS.matching_trust * (cognates.sources < matched) * counts / (counts + SETTINGS.half_trusted)
    targets, shares = np.column_stack([cognates.targets, respelt]), cognates.shares() * (1 - trust[:, None])
    left = np.ones(len(a))
    left[cognates.sources] -= shares.sum(axis=1)
    row, column = np.nonzero(targets > UNKNOWN)
    source, target = np.append(source, cognates.sources[row]), np.append(target, targets[row, column])
    share = np.append(share * left[seed[0]], shares[row, column])
    return source[share > RAREST], target[share > RAREST], share[share > RAREST]


def with_drops(seed: SeedTable, reverse: SeedTable, a: Words, b: Words) -> SeedTable:
    """A common word that b's words seldom turn into may have no counterpart: an article, say.

    Dropping it is also how the reverse direction comes to see where it should be put in.
    """
    source, target, share = reverse
    expected = np.bincount(target, share * b.counts[source], len(a)) * a.counts.sum() / (b.counts.sum() + 1)
    common = np.arange(UNKNOWN + 1, min(len(a), DROPPABLE))
    odds = np.clip(a.counts[common] / (expected[common] + 1) - 1, LEAST_ODDS, MOST_ODDS)
    return (
        np.append(seed[0], common),
        np.append(seed[1], 0 * common + EDGE),
        np.append(seed[2], odds),
    )


def seed_lines(seed: SeedTable) -> Bitext:
    source, target, share = seed
    return Bitext.of_words(source, target, SETTINGS.seed_weight * share)
