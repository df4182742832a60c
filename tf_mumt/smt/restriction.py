"""A translator for some of its directions, less all that those do not read."""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tf_mumt.languages import Direction
from tf_mumt.smt.decoder.packed_tables import unpacked
from tf_mumt.smt.decoder.tables import UNKNOWN, LanguageModels, NGrams, PhraseTable, Vocabulary
from tf_mumt.smt.decoder.tokenizer import word_table
from tf_mumt.smt.pruning import selected, source_words
from tf_mumt.smt.translator import PhraseTranslator

# A language keeps its place, so that it can still be identified.
NO_NGRAMS = NGrams(*np.zeros((len(NGrams._fields), 1), np.uint8))


def restricted(phrases: PhraseTranslator, directions: Collection[Direction]) -> PhraseTranslator:
    """Warnings read a translation back, so the ways back keep their words, pairs of words and word models."""
    both_ways = {*directions, *((target, source) for source, target in directions)}
    translating, reading = (
        {hop for direction in each for hop in pairwise(phrases.routes[direction])}
        for each in (directions, both_ways)
    )
    used, written = {tag for hop in reading for tag in hop}, {target for _, target in translating}

    def vocabulary(tag: str) -> Vocabulary:
        whole = phrases.vocabularies[tag]
        if tag in used:
            return whole
        offsets, joins = whole.offsets[: UNKNOWN + 2], whole.joins[: UNKNOWN + 1]
        spellings = whole.letters[: offsets[-1]], offsets, joins
        return Vocabulary(*word_table(phrases.letters, *spellings), *spellings, whole.capital_i)

    return replace(
        phrases,
        vocabularies={tag: vocabulary(tag) for tag in phrases.languages},
        models={
            tag: LanguageModels(words if tag in used else NO_NGRAMS, classes if tag in written else NO_NGRAMS)
            for tag, (words, classes) in phrases.models.items()
        },
        tables={
            hop: phrases.tables[hop] if hop in translating else _short_phrases(unpacked(phrases.tables[hop]))
            for hop in phrases.tables
            if hop in reading
        },
        routes={each: route for each, route in phrases.routes.items() if each in both_ways | reading},
        barred=[tag for tag in phrases.languages if all(tag != source for source, _ in directions)],
    )


def _short_phrases(table: PhraseTable) -> PhraseTable:
    lengths = (source_words(table.keys[:-1], len(table.identical)) >= 0).sum(axis=0)
    return selected(table, np.repeat(np.isin(lengths, (1, 2)), np.diff(table.firsts[:-1])))
