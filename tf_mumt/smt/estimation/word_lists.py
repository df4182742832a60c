"""A user's word list as weighted phrase pairs."""

import numpy as np

from tf_mumt.smt.decoder.ngrams import extended
from tf_mumt.smt.decoder.tables import LONGEST_PHRASE
from tf_mumt.smt.estimation.extraction import line_hashes, occurrences_in
from tf_mumt.smt.monolingual.key_index import KeyCounts
from tf_mumt.smt.monolingual.texts import Bitext, edges_of, line_numbers, take_lines
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.settings import SETTINGS

Entries = tuple[np.ndarray, np.ndarray]  # texts, with one entry a line


def listed_phrases(a: Words, b: Words, entries: Entries, entries_from_b: Entries) -> Bitext:
    """Each listed phrase's translations, with shares that add up to 1.

    An entry from b is read backwards for a phrase that has no entry of its own.
    """
    source, target = (
        np.append(own, other[1:]) for own, other in zip(entries, entries_from_b[::-1], strict=True)
    )
    keys, sizes = line_hashes(source), [np.diff(edges_of(side)) - 1 for side in (source, target)]
    is_own = np.arange(len(keys)) < len(edges_of(entries[0])) - 1
    fits = (np.minimum(*sizes) > 0) & (np.maximum(*sizes) <= LONGEST_PHRASE)
    rows = np.flatnonzero(fits & (is_own | ~np.isin(keys, keys[is_own & fits])))
    rows = rows[np.unique(extended(keys, line_hashes(target))[rows], return_index=True)[1]]
    source, target = take_lines(source, rows), take_lines(target, rows)
    # So the `in` of `Lehrer/in` gets next to nothing.
    weight = np.exp(-SETTINGS.listed_frequency_match * np.abs(np.log(_share(source, a) / _share(target, b))))
    phrase = np.unique(keys[rows], return_inverse=True)[1]
    return Bitext.of_phrases(source, target, weight / np.bincount(phrase, weight)[phrase])


def outweighing(listed: Bitext, seen: Bitext) -> Bitext:
    """Weights that give the listed translations over half of their phrase's probability.

    Not all of it, since a list seldom has a word's every sense and form. Sightings that agree with the list count
    for it, whatever else they add, or `muž` could never become `a man`.
    """
    linked = KeyCounts()
    i, j = seen.links
    linked.count(
        seen.source[i].astype(np.int64) << 32 | seen.target[j], seen.weights[line_numbers(seen.source)[i]]
    )
    i, j = listed.links
    agreeing = np.full(len(listed.weights), np.inf)  # an entry is seen no more often than its rarest link
    np.minimum.at(
        agreeing,
        line_numbers(listed.source)[i],
        linked[listed.source[i].astype(np.int64) << 32 | listed.target[j]],
    )
    keys = line_hashes(listed.source)
    phrase = np.unique(keys, return_inverse=True)[1]
    lead = occurrences_in(seen.source, seen.weights, keys) - 2 * np.bincount(phrase, agreeing)[phrase]
    return listed._replace(
        weights=(listed.weights * (1.5 * lead.clip(0) + SETTINGS.listed_weight)).astype(np.float32)
    )


def _share(text: np.ndarray, language: Words) -> np.ndarray:
    """Of the language's text, for each line's rarest word. Ids count up from the commonest."""
    return (language.counts[np.maximum.reduceat(text, edges_of(text)[:-1])] + 1) / language.counts.sum()
