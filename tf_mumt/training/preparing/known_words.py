"""The words that the training text shows often enough for a network to learn them. Any other may be a name."""

from collections import Counter, defaultdict

import numpy as np

from tf_mumt.data.inspection import Inspection
from tf_mumt.formatting.names import word_keys
from tf_mumt.formatting.operations import TEXT
from tf_mumt.text.vocabulary import Vocabulary

LEAST_SIGHTINGS = 5  # in one language


def known_words(inspection: Inspection, vocabulary: Vocabulary) -> np.ndarray:
    """Their keys, ascending. Words of a word list count too, and so do those that have a piece of their own."""
    sightings: dict[str, Counter[int]] = defaultdict(Counter)
    for corpus in inspection.corpora:
        for side, language in enumerate(corpus.languages):
            counts = Counter(word for row in corpus.sample for word in row[side].split())
            keys, rows = word_keys(TEXT.strings(list(counts)))
            weights = np.array(list(counts.values()))[rows] * corpus.kept / len(corpus.sample)
            distinct, places = np.unique(keys, return_inverse=True)
            sums = np.bincount(places, weights).round().astype(int)
            sightings[language].update(dict(zip(distinct.tolist(), sums.tolist(), strict=True)))
    common = [
        key for counts in sightings.values() for key, count in counts.items() if count >= LEAST_SIGHTINGS
    ]
    listed = [side for rows in inspection.dictionaries.values() for row in rows for side in row]
    listed += [each.decode(errors="ignore") for each in vocabulary.spellings if each.startswith(b" ")]
    return np.union1d(np.array(common, np.int64), word_keys(TEXT.strings(listed)).values)
