"""A language with no pairs learns from a close relative: first how to convert its text, then its pairs."""

from collections.abc import Sequence

import numpy as np

from tf_mumt.languages import Direction
from tf_mumt.smt.back_translation import NEARLY_MONOTONE, QUICK, Text, translate_text
from tf_mumt.smt.induction.seeds import Matcher, seeds_of_relatives
from tf_mumt.smt.links import Relative
from tf_mumt.smt.monolingual.language import Language
from tf_mumt.smt.monolingual.recurrence import TrainingText
from tf_mumt.smt.monolingual.texts import Bitext
from tf_mumt.smt.progress import Progress
from tf_mumt.smt.settings import SETTINGS, Budget
from tf_mumt.smt.system import System
from tf_mumt.smt.threads import side_by_side
from tf_mumt.smt.unsupervised import back_translate


class Conversion:
    """`relate` adds to the language's words, so it comes before any other table into that language."""

    def __init__(self, system: System, relative: Relative, budget: Budget, rng: np.random.Generator) -> None:
        self._system, self._budget, self._rng = system, budget, rng
        self._language, self._neighbour, _ = relative
        self._direction = self._neighbour, self._language

    def relate(self, progress: Progress) -> None:
        system, direction = self._system, self._direction
        spelling, rounds = progress.split(1, 2)
        spelling.doing(f"learning the spelling changes from {direction[0]} to {direction[1]}")
        matcher = Matcher(
            system.words(direction),
            [system.texts[tag].ids for tag in direction],
            self._budget.effort,
            self._rng,
        )
        (there, back), grown = seeds_of_relatives(matcher, system.known(direction))
        system.languages[self._language] = Language.of(
            grown, TrainingText([system.texts[self._language].ids])
        )
        sizes = [int(share * self._budget.round_words) for share in SETTINGS.related_rounds]
        rounds = rounds.doing(f"back-translating {direction[0]} and {direction[1]}")
        back_translate(
            system, {direction: [there], direction[::-1]: [back]}, sizes, NEARLY_MONOTONE, self._rng, rounds
        )

    def convert(self, others: Sequence[str], progress: Progress) -> None:
        """Tables with each of `others`: from its pairs with the neighbour, and from the language's own text."""
        system, language, neighbour = self._system, self._language, self._neighbour
        near, *parts, estimating = progress.split(2, *[7] * len(others), 4 * len(others))
        real = system.texts[language].sample(self._budget.back_translated_words, self._rng)
        near = near.doing(f"converting {len(real.lines):,} lines of {language} to {neighbour}")
        halfway = translate_text(system.phrase_models[language, neighbour], real, NEARLY_MONOTONE, near)
        evidence: dict[Direction, list[Bitext]] = {}
        for other, part in zip(others, parts, strict=True):
            converting, far = part.split(4, 3)
            pairs = self._converted_pairs(other, converting)
            far = far.doing(f"back-translating {language} into {other}")
            back = translate_text(system.phrase_models[neighbour, other], halfway.text, QUICK, far).through(
                halfway
            )
            system.synthetic[other, language] = [*zip(back.text.lines, real.lines, strict=True)]
            # Two translations deep, it counts in full only where the pairs are few.
            made = back.beside(real).weighted(
                min(1, SETTINGS.back_weight * len(real.ids) / len(pairs.target))
            )
            evidence[other, language] = [pairs, made]
            evidence[language, other] = [
                pairs.reversed(),
                made.reversed().weighted(SETTINGS.synthetic_weight),
            ]

        # The converted text teaches the language models the pairs' subjects.
        estimating = estimating.doing(f"counting the phrases of {language}")
        converted = [evidence[other, language][0].target for other in others]
        system.remodel(language, TrainingText([system.texts[language].ids, *converted]))

        def estimate(job: tuple[Direction, Progress]) -> None:
            direction, progress = job
            given = [each.weighted(SETTINGS.pair_weight) for each in system.given[direction]]
            weights = system.weights[
                (direction[0], neighbour) if direction[1] == language else (neighbour, direction[1])
            ]
            system.estimate(
                direction, [*given, *evidence[direction]], weights, True, progress, synthetic=True
            )

        side_by_side(estimate, zip(evidence, estimating.split(*[1] * len(evidence)), strict=True))

    def _converted_pairs(self, other: str, progress: Progress) -> Bitext:
        """The links between the pairs' sides carry over, through the decoder's own."""
        system, direction = self._system, (other, self._neighbour)
        (bitext,), rows = system.given[direction], system.pairs(direction)
        count = min(len(rows), 1 + len(rows) * self._budget.converted_words // len(bitext.target))
        bitext, rows = bitext.lines(0, count), rows[:count]
        progress = progress.doing(f"converting {count:,} {'–'.join(direction)} pairs to {self._language}")
        text = Text([row[1] for row in rows], bitext.target)
        converted = translate_text(system.phrase_models[self._direction], text, NEARLY_MONOTONE, progress)
        system.synthetic[self._language, other] = [
            *zip(converted.text.lines, (row[0] for row in rows), strict=True)
        ]
        return converted.replacing_target(bitext)
