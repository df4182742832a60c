"""Tables for two languages with few pairs or none: a seed table, then rounds of back-translation and mining.

(Lample et al. 2018; Artetxe et al. 2018.)
"""

from collections.abc import Sequence

import numpy as np

from tf_mumt.languages import Direction
from tf_mumt.smt.back_translation import QUICK, WORD_FOR_WORD, translate_text
from tf_mumt.smt.decoder.search import Beam
from tf_mumt.smt.estimation import features
from tf_mumt.smt.estimation.alignment import align
from tf_mumt.smt.induction.mining import mine
from tf_mumt.smt.induction.seeds import Matcher, agreement, seeds
from tf_mumt.smt.monolingual.texts import Bitext, take_lines
from tf_mumt.smt.progress import Progress
from tf_mumt.smt.settings import SETTINGS, Budget
from tf_mumt.smt.system import System
from tf_mumt.smt.threads import side_by_side


def induce(
    system: System, direction: Direction, budget: Budget, rng: np.random.Generator, progress: Progress
) -> float:
    """Each pass starts afresh from the lines that the one before mined, so that its mistakes can be undone.

    Returns how far the two halves of the text agree on the common words' translations.
    """
    names, passes = " and ".join(direction), budget.mining_rounds + 1
    words, texts = system.words(direction), [system.texts[tag].ids for tag in direction]
    progress.doing(f"matching the words of {names}")
    matcher, known = Matcher(words, texts, budget.effort, rng), system.known(direction)
    mined: list[Bitext] = []
    for number, part in enumerate(progress.split(*[1] * passes), 1):
        is_last = number == passes
        learning, mining = part.split(1, 0 if is_last else 2)
        learning = learning.doing(f"back-translating {names}" + f", pass {number} of {passes}" * (passes > 1))
        seed = seeds(matcher, [*known, *mined])
        evidence = {
            direction: [seed[0], *mined],
            direction[::-1]: [seed[1], *(each.reversed() for each in mined)],
        }
        sizes = [int(share * budget.round_words) for share in SETTINGS.rounds[: None if is_last else -1]]
        back_translate(system, evidence, sizes, QUICK, rng, learning, is_last)
        if not is_last:
            mining = mining.doing(f"mining {names} for translations, pass {number}")
            mined = [_mine(system, direction, budget.back_translated_words, rng, mining)]
    return agreement(words, texts, known, rng)


def back_translate(
    system: System,
    seed: dict[Direction, list[Bitext]],
    sizes: Sequence[int],
    beam: Beam,
    rng: np.random.Generator,
    progress: Progress,
    final: bool = True,
) -> None:
    """Each direction in turn learns from so many words of real text, and their translation by the other."""
    fixed = {
        direction: [*own, *(each.weighted(SETTINGS.pair_weight) for each in system.given[direction])]
        for direction, own in seed.items()
    }
    side_by_side(
        lambda direction: system.estimate(
            direction, fixed[direction], features.FROM_SEEDS, final and not sizes
        ),
        fixed,
    )
    learnt: dict[Direction, list[Bitext]] = {direction: [] for direction in fixed}
    for number, (size, round_part) in enumerate(zip(sizes, progress.split(*sizes), strict=True), 1):
        for direction, part in zip(fixed, round_part.split(1, 1), strict=True):
            translating, estimating = part.split(1, 1)
            real = system.texts[direction[1]].sample(size, rng)
            made = translate_text(system.phrase_models[direction[::-1]], real, beam, translating).text
            system.synthetic[direction] = [*zip(made.lines, real.lines, strict=True)]
            # Aligned afresh, since the decoder's own links would only confirm its table.
            links = align(made.ids, real.ids, system.words(direction), quickly=True)
            learnt[direction] = [
                *(each.weighted(SETTINGS.memory) for each in learnt[direction][-1:] if SETTINGS.memory),
                links,
            ]
            is_last = final and number == len(sizes)
            system.estimate(
                direction,
                fixed[direction] + learnt[direction],
                features.FROM_SYNTHETIC,
                is_last,
                estimating,
                synthetic=True,
            )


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
    system.mined[direction] = [(x.lines[i], y.lines[j]) for i, j in found.lines.T[: found.sure].tolist()]
    system.mined[direction[::-1]] = [(b, a) for a, b in system.mined[direction]]
    sides = take_lines(x.ids, found.lines[0]), take_lines(y.ids, found.lines[1])
    return align(*sides, system.words(direction)).weighted(SETTINGS.mined_weight)
