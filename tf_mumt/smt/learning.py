"""From corpora to a phrase-based translator for every direction."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.tokenizer import alphabet
from tf_mumt.smt.estimation.features import FROM_PAIRS
from tf_mumt.smt.estimation.identifier import language_likelihoods
from tf_mumt.smt.lexicon import Entry
from tf_mumt.smt.links import Links, plan_links
from tf_mumt.smt.progress import SILENT, Progress
from tf_mumt.smt.settings import SETTINGS, Budget
from tf_mumt.smt.system import Corpora, Rows, System
from tf_mumt.smt.threads import side_by_side
from tf_mumt.smt.translator import PhraseTranslator, Way
from tf_mumt.smt.unsupervised import Unsupervised

# Rough costs, in words of pairs learnt. They only pace the progress bar.
READING_COST, PLANNING_COST, TUNING_COST, MATCHING_COST, TRANSLATING_COST = 0.3, 100_000, 40, 600_000, 3


class Learnt(NamedTuple):
    translator: PhraseTranslator
    links: Links
    lexicon: Mapping[Way, Sequence[Entry]]
    synthetic: Mapping[Way, Rows]  # (a translation, the real line)
    mined: Mapping[Way, Rows]
    unfamiliar: PhraseTranslator  # as it was before it learnt the held-out pairs, so that they can score it


def learn(
    corpora: Corpora,
    budget: Budget,
    seed: int,
    progress: Progress = SILENT,
    announce: Callable[[Links], object] = id,
) -> Learnt:
    rng = np.random.default_rng(seed)
    reading, planning, rest = progress.split(7, 3, 90)
    system = System(corpora, budget.tuning_words, reading.doing("counting words and n-grams"))
    links = plan_links(system, rng, planning.doing("measuring how close the languages are"))
    announce(links)
    budget = budget.shared(len(links.induced) + len(links.relatives), len(links.converted))
    unsupervised = Unsupervised(system, budget, rng)

    def size(*tags: str) -> int:
        return min(len(system.texts[tag].ids) for tag in tags)

    paired = [way for way in combinations(system.languages, 2) if system.pairs(way)]
    words = {way: sum(len(x) + len(y) for x, y in system.pairs(way)) / 6 for way in paired}
    rounds = MATCHING_COST * budget.effort + 2 * TRANSLATING_COST * sum(SETTINGS.rounds) * budget.round_words
    parts = iter(
        rest.split(
            *(words[way] / 2 for way in paired),
            *(rounds for _ in links.relatives),
            *(words[way] / 2 + TUNING_COST * budget.tuning_words for way in links.parallel),
            *(
                TRANSLATING_COST * min(budget.converted_words, size(other, each.neighbour))
                for other, each in links.converted
            ),
            *(rounds * (1 + 2 * budget.mining_rounds) for _ in links.induced),
        )
    )
    for way in paired:
        system.align_pairs(way, next(parts).doing(f"aligning the words of {way[0]} and {way[1]}"))
    for relative in links.relatives:  # first, since it adds to a language's words
        unsupervised.relate(relative, next(parts))
    for way in links.parallel:
        counting = (
            next(parts).doing(f"counting and weighing the phrases of {way[0]} and {way[1]}").split(1, 1)
        )
        jobs = zip((way, way[::-1]), counting, strict=True)
        one_by_one = words[way] > SETTINGS.most_words_side_by_side
        list(
            (map if one_by_one else side_by_side)(
                lambda job: system.estimate(job[0], system.given[job[0]], FROM_PAIRS, True, job[1]), jobs
            )
        )
    for other, relative in links.converted:
        unsupervised.convert(other, relative, next(parts))
    for way in links.induced:
        unsupervised.induce(way, next(parts))

    likelihoods = language_likelihoods([text.lines for text in system.texts.values()])

    def translator() -> PhraseTranslator:
        return PhraseTranslator(
            alphabet(),
            {tag: language.words.vocabulary for tag, language in system.languages.items()},
            {tag: language.models for tag, language in system.languages.items()},
            likelihoods,
            {way: direction.table for way, direction in system.directions.items()},
            links.routes(list(system.languages)),
        )

    unfamiliar = translator()
    system.learn_held_out_pairs()

    return Learnt(translator(), links, system.lexicon, unsupervised.synthetic, unsupervised.mined, unfamiliar)
