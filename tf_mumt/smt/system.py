"""A phrase-based translator while it is being learnt: its languages, its evidence and its tables so far."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from sacrebleu import corpus_chrf

from tf_mumt.languages import Direction
from tf_mumt.smt.back_translation import QUICK, Text
from tf_mumt.smt.batches import translate_lines
from tf_mumt.smt.decoder.phrase_model import PhraseModel
from tf_mumt.smt.estimation.alignment import align
from tf_mumt.smt.estimation.phrase_pairs import Permitted, phrase_pairs
from tf_mumt.smt.estimation.tuning import tune
from tf_mumt.smt.estimation.weighing import Unweighted
from tf_mumt.smt.estimation.word_lists import listed_phrases, outweighing
from tf_mumt.smt.lexicon import Entry, likeliest
from tf_mumt.smt.monolingual.compiled_operations import COMPILED
from tf_mumt.smt.monolingual.language import Language
from tf_mumt.smt.monolingual.recurrence import TrainingText
from tf_mumt.smt.monolingual.texts import Bitext
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.progress import SILENT, Progress
from tf_mumt.smt.settings import SETTINGS
from tf_mumt.smt.threads import in_turn, release_memory, side_by_side

Rows = Sequence[tuple[str, str]]
LEAST_TUNING_PAIRS = 50
MOST_LINES_SIDE_BY_SIDE = 400_000  # with more, the languages are read in turn, to save memory
NEGLIGIBLE_SHARE = 0.015  # so few held-out pairs are not worth making a large table again


class Corpora(NamedTuple):
    """Lines with placeholders for their spans. Each row's sides are in the order of its key."""

    texts: Mapping[str, Sequence[str]]  # for every language, if only an empty list
    pairs: Mapping[Direction, Rows] = {}
    synthetic: Mapping[Direction, Rows] = {}  # a machine made the first side
    dictionaries: Mapping[Direction, Rows] = {}  # each in its own direction
    held_out: Mapping[Direction, Rows] = {}  # pairs to tune on, which may join the others afterwards
    validation: Mapping[Direction, Rows] = {}  # pairs to tune on, and never to learn
    relatives: Mapping[str, str] = {}  # the user's word for a language's relative


def between(rows: Mapping[Direction, Rows], source: str, target: str) -> list[tuple[str, str]]:
    return [*rows.get((source, target), ()), *((y, x) for x, y in rows.get((target, source), ()))]


def lines_in(language: str, rows: Mapping[Direction, Rows], sides: Sequence[int] = (0, 1)) -> list[str]:
    return [
        row[side]
        for direction, each in rows.items()
        for side in sides
        if direction[side] == language
        for row in each
    ]


class Origin(NamedTuple):
    """What a table was made from."""

    evidence: Sequence[Bitext]
    synthetic: bool
    source: Words
    target: Language


class System:
    def __init__(self, corpora: Corpora, progress: Progress) -> None:
        self.corpora = corpora
        self.tuning_words = 0
        self.texts: dict[str, Text] = {}  # all of a language's real lines
        self.languages: dict[str, Language] = {}
        self.given: dict[Direction, list[Bitext]] = defaultdict(list)  # the user's pairs, aligned
        self.phrase_models: dict[Direction, PhraseModel] = {}
        self.weights: dict[Direction, np.ndarray] = {}
        self.lexicon: dict[Direction, list[Entry]] = {}
        # Made on the way, and for the network to train on too:
        self.synthetic: dict[Direction, Rows] = {}  # (a translation, the real line)
        self.mined: dict[Direction, Rows] = {}
        self.partners: dict[Direction, dict[str, str]] = {}  # all mined lines, the less sure too
        self._pairs: dict[Direction, Rows] = {}
        self._held_out: dict[Direction, Bitext] = {}
        self.origins: dict[Direction, Origin] = {}
        is_large = sum(map(len, (*corpora.texts.values(), *corpora.pairs.values()))) > MOST_LINES_SIDE_BY_SIDE
        for tag, (text, language) in zip(
            corpora.texts,
            map(self._read, corpora.texts) if is_large else in_turn(self._read, corpora.texts),
            strict=True,
        ):
            self.texts[tag], self.languages[tag] = text, language
            progress(len(self.texts) / len(corpora.texts))

    def _read(self, tag: str) -> tuple[Text, Language]:
        corpora = self.corpora
        lines = [*lines_in(tag, corpora.pairs), *lines_in(tag, corpora.synthetic, [1]), *corpora.texts[tag]]
        made = lines_in(tag, corpora.synthetic, [0])
        words = Words.of(
            [*lines, *made, *lines_in(tag, corpora.held_out)], lines_in(tag, corpora.dictionaries)
        )
        lines = list(dict.fromkeys(lines or made))
        text = Text(lines, words.encode(lines))
        return text, Language.of(words, TrainingText([text.ids]))

    def words(self, direction: Direction) -> tuple[Words, Words]:
        return self.languages[direction[0]].words, self.languages[direction[1]].words

    def encode(self, direction: Direction, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        x, y = (words.encode([row[side] for row in rows]) for side, words in enumerate(self.words(direction)))
        return x, y

    def pairs(self, direction: Direction) -> Rows:
        """The real ones, then the synthetic ones, each in an order that is the same for both ways."""
        if direction not in self._pairs:
            self._pairs[direction] = [
                row if key == direction else row[::-1]
                for each in (self.corpora.pairs, self.corpora.synthetic)
                for key in sorted((direction, direction[::-1]))
                for row in each.get(key, ())
            ]
        return self._pairs[direction]

    def paired_words(self, direction: Direction) -> int:
        """Of each side of the aligned pairs, on average."""
        return sum(len(each.source) + len(each.target) for each in self.given[direction]) // 2

    def align_pairs(self, direction: Direction, progress: Progress) -> None:
        """Held-out pairs and word lists are aligned with the rest, and then set apart."""
        progress = progress.doing(f"aligning the words of {direction[0]} and {direction[1]}")
        known, held_out = self.pairs(direction), between(self.corpora.held_out, *direction)
        del self._pairs[direction]  # making the tables needs the memory
        rows = [*known, *held_out, *between(self.corpora.dictionaries, *direction)]
        release_memory()
        bitext = align(*self.encode(direction, rows), self.words(direction), progress=progress)
        bitext.weights[len(between(self.corpora.pairs, *direction)) : len(known)] = SETTINGS.synthetic_weight
        given, late = bitext.lines(0, len(known)), bitext.lines(len(known), len(known) + len(held_out))
        self.given[direction], self.given[direction[::-1]] = [given], [given.reversed()]
        if len(held_out) > NEGLIGIBLE_SHARE * len(known):
            self._held_out[direction], self._held_out[direction[::-1]] = late, late.reversed()

    def listed(self, direction: Direction) -> Bitext:
        own, reverse = (
            self.encode(each, self.corpora.dictionaries.get(each, ()))
            for each in (direction, direction[::-1])
        )
        return listed_phrases(*self.words(direction), own, reverse)

    def known(self, direction: Direction) -> list[Bitext]:
        """All that the user gave of a direction."""
        return [*self.given[direction], self.listed(direction)]

    def estimate(
        self,
        direction: Direction,
        evidence: Sequence[Bitext],
        weights: np.ndarray,
        final: bool = False,
        progress: Progress = SILENT,
        synthetic: bool = False,
    ) -> None:
        """Make the table from this evidence and the word lists. A final one is tuned, if there are pairs for that."""
        counting, tuning = progress.split(2, 1)
        release_memory()
        unweighted = self._unweighted(direction, evidence, synthetic)
        release_memory()
        counting(1)
        if final:
            self.lexicon[direction] = list(likeliest(unweighted.pairs, *self.words(direction)))
            if rows := self.tuning_pairs(direction):
                weights = tune(
                    unweighted, [row[0] for row in rows], [row[1] for row in rows], weights, tuning
                )
        self.origins[direction] = Origin(evidence, synthetic, unweighted.source, unweighted.target)
        release_memory()
        self.weights[direction], self.phrase_models[direction] = weights, unweighted.weighed(weights)[0]
        progress(1)

    def remodel(self, tag: str, words: Words, more: Sequence[np.ndarray] = ()) -> None:
        """New language models, of the language's own text and `more`."""
        self.languages[tag] = Language.of(words, TrainingText([self.texts[tag].ids, *more]))

    def outdated(self) -> list[Direction]:
        """A table holds scores of its target's language models, and a row for each of its source's words."""
        return [
            (source, target)
            for (source, target), origin in self.origins.items()
            if origin.source is not self.languages[source].words
            or origin.target is not self.languages[target]
        ]

    def learn_held_out_pairs(self) -> None:
        """Once they have served for tuning and scoring."""

        def learn(direction: Direction) -> None:
            weight = SETTINGS.pair_weight if self.origins[direction].synthetic else 1
            self.estimate_again(direction, self._held_out[direction].weighted(weight))

        side_by_side(learn, [direction for direction in self.origins if direction in self._held_out])

    def estimate_again(self, direction: Direction, *more: Bitext) -> None:
        origin = self.origins[direction]
        self.estimate(
            direction, [*origin.evidence, *more], self.weights[direction], synthetic=origin.synthetic
        )

    def _unweighted(self, direction: Direction, evidence: Sequence[Bitext], synthetic: bool) -> Unweighted:
        bitext, listed = Bitext.together(evidence), self.listed(direction)
        if len(listed.weights):
            bitext = Bitext.together([bitext, outweighing(listed, bitext)])
        source, target = (self.languages[tag] for tag in direction)
        permitted = (
            Permitted(source.models.words, listed.source),
            Permitted(target.models.words, listed.target),
        )
        pairs = phrase_pairs(bitext, source.words, target.words, synthetic, permitted)
        return Unweighted.of(pairs, source.words, target)

    def trial_pairs(self, direction: Direction) -> Rows:
        """Too few to tune on can still choose between two ways."""
        return self.tuning_pairs(direction) or between(self.corpora.held_out, *direction)

    def chrf(self, route: Sequence[str]) -> float:
        """Of today's tables, on the trial pairs of the route's ends."""
        lines, references = zip(*self.trial_pairs((route[0], route[-1])), strict=True)
        for hop in pairwise(route):
            lines = tuple(translate_lines(self.phrase_models[hop], lines, QUICK, COMPILED))
        return corpus_chrf(lines, [references]).score

    def tuning_pairs(self, direction: Direction) -> Rows:
        rows = between(self.corpora.validation, *direction)
        rows = rows if len(rows) >= LEAST_TUNING_PAIRS else between(self.corpora.held_out, *direction)
        if len(rows) < LEAST_TUNING_PAIRS:
            return []
        words = sum(len(source.split()) + 1 for source, _ in rows)
        return rows[:: min(words // (self.tuning_words + 1) + 1, len(rows) // LEAST_TUNING_PAIRS)]
