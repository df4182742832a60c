"""A language's words with its language models: one over words, and one over word classes."""

from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.tables import LanguageModels
from tf_mumt.smt.monolingual.kneser_ney import LanguageModel, estimate
from tf_mumt.smt.monolingual.recurrence import TrainingText
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.settings import SETTINGS


class Language(NamedTuple):
    words: Words
    word_model: LanguageModel
    class_model: LanguageModel

    @classmethod
    def of(cls, words: Words, text: TrainingText) -> "Language":
        return cls(
            words,
            estimate(text, np.arange(len(words), dtype=np.int32)),
            estimate(text, _classes(words, text.ids)),
        )

    @property
    def models(self) -> LanguageModels:
        return LanguageModels(self.word_model.ngrams, self.class_model.ngrams)


def affix_classes(words: Words) -> tuple[np.ndarray, np.ndarray]:
    """Common words stand for themselves, and others for their case and their ending, or their start."""
    own = np.arange(len(words))
    capital = np.array([spelling[0].isupper() for spelling in words.spellings])

    def by(affixes: np.ndarray) -> np.ndarray:
        return np.unique(
            np.where(own < SETTINGS.own_classes, own, len(own) + 2 * affixes + capital), return_inverse=True
        )[1]

    size = SETTINGS.class_affix
    return by(words.affixes(last=size)), by(words.affixes(first=size))


def _classes(words: Words, text: np.ndarray) -> np.ndarray:
    """By the affix that carries agreement."""

    def information(classes: np.ndarray) -> float:
        """Between neighbours' classes, less what as many pairs would show by chance."""
        stream = classes[text[:1_000_000]]
        pairs = (stream[:-1] << 32 | others for others in (stream[1:], np.roll(stream, len(stream) // 2)[1:]))
        real, chance = (np.unique(each, return_counts=True)[1] for each in pairs)
        return float(real @ np.log(real) - chance @ np.log(chance))

    return max(affix_classes(words), key=information).astype(np.int32)
