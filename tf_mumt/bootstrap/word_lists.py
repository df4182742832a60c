"""What a user's word list says about a link's phrases."""

from collections.abc import Sequence

import numpy as np

from tf_mumt.bootstrap.phrases import PHRASE_BITS, Counts
from tf_mumt.bootstrap.words import ID_BITS, UNKNOWN, Words
from tf_mumt.text.word_splitting import fold, split_words

CLOSENESS = 0.6  # how far a listed translation loses for being rarer or commoner than its word
LEAST_WEIGHT = 5.0

Entries = Sequence[tuple[str, str]]


def listed_phrases(a: Words, b: Words, entries: Entries, entries_from_b: Entries) -> Counts:
    """Each listed phrase's translations, with shares that add up to 1.

    An entry from b is read backwards for a phrase that has no entry of its own.
    """
    own = _in_ids(a, b, entries)
    sources = {source for source, _ in own}
    rows = sorted(own | {(x, y) for y, x in _in_ids(b, a, entries_from_b) if x not in sources})
    source, target = np.array(rows, np.int64).reshape(-1, 2).T
    # So the `in` of `Lehrer/in` gets next to nothing.
    weight = np.exp(-CLOSENESS * np.abs(np.log(_share(source, a) / _share(target, b))))
    phrase = np.unique(source, return_inverse=True)[1]
    return Counts(source, target, weight / np.bincount(phrase, weight)[phrase])


def outweighing(listed: Counts, evidence: Sequence[Counts]) -> Counts:
    """Counts that give the listed translations over half of their phrase's probability.

    Not all of it, since a list seldom has a word's every sense and form. A listed word shares its part with the
    phrases that add a word to it, as the evidence has them, or `muž` could never become `a man`.
    """
    seen = Counts(*map(np.concatenate, zip(*evidence, strict=True)))
    of_listed_phrase = np.isin(seen.source, listed.source)
    seen = Counts(*(column[of_listed_phrase] for column in seen))
    agreed = _entries_agreed_with(listed, seen)
    agrees = agreed >= 0

    sources, phrase = np.unique(listed.source, return_inverse=True)
    rivals = np.bincount(np.searchsorted(sources, seen.source), seen.weight * ~agrees, len(sources))
    parts = listed.weight * (rivals[phrase] + LEAST_WEIGHT)
    entry = np.append(np.arange(len(parts)), agreed[agrees])
    usage = np.append(np.full(len(parts), LEAST_WEIGHT), seen.weight[agrees])
    weight = parts[entry] * usage / np.bincount(entry, usage)[entry]
    return Counts(listed.source[entry], np.append(listed.target, seen.target[agrees]), weight)


def _entries_agreed_with(listed: Counts, seen: Counts) -> np.ndarray:
    """For each count, the entry that gives its translation or one word of it; -1 for none."""
    keys = listed.source << PHRASE_BITS | listed.target  # ascending
    source = seen.source.astype(np.int64) << PHRASE_BITS
    entries = np.full(len(source), -1)
    for target in (seen.target & UNKNOWN, seen.target >> ID_BITS, seen.target):
        key = source | target
        entries = np.where(np.isin(key, keys), np.searchsorted(keys, key), entries)
    return entries


def _share(phrases: np.ndarray, language: Words) -> np.ndarray:
    """Of the text, for each phrase's rarer word. Ids count up from the commonest."""
    return language.counts[np.maximum(phrases >> ID_BITS, phrases & UNKNOWN)] / language.counts.sum()


def _in_ids(a: Words, b: Words, entries: Entries) -> set[tuple[int, int]]:
    """The entries whose sides both have one or two words, all of them in the text."""

    def phrase(text: str, language: Words) -> int:
        ids = [language.index.get(fold(word), UNKNOWN) for word in split_words(text)]
        if not 1 <= len(ids) <= 2 or UNKNOWN in ids:
            return 0
        return ids[0] << ID_BITS | ids[1] if len(ids) == 2 else ids[0]

    return {row for x, y in entries if all(row := (phrase(x, a), phrase(y, b)))}
