"""Small directions for the tests, from pairs that are aligned or given as phrases."""

import numpy as np

from tf_mumt.smt.batches import translate_lines
from tf_mumt.smt.decoder.packed_tables import unpacked
from tf_mumt.smt.decoder.search import beam_of_width
from tf_mumt.smt.estimation.alignment import align
from tf_mumt.smt.estimation.features import FROM_PAIRS
from tf_mumt.smt.estimation.phrase_pairs import phrase_pairs
from tf_mumt.smt.estimation.weighing import Unweighted
from tf_mumt.smt.monolingual.language import Language
from tf_mumt.smt.monolingual.recurrence import TrainingText
from tf_mumt.smt.monolingual.texts import Bitext
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.translator import PhraseTranslator


def unweighted(pairs, text=(), as_phrases=False):
    sources, targets = (list(side) for side in zip(*pairs, strict=True))
    a, b = Words.of(sources), Words.of([*targets, *text])
    x, y = a.encode(sources), b.encode(targets)
    bitext = Bitext.of_phrases(x, y, np.full(len(pairs), 5)) if as_phrases else align(x, y, (a, b))
    return Unweighted.of(
        phrase_pairs(bitext, a, b), a, Language.of(b, TrainingText([], b.encode(list(text) or targets)))
    )


def phrase_model(pairs, text=(), as_phrases=False):
    return unweighted(pairs, text, as_phrases).weighed(FROM_PAIRS)[0]


def translate(phrase_model, *lines):
    return translate_lines(phrase_model, lines, beam_of_width(4))


def arrays(phrases):
    """All that it holds, however that is packed."""
    tables = {direction: unpacked(table) for direction, table in phrases.tables.items()}
    return phrases.letters, dict(phrases.vocabularies), dict(phrases.models), phrases.likelihoods, tables


def translator(phrase_model, direction=("a", "b")):
    """For that one way alone."""
    return PhraseTranslator(
        phrase_model.letters,
        dict(zip(direction, (phrase_model.source, phrase_model.target), strict=True)),
        dict.fromkeys(direction, phrase_model.models),
        np.zeros((2, 2), np.int8),
        {direction: phrase_model.table},
        {direction: list(direction)},
    )
