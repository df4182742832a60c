"""Each word's likeliest translation, for people to read and correct."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from tf_mumt.files.atomic import write_text
from tf_mumt.languages import Direction
from tf_mumt.smt.decoder.tables import UNKNOWN
from tf_mumt.smt.decoder.tokenizer import WORDS
from tf_mumt.smt.estimation.features import PHRASE_FEATURES
from tf_mumt.smt.estimation.phrase_pairs import PhrasePairs, best_of_each
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.text.stand_ins import spelt_out

HEADER = "source_language\ttarget_language\tsource\ttarget\tscore\n"
MOST_WORDS = 30_000  # of a direction
Entry = tuple[str, str, float]


def likeliest(pairs: PhrasePairs, source: Words, target: Words) -> Iterator[Entry]:
    """Commonest word first, with the probability of its translation."""
    common = (pairs.source_words > UNKNOWN) & (pairs.source_words < MOST_WORDS)
    pairs = pairs.select(np.flatnonzero(common & (pairs.lengths > 0)))
    logs = pairs.features[PHRASE_FEATURES.index("forward")].astype(np.float32)
    rows = best_of_each(pairs.source_words, logs, 1)
    # Punctuation says little, and a spreadsheet would take some of it for a formula or a quote.
    x_plain, y_plain = (
        (np.isin(side.kinds, WORDS) & (side.joins == 0)).tolist() for side in (source, target)
    )
    columns = pairs.source_words[rows], pairs.targets[:, rows].T, pairs.lengths[rows], np.exp(logs[rows])
    for word, phrase, length, probability in zip(*(column.tolist() for column in columns), strict=True):
        if x_plain[word] and all(y_plain[each] for each in phrase[:length]):
            yield source.spellings[word], target.spell(phrase[:length]), max(probability, 0.01)


def chained(first: Sequence[Entry], *further: Sequence[Entry]) -> Sequence[Entry]:
    """By way of pivot languages."""
    for entries in further:
        onward = {word: (translation, probability) for word, translation, probability in entries}
        first = [(word, onward[y][0], max(p * onward[y][1], 0.01)) for word, y, p in first if y in onward]
    return first


def save_lexicon(path: Path, lexicon: Mapping[Direction, Sequence[Entry]]) -> None:
    rows = (
        f"{source}\t{target}\t{word}\t{translation}\t{probability:.2f}\n"
        for (source, target), entries in sorted(lexicon.items())
        for word, translation, probability in entries
    )
    write_text(path, HEADER + spelt_out("".join(rows)))
