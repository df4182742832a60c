"""Tables for two languages with few pairs or none: a seed table, then rounds of back-translation and mining.

(Lample et al. 2018; Artetxe et al. 2018.)
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from tf_mumt.languages import Direction
from tf_mumt.smt.back_translation import QUICK, WORD_FOR_WORD, translate_text
from tf_mumt.smt.estimation import features
from tf_mumt.smt.estimation.alignment import align, align_among
from tf_mumt.smt.induction.mining import mine
from tf_mumt.smt.induction.seeds import Matcher, seeds
from tf_mumt.smt.monolingual.texts import Bitext, take_lines
from tf_mumt.smt.progress import Progress
from tf_mumt.smt.settings import SETTINGS, Budget
from tf_mumt.smt.system import System

TRIAL_SHARE = 0.25  # of the words that would be mined


def induce(
    system: System,
    direction: Direction,
    closeness: float,
    budget: Budget,
    rng: np.random.Generator,
    progress: Progress,
) -> bool:
    """The second language gains the respelt words of the first. False, if their pairs alone do better.

    Each pass starts afresh from the lines that the one before mined, so that its mistakes can be undone.
    """
    names = " and ".join(direction)
    first, trying, further, finishing = progress.split(3, 1, 5 * budget.mining_rounds, 2)
    first.doing(f"matching the words of {names}")
    texts = [system.texts[tag].ids for tag in direction]
    matcher = Matcher(system.words(direction), texts, budget.effort, rng)
    *early, last = (int(share * budget.round_words) for share in SETTINGS.rounds)

    def start_from(mined: Sequence[Bitext], progress: Progress) -> _BackTranslation:
        matching, *parts = progress.split(sum(early) / 2, *early)
        matching.doing(f"matching the words of {names}")
        seed, grown = seeds(matcher, closeness, [*system.known(direction), *mined])
        system.remodel(direction[1], grown)
        rounds = _BackTranslation(system, direction, closeness, seed, mined, rng)
        for size, part in zip(early, parts, strict=True):
            rounds.run(size, part.doing(f"back-translating {names}"))
        return rounds

    both, language = (direction, direction[::-1]), system.languages[direction[1]]
    is_tried = bool(system.given[direction] and system.trial_pairs(direction))
    for each in both if is_tried else ():
        system.estimate(each, system.given[each], features.FROM_PAIRS)
    to_beat = sum(map(system.chrf, both)) if is_tried else 0

    def is_beaten() -> bool:
        return is_tried and sum(map(system.chrf, both)) < to_beat

    rounds = start_from([], first)
    passes = _passes_worth_making(system, direction, budget, rng, trying)
    beaten = not passes and is_beaten()  # no sooner, since mined lines can turn the trial
    for number, part in enumerate(further.split(*[1] * passes), 1):
        mining, learning = part.split(2, 3)
        mining = mining.doing(f"mining {names} for translations, pass {number} of {passes}")
        rounds = start_from([_mine(system, direction, budget.back_translated_words, rng, mining)], learning)
        if beaten := is_beaten():
            break
    if beaten:
        system.languages[direction[1]] = language
        for made, each in product((system.synthetic, system.mined, system.partners), both):
            made.pop(each, None)
        return False
    rounds.run(last, finishing.doing(f"back-translating {names}"), final=True)
    return True


class _BackTranslation:
    """Each direction in turn learns from real text and its translation by the other, beside its seed table."""

    def __init__(
        self,
        system: System,
        direction: Direction,
        closeness: float,
        seed: Sequence[Bitext],
        mined: Sequence[Bitext],
        rng: np.random.Generator,
    ) -> None:
        self._system, self._rng = system, rng
        # The closer two languages, the more alike their word order.
        self._beam = QUICK._replace(
            distortion_limit=int(np.clip(4.5 - 4 * closeness, 1, QUICK.distortion_limit))
        )
        self._fixed = {direction: [seed[0], *mined], direction[::-1]: [seed[1], *map(Bitext.reversed, mined)]}
        for each, evidence in self._fixed.items():
            evidence += [pairs.weighted(SETTINGS.pair_weight) for pairs in system.given[each]]
        self._remembered: dict[Direction, list[Bitext]] = {each: [] for each in self._fixed}
        system.estimate(direction[::-1], self._fixed[direction[::-1]], features.FROM_SEEDS)

    def run(self, words: int, progress: Progress, final: bool = False) -> None:
        system = self._system
        for direction, part in zip(self._fixed, progress.split(1, 1), strict=True):
            translating, estimating = part.split(1, 1)
            real = system.texts[direction[1]].sample(words, self._rng)
            made = translate_text(system.phrase_models[direction[::-1]], real, self._beam, translating).text
            system.synthetic[direction] = [*zip(made.lines, real.lines, strict=True)]
            # Aligned afresh, since the decoder's own links would only confirm its table.
            links = align(made.ids, real.ids, system.words(direction), quickly=True)
            evidence = [*self._fixed[direction], *self._remembered[direction], links]
            self._remembered[direction] = [links.weighted(SETTINGS.memory)]
            system.estimate(direction, evidence, features.FROM_SYNTHETIC, final, estimating, synthetic=True)


def _passes_worth_making(
    system: System, direction: Direction, budget: Budget, rng: np.random.Generator, progress: Progress
) -> int:
    """Mining large texts is dear, so it is tried on a sample first, and gets passes by what it finds there."""
    words = int(TRIAL_SHARE * budget.back_translated_words)
    if not budget.mining_rounds or min(len(system.texts[tag].ids) for tag in direction) < 2 * words:
        return budget.mining_rounds
    found = _mine(system, direction, words, rng, progress.doing(f"trying to mine {' and '.join(direction)}"))
    del system.partners[direction], system.mined[direction], system.mined[direction[::-1]]
    return min(budget.mining_rounds, int(len(found.source) / words / SETTINGS.mined_a_pass))


def _mine(
    system: System, direction: Direction, words: int, rng: np.random.Generator, progress: Progress
) -> Bitext:
    x, y = texts = [system.texts[tag].sample(words, rng) for tag in direction]
    jobs = zip((direction, direction[::-1]), texts, progress.split(1, 1), strict=True)
    there, back = (
        translate_text(system.phrase_models[each], text, WORD_FOR_WORD, part).text.ids
        for each, text, part in jobs
    )
    found = mine(*system.words(direction), x.ids, y.ids, there, back)
    rows = [(x.lines[i], y.lines[j]) for i, j in found.lines.T.tolist()]
    system.partners[direction], system.mined[direction] = dict(rows), rows[: found.sure]
    system.mined[direction[::-1]] = [(b, a) for a, b in system.mined[direction]]
    sides = take_lines(x.ids, found.lines[0]), take_lines(y.ids, found.lines[1])
    back_translated = system.origins[direction].evidence[-1]
    return align_among(*sides, back_translated, system.words(direction)).weighted(SETTINGS.mined_weight)
