"""A stored translator, less the n-grams and phrases by which a passage of its text could be read back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tf_mumt.smt.adaptation.languages import as_stored, counted_in, modelled, stored_words
from tf_mumt.smt.adaptation.tables import closed, opened
from tf_mumt.smt.decoder.packed_tables import unpacked
from tf_mumt.smt.decoder.tables import LONGEST_PHRASE, NGrams, PhraseTable
from tf_mumt.smt.estimation.extraction import phrase_hashes
from tf_mumt.smt.monolingual.key_index import KeyIndex
from tf_mumt.smt.monolingual.kneser_ney import estimate
from tf_mumt.smt.monolingual.language import Language
from tf_mumt.smt.monolingual.recurrence import TrainingText, known_lengths
from tf_mumt.smt.monolingual.texts import joined
from tf_mumt.smt.pruning import source_words
from tf_mumt.smt.translator import PhraseTranslator


class _Remade(NamedTuple):
    language: Language
    withheld: KeyIndex  # the hashes of the text's phrases that its word model does not show


def withholding(
    phrases: PhraseTranslator,
    old_texts: Callable[[str], Sequence[Sequence[str]]],
    hidden: Mapping[str, Sequence[str]],
    shown: Mapping[str, Sequence[str]],
) -> PhraseTranslator:
    """Each language in `hidden` is modelled again, and the tables into it are sifted and weighed again.

    `hidden` and `shown` have its corrected lines: those to leave out, and those that may be read.
    """
    remade = {tag: _remade(phrases, tag, old_texts(tag), hidden[tag], shown[tag]) for tag in hidden}
    models = {**phrases.models, **{tag: each.language.models for tag, each in remade.items()}}
    pivots = {tag for route in phrases.routes.values() for tag in route[1:-1]}
    tables = dict(phrases.tables)
    for (source, target), table in tables.items():
        if target in remade:
            (language, withheld), table = remade[target], unpacked(table)
            pairs = opened(table, as_stored(language, phrases.models[target]))
            gone = withheld.has(phrase_hashes(table.words, table.offsets[:-1], pairs.lengths))
            words = stored_words(phrases.vocabularies[source])
            if source in remade:
                gone |= remade[source].withheld.has(pairs.keys)
                words = remade[source].language.words
            if source in pivots or not phrases.withholds_text:
                # The text lacks held-out lines, very long ones, and the corrections as they reached a pivot. A word
                # list's entry is told from their phrases by its links, which all lead to its first word.
                gone |= pairs.links.any(axis=0) & ~_shown(table, models[source].words, models[target].words)
            tables[source, target] = closed(pairs.select(np.flatnonzero(~gone)), words, language, table)
    return replace(phrases, models=models, tables=tables, withholds_text=True)


def _remade(
    phrases: PhraseTranslator,
    tag: str,
    texts: Sequence[Sequence[str]],
    hidden: Sequence[str],
    shown: Sequence[str],
) -> _Remade:
    words = stored_words(phrases.vocabularies[tag])
    old, (public,), (corrected,) = (
        modelled(phrases, tag, words, each) for each in (texts, [shown], [hidden])
    )
    text, private = TrainingText(old, public, corrected), [words.encode(hidden)]
    models = (estimate(text, each.symbols.astype(np.int32)) for each in phrases.models[tag])
    language = Language(counted_in(text.ids, words), *models)
    ids = joined(private if phrases.withholds_text else [*private, text.ids])
    known, withheld = known_lengths(ids, language.models.words), []
    for length in range(2, LONGEST_PHRASE + 1):
        withheld.append(phrase_hashes(ids, np.flatnonzero(known < length), length))
    return _Remade(language, KeyIndex.of(np.concatenate(withheld)))


def _shown(table: PhraseTable, source: NGrams, target: NGrams) -> np.ndarray:
    """The entries that tell no more of either side than its word model does, as far as hashes can be read."""
    words = source_words(table.keys[:-1], len(table.identical))
    known, lengths = known_lengths(words.T.ravel(), source), (words >= 0).sum(axis=0)
    sources = np.repeat(lengths <= known[::LONGEST_PHRASE], np.diff(table.firsts[:-1]))
    return sources & (np.diff(table.offsets) <= known_lengths(table.words, target)[table.offsets[:-1]])
