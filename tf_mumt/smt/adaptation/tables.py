"""A stored table, opened again so that new phrase pairs and language models can enter it.

A table keeps only weighted sums. So an opened pair has one feature of its own, that sum less what the language
models gave, and its orientations, which are weighted already.
"""

import numpy as np

from tf_mumt.smt.decoder.ngrams import extended, scrambled
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import LONGEST_PHRASE, ORIENTATION_STEPS, WEIGHT_STEPS, PhraseTable
from tf_mumt.smt.estimation.features import FEATURES, ORIENTATION_FEATURES, PHRASE_FEATURES
from tf_mumt.smt.estimation.phrase_pairs import PhrasePairs
from tf_mumt.smt.estimation.weighing import Unweighted
from tf_mumt.smt.monolingual.language import Language
from tf_mumt.smt.monolingual.words import Words

OWN = 0  # the row of that feature
_COUNT = len(PHRASE_FEATURES)


def opened(table: PhraseTable, target: Language) -> PhrasePairs:
    """`table` is plain, and `target` has the language models that the table was weighed with."""
    keys = np.repeat(table.keys[:-1], np.diff(table.firsts[:-1]))
    singles = extended(0, np.arange(len(table.identical)))
    order = np.argsort(singles)
    nearest = order.take(np.searchsorted(singles[order], keys), mode="clip")
    lengths, places = np.diff(table.offsets), np.arange(LONGEST_PHRASE)[:, None]
    targets, links = (each[table.offsets[:-1] + places] * (places < lengths) for each in table[7:9])
    features = np.zeros((_COUNT + len(ORIENTATION_FEATURES), len(keys)), np.float16)
    features[_COUNT:] = table.orientations.T / ORIENTATION_STEPS
    source_words = np.where(singles[nearest] == keys, nearest, -1).astype(np.int32)
    pairs = PhrasePairs(keys, source_words, targets, links, lengths.astype(np.int8), features)
    inside = sum(
        weight * model.inside(targets, lengths)[0]
        for weight, model in zip(table.weights[:2] / WEIGHT_STEPS, target[1:], strict=True)
    )
    features[OWN] = table.scores / WEIGHT_STEPS - inside
    return pairs


def summed(pairs: PhrasePairs, weights: np.ndarray) -> PhrasePairs:
    """Pairs with all their features, in the form of opened ones."""
    features = pairs.features * weights[: len(pairs.features), None]
    features[OWN] = features[:_COUNT].sum(axis=0)
    return pairs._replace(features=features.astype(np.float16))


def closed(pairs: PhrasePairs, source: Words, target: Language, like: PhraseTable) -> PhraseTable:
    """With the search's weights of `like`, and its guesses at unseen words where `source` has no counts."""
    weights = np.zeros(len(FEATURES), np.float32)
    weights[OWN] = weights[_COUNT:] = 1
    weights[-3:] = like.weights[:3] / WEIGHT_STEPS
    table = Unweighted.of(pairs, source, target).weighed(weights)[0].table
    kept = (
        ["weights"]
        if source.counts.any()
        else ["weights", "affix_keys", "affix_words", "identical", "is_part"]
    )
    return table._replace(**{name: getattr(like, name) for name in kept})


def with_source_words(table: PhraseTable, count: int) -> PhraseTable:
    """For a source vocabulary that has grown to `count` words."""
    more = 0, count - len(table.identical)
    return table._replace(
        identical=np.pad(table.identical, more, constant_values=-1), is_part=np.pad(table.is_part, more)
    )


def pair_keys(pairs: PhrasePairs) -> np.ndarray:
    keys = scrambled(NUMPY, pairs.keys)
    for words in pairs.targets:
        keys = extended(keys, words)
    return keys
