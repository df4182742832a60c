"""A phrase-based translator while it is being learnt: its languages, its evidence and its tables so far."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tf_mumt.smt.back_translation import Text
from tf_mumt.smt.decoder.direction import Direction
from tf_mumt.smt.estimation.alignment import align
from tf_mumt.smt.estimation.language import Language
from tf_mumt.smt.estimation.phrase_pairs import phrase_pairs
from tf_mumt.smt.estimation.texts import Bitext
from tf_mumt.smt.estimation.tuning import tune
from tf_mumt.smt.estimation.weighing import Unweighted
from tf_mumt.smt.estimation.word_lists import listed_phrases, outweighing
from tf_mumt.smt.estimation.words import Words
from tf_mumt.smt.lexicon import Entry, likeliest
from tf_mumt.smt.progress import SILENT, Progress
from tf_mumt.smt.settings import SETTINGS
from tf_mumt.smt.threads import side_by_side
from tf_mumt.smt.translator import Way

Rows = Sequence[tuple[str, str]]


class Corpora(NamedTuple):
    """Lines with placeholders for their spans. Each row's sides are in the order of its key."""

    texts: Mapping[str, Sequence[str]]  # for every language, if only an empty list
    pairs: Mapping[Way, Rows] = {}
    synthetic: Mapping[Way, Rows] = {}  # a machine made the first side
    dictionaries: Mapping[Way, Rows] = {}  # each in its own direction
    held_out: Mapping[Way, Rows] = {}  # pairs to tune on, which may join the others afterwards
    validation: Mapping[Way, Rows] = {}  # pairs to tune on, and never to learn


def between(rows: Mapping[Way, Rows], source: str, target: str) -> list[tuple[str, str]]:
    return [*rows.get((source, target), ()), *((y, x) for x, y in rows.get((target, source), ()))]


def _lines_in(language: str, rows: Mapping[Way, Rows], sides: Sequence[int] = (0, 1)) -> list[str]:
    return [
        row[side] for way, each in rows.items() for side in sides if way[side] == language for row in each
    ]


class System:
    def __init__(self, corpora: Corpora, tuning_words: int, progress: Progress) -> None:
        self.corpora, self._tuning_words = corpora, tuning_words
        self.texts: dict[str, Text] = {}  # all of a language's real lines, its monolingual ones last
        self.languages: dict[str, Language] = {}
        self.directions: dict[Way, Direction] = {}
        self.weights: dict[Way, np.ndarray] = {}
        self.lexicon: dict[Way, list[Entry]] = {}
        self.given: dict[Way, list[Bitext]] = defaultdict(list)  # the user's pairs, aligned
        self.late: dict[Way, Bitext] = {}  # the held-out ones
        self.learnt_from: dict[Way, Sequence[Bitext]] = {}  # of the tables that will take those too
        for number, (tag, (text, language)) in enumerate(
            zip(corpora.texts, side_by_side(self._read, corpora.texts), strict=True)
        ):
            self.texts[tag], self.languages[tag] = text, language
            progress((number + 1) / len(corpora.texts))

    def _read(self, tag: str) -> tuple[Text, Language]:
        corpora = self.corpora
        lines = [*_lines_in(tag, corpora.pairs), *_lines_in(tag, corpora.synthetic, [1]), *corpora.texts[tag]]
        made = _lines_in(tag, corpora.synthetic, [0])
        words = Words.of(
            [*lines, *made, *_lines_in(tag, corpora.held_out)], _lines_in(tag, corpora.dictionaries)
        )
        lines = list(dict.fromkeys(lines or made))
        text = Text(lines, words.encode(lines))
        return text, Language.of(words, text.ids)

    def words(self, way: Way) -> tuple[Words, Words]:
        return self.languages[way[0]].words, self.languages[way[1]].words

    def encode(self, way: Way, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        x, y = (words.encode([row[side] for row in rows]) for side, words in enumerate(self.words(way)))
        return x, y

    def pairs(self, way: Way) -> Rows:
        """The real ones, then the synthetic ones, each in an order that is the same for both ways."""
        keys = way, way[::-1]
        rows = (self.corpora.pairs, self.corpora.synthetic)
        return [
            row if key == way else row[::-1]
            for each in rows
            for key in sorted(keys)
            for row in each.get(key, ())
        ]

    def align_pairs(self, way: Way, progress: Progress) -> None:
        """Held-out pairs are aligned with the rest, and then set apart."""
        known, late, listed = (
            self.pairs(way),
            *(between(rows, *way) for rows in (self.corpora.held_out, self.corpora.dictionaries)),
        )
        bitext = align(*self.encode(way, [*known, *late, *listed]), self.words(way), progress=progress)
        bitext.weights[len(between(self.corpora.pairs, *way)) : len(known)] = SETTINGS.synthetic_weight
        for each, view in ((way, bitext), (way[::-1], bitext.reversed())):
            self.given[each] = [view.lines(0, len(known))]
            if late:
                self.late[each] = view.lines(len(known), len(known) + len(late))

    def listed(self, way: Way) -> Bitext:
        own, reverse = (
            self.encode(each, self.corpora.dictionaries.get(each, ())) for each in (way, way[::-1])
        )
        return listed_phrases(*self.words(way), own, reverse)

    def estimate(
        self,
        way: Way,
        evidence: Sequence[Bitext],
        weights: np.ndarray,
        tuned: bool = False,
        progress: Progress = SILENT,
    ) -> None:
        """Make the table from this evidence and the word lists, and tune it if asked and there are pairs for it."""
        counting, tuning = progress.split(2, 1)
        bitext, listed = Bitext.together(evidence), self.listed(way)
        if len(listed.weights):
            bitext = Bitext.together([bitext, outweighing(listed, bitext)])
        source, target = self.languages[way[0]].words, self.languages[way[1]]
        unweighted = Unweighted.of(phrase_pairs(bitext, source, target.words), source, target)
        del bitext
        self.lexicon[way] = (
            list(likeliest(unweighted.pairs, source, target.words)) if tuned else self.lexicon.get(way, [])
        )
        counting(1)
        rows = self.tuning_pairs(way) if tuned else []
        if len(rows) >= SETTINGS.least_tuning_pairs:
            weights = tune(unweighted, *zip(*rows, strict=True), weights, SETTINGS.tuning_rounds, tuning)
        self.weights[way], self.directions[way] = weights, unweighted.weighed(weights)[0]
        if (
            tuned
            and way in self.late
            and len(self.late[way].weights) > SETTINGS.negligible_share * len(self.given[way][0].weights)
        ):
            self.learnt_from[way] = evidence
        progress(1)

    def tuning_pairs(self, way: Way) -> Rows:
        rows = between(self.corpora.validation, *way) or between(self.corpora.held_out, *way)
        words = sum(len(source.split()) + 1 for source, _ in rows)
        return rows[:: min(words // self._tuning_words + 1, len(rows) // SETTINGS.least_tuning_pairs) or 1]

    def learn_held_out_pairs(self) -> None:
        """Once they have served for tuning and scoring. Beside a large corpus they are not worth the time."""
        side_by_side(
            lambda way: self.estimate(way, [*self.learnt_from[way], self.late[way]], self.weights[way]),
            list(self.learnt_from),
        )
