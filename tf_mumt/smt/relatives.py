"""A language with few pairs or none takes over those of its neighbours, translated into it."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from tf_mumt.languages import Direction
from tf_mumt.smt.back_translation import NEARLY_MONOTONE, QUICK, Text, Translated, translate_text
from tf_mumt.smt.estimation.alignment import align_among
from tf_mumt.smt.links import Conversion
from tf_mumt.smt.monolingual.texts import Bitext
from tf_mumt.smt.progress import Progress
from tf_mumt.smt.settings import SETTINGS, Budget
from tf_mumt.smt.system import System
from tf_mumt.smt.threads import side_by_side


def convert(
    system: System,
    conversions: Sequence[Conversion],
    wanted: Collection[Direction],
    budget: Budget,
    rng: np.random.Generator,
    progress: Progress,
) -> None:
    """All are into one language. Its `wanted` tables get the converted pairs, and its own text back-translated."""
    language = conversions[0].language
    *parts, estimating = progress.split(*[9] * len(conversions), 4)
    real = system.texts[language].sample(budget.back_translated_words, rng)
    halfway: dict[str, Translated] = {}
    evidence: dict[Direction, list[Bitext]] = defaultdict(list)
    best: dict[str, Conversion] = {}
    converted = []
    # The best comes last, so that its synthetic pairs are those that the network gets.
    for each, part in zip(sorted(conversions, key=lambda each: each.weight), parts, strict=True):
        other, neighbour = each[:2]
        near, converting, far = part.split(2, 4, 3)
        if neighbour not in halfway:
            near = near.doing(f"converting {len(real.lines):,} lines of {language} to {neighbour}")
            halfway[neighbour] = translate_text(
                system.phrase_models[language, neighbour], real, NEARLY_MONOTONE, near
            )
        pairs = _converted_pairs(system, each, budget.converted_words, converting)
        found = [pairs, *_mined_pairs(system, each, pairs)]
        far = far.doing(f"back-translating {language} into {other}")
        back = translate_text(system.phrase_models[neighbour, other], halfway[neighbour].text, QUICK, far)
        system.synthetic[other, language] = [*zip(back.text.lines, real.lines, strict=True)]
        # Two translations deep, it counts in full only where the pairs are few.
        weight = min(1, SETTINGS.back_weight * len(real.ids) / len(pairs.target))
        made = back.through(halfway[neighbour]).beside(real).weighted(weight)
        evidence[other, language] += [bitext.weighted(each.weight) for bitext in (*found, made)]
        found.append(made.weighted(SETTINGS.synthetic_weight))
        evidence[language, other] += [bitext.reversed().weighted(each.weight) for bitext in found]
        best[other] = each
        converted.append(pairs.target)

    # The converted text teaches the language models the pairs' subjects.
    estimating = estimating.doing(f"counting the phrases of {language}")
    system.remodel(language, system.languages[language].words, converted)

    def estimate(direction: Direction) -> None:
        each = best[direction[direction[0] == language]]
        source, target = (each.neighbour if tag == language else tag for tag in direction)
        own = [*_direct_evidence(system, direction, each.direct_weight), *evidence[direction]]
        system.estimate(direction, own, system.weights[source, target], True, synthetic=True)

    made_anew = [direction for direction in evidence if direction in wanted]
    jobs = [(estimate, each) for each in made_anew]
    jobs += [(system.estimate_again, each) for each in system.outdated() if each not in made_anew]
    side_by_side(lambda job: job[0](job[1]), jobs)
    estimating(1)


def _direct_evidence(system: System, direction: Direction, weight: float) -> list[Bitext]:
    """What the two languages have learnt from each other's text counts by `weight`, and their pairs in full."""
    induced = system.origins.get(direction)
    if not (induced and induced.synthetic and weight):
        return [pairs.weighted(SETTINGS.pair_weight) for pairs in system.given[direction]]
    given = [pairs.weighted(SETTINGS.pair_weight * (1 - weight)) for pairs in system.given[direction]]
    return [*given, *(bitext.weighted(weight) for bitext in induced.evidence)]


def _converted_pairs(system: System, conversion: Conversion, words: int, progress: Progress) -> Bitext:
    """The links between the pairs' sides carry over, through the decoder's own."""
    other, neighbour, language = conversion[:3]
    (bitext,), rows = system.given[other, neighbour], system.pairs((other, neighbour))
    count = min(len(rows), 1 + len(rows) * words // len(bitext.target))
    bitext, rows = bitext.lines(0, count), rows[:count]
    progress = progress.doing(f"converting {count:,} {other}–{neighbour} pairs to {language}")
    text = Text([row[1] for row in rows], bitext.target)
    converted = translate_text(system.phrase_models[neighbour, language], text, NEARLY_MONOTONE, progress)
    system.synthetic[language, other] = [*zip(converted.text.lines, (row[0] for row in rows), strict=True)]
    return converted.replacing_target(bitext)


def _mined_pairs(system: System, conversion: Conversion, converted: Bitext) -> list[Bitext]:
    """A line that was mined as the translation of one side of a pair translates the other side too."""
    other, neighbour, language = conversion[:3]
    partners, direction = system.partners.get((neighbour, language), {}), (other, language)
    if not (rows := [(x, partners[y]) for x, y in system.pairs((other, neighbour)) if y in partners]):
        return []
    mined = align_among(*system.encode(direction, rows), converted, system.words(direction))
    return [mined.weighted(SETTINGS.mined_weight)]
