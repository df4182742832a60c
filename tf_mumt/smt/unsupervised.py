"""Tables for languages with few pairs or none: a seed table, then rounds of back-translation and mining.

(Lample et al. 2018; Artetxe et al. 2018.) A relative's pairs are converted, word by word and phrase by phrase.
"""

from collections.abc import Sequence

import numpy as np

from tf_mumt.smt.back_translation import Text, Translated, translate_text
from tf_mumt.smt.decoder.search import Effort
from tf_mumt.smt.estimation import features
from tf_mumt.smt.estimation.alignment import align
from tf_mumt.smt.estimation.language import Language
from tf_mumt.smt.estimation.texts import Bitext, take_lines
from tf_mumt.smt.induction.mining import mine
from tf_mumt.smt.induction.seeds import Matcher, seeds, seeds_of_relatives
from tf_mumt.smt.links import Relative
from tf_mumt.smt.progress import Progress
from tf_mumt.smt.settings import SETTINGS, Budget
from tf_mumt.smt.system import Rows, System
from tf_mumt.smt.threads import side_by_side
from tf_mumt.smt.translator import Way


class Unsupervised:
    def __init__(self, system: System, budget: Budget, rng: np.random.Generator) -> None:
        self._system, self._budget, self._rng = system, budget, rng
        self.synthetic: dict[Way, Rows] = {}  # what was made on the way, for the network to train on too
        self.mined: dict[Way, Rows] = {}

    def induce(self, way: Way, progress: Progress) -> None:
        system, names = self._system, " and ".join(way)
        first, *later = progress.split(1, *[2] * self._budget.mining_rounds)
        matcher = Matcher(
            system.words(way), [system.texts[tag].ids for tag in way], self._budget.effort, self._rng
        )
        known = [*system.given[way], system.listed(way)]
        self._back_translate(
            way, seeds(matcher, known), [], SETTINGS.rounds, first.doing(f"inducing a lexicon of {names}")
        )
        for part in later:
            # From the start each time, so that an earlier round's mistakes can be undone.
            mining, learning = part.split(1, 1)
            mined = self._mine(way, mining.doing(f"mining {names} for translations"))
            self._back_translate(
                way,
                seeds(matcher, [*known, mined]),
                [mined],
                SETTINGS.rounds,
                learning.doing(f"inducing the lexicon of {names} again"),
            )
            if not self.mined[way]:
                break

    def relate(self, relative: Relative, progress: Progress) -> None:
        system, way = self._system, (relative.neighbour, relative.language)
        spelling, rounds = progress.split(1, 2)
        spelling.doing(f"learning the spelling changes from {way[0]} to {way[1]}")
        matcher = Matcher(
            system.words(way), [system.texts[tag].ids for tag in way], self._budget.effort, self._rng
        )
        guesses, grown = seeds_of_relatives(matcher, [*system.given[way], system.listed(way)])
        system.languages[way[1]] = Language.of(grown, system.texts[way[1]].ids)
        self._back_translate(
            way,
            guesses,
            [],
            SETTINGS.related_rounds,
            rounds.doing(f"back-translating {way[0]} and {way[1]}"),
            related=True,
        )

    def convert(self, other: str, relative: Relative, progress: Progress) -> None:
        """From the neighbour's pairs with `other`, and the language's own text translated by way of the neighbour."""
        system, (language, neighbour, _) = self._system, relative
        converting, translating, estimating = progress.split(3, 3, 2)
        (bitext,), rows = system.given[other, neighbour], system.pairs((other, neighbour))
        count = min(len(rows), 1 + len(rows) * self._budget.converted_words // len(bitext.target))
        bitext, rows = bitext.lines(0, count), rows[:count]
        converting = converting.doing(f"converting {count:,} {other}–{neighbour} pairs to {language}")
        converted = self._translate(
            (neighbour, language),
            Text([row[1] for row in rows], bitext.target),
            SETTINGS.related_effort,
            converting,
        )
        pairs = converted.replacing_target(bitext)

        real = system.texts[language].sample(self._budget.converted_words // 2, self._rng)
        near, far = translating.doing(f"back-translating {language} into {other}").split(2, 3)
        halfway = self._translate((language, neighbour), real, SETTINGS.related_effort, near)
        back = self._translate((neighbour, other), halfway.text, SETTINGS.quick_effort, far).through(halfway)
        self.synthetic[language, other] = [
            (made, row[0]) for made, row in zip(converted.text.lines, rows, strict=True)
        ]
        self.synthetic[other, language] = [*zip(back.text.lines, real.lines, strict=True)]
        made = back.beside(real)
        evidence = {
            (other, language): [pairs, made.weighted(SETTINGS.back_weight)],
            (language, other): [pairs.reversed(), made.reversed().weighted(SETTINGS.forward_weight)],
        }
        if SETTINGS.dump:
            import pickle

            pickle.dump(
                (evidence, system.languages, system.weights, system.texts[language].ids),
                open(SETTINGS.dump, "wb"),
            )
        estimating = estimating.doing(f"counting the phrases of {other} and {language}")

        def estimate(job: tuple[Way, Way, Progress]) -> None:
            way, like, progress = job
            real = [each.weighted(SETTINGS.pair_weight) for each in system.given[way]]
            system.estimate(way, [*real, *evidence[way]], system.weights[like], True, progress)

        side_by_side(
            estimate,
            zip(evidence, [(other, neighbour), (neighbour, other)], estimating.split(1, 1), strict=True),
        )

    def _translate(self, way: Way, text: Text, effort: Effort, progress: Progress) -> Translated:
        return translate_text(self._system.directions[way], text, effort, progress)

    def _back_translate(
        self,
        way: Way,
        guesses: Sequence[Bitext],
        mined: Sequence[Bitext],
        rounds: Sequence[float],
        progress: Progress,
        related: bool = False,
    ) -> None:
        """Each direction in turn learns from real text and its translation by the other."""
        system, ways = self._system, (way, way[::-1])
        fixed = {
            each: [
                guess,
                *(bitext.weighted(SETTINGS.pair_weight) for bitext in system.given[each]),
                *(found if each == way else found.reversed() for found in mined),
            ]
            for each, guess in zip(ways, guesses, strict=True)
        }
        side_by_side(lambda each: system.estimate(each, fixed[each], features.FROM_GUESSES), ways)
        learnt: dict[Way, list[Bitext]] = {each: [] for each in ways}
        steps = [(share, each) for share in rounds for each in ways]
        for number, ((share, each), part) in enumerate(
            zip(steps, progress.split(*(share for share, _ in steps)), strict=True)
        ):
            translating, estimating = part.split(1, 1)
            real = system.texts[each[1]].sample(int(share * self._budget.round_words), self._rng)
            made = self._translate(
                each[::-1], real, SETTINGS.related_effort if related else SETTINGS.induced_effort, translating
            )
            self.synthetic[each] = [*zip(made.text.lines, real.lines, strict=True)]
            learnt[each] = [bitext.weighted(SETTINGS.memory) for bitext in learnt[each][-1:]]
            learnt[each].append(
                align(made.text.ids, real.ids, system.words(each), quickly=True)
                if SETTINGS.realign
                else made.beside(real)
            )
            is_last = number >= len(steps) - len(ways)
            system.estimate(each, fixed[each] + learnt[each], features.FROM_SYNTHETIC, is_last, estimating)
            if SETTINGS.verbose:
                SETTINGS.verbose(each, system)

    def _mine(self, way: Way, progress: Progress) -> Bitext:
        system = self._system
        x, y = (system.texts[tag].sample(self._budget.converted_words // 2, self._rng) for tag in way)
        parts = progress.split(1, 1)
        there, back = (
            self._translate(each, text, SETTINGS.mining_effort, part).text.ids
            for each, text, part in zip((way, way[::-1]), (x, y), parts, strict=True)
        )
        found = mine(*system.words(way), x.ids, y.ids, there, back)
        self.mined[way] = [(x.lines[i], y.lines[j]) for i, j in found.lines.T[: found.sure].tolist()]
        self.mined[way[::-1]] = [(b, a) for a, b in self.mined[way]]
        return align(
            take_lines(x.ids, found.lines[0]), take_lines(y.ids, found.lines[1]), system.words(way)
        ).weighted(SETTINGS.mined_weight)
