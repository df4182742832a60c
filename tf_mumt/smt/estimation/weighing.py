"""Phrase pairs, language models and weights together make the table that the decoder reads."""

from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.phrase_model import PhraseModel
from tf_mumt.smt.decoder.tables import (
    LONGEST_PHRASE,
    ORDER,
    ORIENTATION_STEPS,
    UNKNOWN,
    WEIGHT_STEPS,
    PhraseTable,
)
from tf_mumt.smt.decoder.tokenizer import alphabet
from tf_mumt.smt.decoder.unseen_words import affix_table
from tf_mumt.smt.estimation.features import FEATURES, PHRASE_FEATURES
from tf_mumt.smt.estimation.phrase_pairs import BLOCK, PhrasePairs, best_of_each
from tf_mumt.smt.monolingual.language import Language
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.settings import SETTINGS

OPTIONS = 12  # for a source phrase
_FREQUENCY = PHRASE_FEATURES.index("frequency")
_MODELS = slice(FEATURES.index("word_model"), FEATURES.index("class_model") + 1)


class Unweighted(NamedTuple):
    """A direction that lacks only its weights."""

    source: Words
    target: Language
    pairs: PhrasePairs
    fluency: np.ndarray  # [inside, its estimate or the back-off weights; model; pair]
    unseen_words: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

    @classmethod
    def of(cls, pairs: PhrasePairs, source: Words, target: Language) -> "Unweighted":
        fluency = np.zeros((3, 2, len(pairs.keys)), np.float16)
        for start in range(0, len(pairs.keys), BLOCK // 4):
            rows = slice(start, start + BLOCK // 4)
            words, lengths = pairs.targets[:, rows], pairs.lengths[rows]
            for number, model in enumerate(target[1:]):
                inside, backoff = model.inside(words, lengths)
                first = model.ngrams.symbols[words[0]]
                estimate = inside + (model.frequencies[first] - model.unigrams[first]) * (lengths > 0)
                fluency[:, number, rows] = inside, estimate, backoff
            present = np.arange(LONGEST_PHRASE)[:, None] < lengths
            pairs.features[_FREQUENCY, rows] = (target.word_model.frequencies[words] * present).sum(axis=0)
        return cls(source, target, pairs, fluency, _for_unseen_words(pairs, source, target.words))

    def select(self, rows: np.ndarray) -> "Unweighted":
        return self._replace(pairs=self.pairs.select(rows), fluency=self.fluency[..., rows])

    def weighed(self, weights: np.ndarray) -> tuple[PhraseModel, np.ndarray]:
        """The direction, and the pair that each of its entries is."""
        pairs, count = self.pairs, len(PHRASE_FEATURES)
        own = sum(
            weight * row.astype(np.float32)
            for weight, row in zip(weights[:count], pairs.features, strict=False)
        )
        inside, estimate, backoff = (weights[_MODELS] @ part.astype(np.float32) for part in self.fluency)
        rows = best_of_each(pairs.keys, own + estimate, OPTIONS)
        keys, lengths = pairs.keys[rows], pairs.lengths[rows]
        firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
        present = np.arange(LONGEST_PHRASE) < lengths[:, None]
        # The decoder reads past a phrase's end, and ignores what it finds there.
        words, links = (
            np.append(each[:, rows].T[present], np.zeros(LONGEST_PHRASE + ORDER, each.dtype))
            for each in (pairs.targets, pairs.links)
        )
        orientations = [
            _rounded(row[rows] * weight, ORIENTATION_STEPS, np.int8)
            for row, weight in zip(pairs.features[count:], weights[count:], strict=False)
        ]
        usual = pairs.features[count:, 0] * weights[count : count + 6]  # the line feed has the prior
        jump = (usual[[1, 2, 4, 5]].sum() / 2 - usual[[0, 3]].sum()) * SETTINGS.typical_jump
        table = PhraseTable(
            np.append(keys[firsts], np.iinfo(np.int64).max),
            np.append(firsts, [len(rows)] * 2).astype(np.int32),
            _rounded((own + inside)[rows], WEIGHT_STEPS, np.int16),
            _rounded((own + estimate)[rows], WEIGHT_STEPS, np.int16),
            _rounded(backoff[rows], WEIGHT_STEPS, np.int16),
            np.stack(orientations, axis=1),
            NUMPY.totals(lengths).astype(np.int32),
            words,
            links,
            *self.unseen_words,
            _rounded(np.append(weights[-3:], jump), WEIGHT_STEPS, np.int32),
        )
        return PhraseModel(
            alphabet(), self.source.vocabulary, self.target.words.vocabulary, self.target.models, table
        ), rows


def _rounded(values: np.ndarray, steps: int, dtype: type) -> np.ndarray:
    return np.rint(values * steps).clip(np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def _for_unseen_words(
    pairs: PhrasePairs, source: Words, target: Words
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    translatable = np.zeros(len(source), bool)
    translatable[pairs.source_words[(pairs.source_words > UNKNOWN) & (pairs.lengths > 0)]] = True
    identical = np.where(translatable, target.find(source.lower_keys), -1).astype(np.int32)
    is_part = source.counts >= SETTINGS.least_part
    return *affix_table(alphabet(), source.vocabulary, identical, is_part), identical, is_part
