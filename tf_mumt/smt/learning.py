"""From corpora to a phrase-based translator for every direction."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from tf_mumt.languages import Direction
from tf_mumt.smt.decoder.tokenizer import alphabet
from tf_mumt.smt.estimation.features import FROM_PAIRS
from tf_mumt.smt.lexicon import Entry
from tf_mumt.smt.links import Links, plan_links
from tf_mumt.smt.monolingual.identifier import language_likelihoods
from tf_mumt.smt.progress import SILENT, Progress
from tf_mumt.smt.relatives import Conversion
from tf_mumt.smt.settings import SETTINGS, Budget
from tf_mumt.smt.system import Corpora, Rows, System
from tf_mumt.smt.threads import side_by_side
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.smt.unsupervised import induce

MOST_WORDS_SIDE_BY_SIDE = 5_000_000  # of a side of the pairs; larger tables are made in turn, to save memory
RELIABLE_SIGHTINGS = 100  # of a word, for its contexts alone to show its translation
# Rough microseconds on two cores, which only pace the progress bar.
ALIGNING_A_WORD, COUNTING_A_WORD, TUNING_A_WORD, CONVERTING_A_WORD, MINING_A_WORD = 9, 9, 600, 35, 22
A_ROUNDS_WORD, MATCHING = 60, 6_000_000


class Learnt(NamedTuple):
    translator: PhraseTranslator
    unfamiliar: PhraseTranslator  # as it was before it learnt the held-out pairs, so that they can score it
    links: Links
    doubtful: list[Direction]  # directions that rest on a matching of words that seems to have failed
    lexicon: Mapping[Direction, Sequence[Entry]]
    synthetic: Mapping[Direction, Rows]
    mined: Mapping[Direction, Rows]


@threadpool_limits.wrap(1)  # the work is spread over threads already, and BLAS's own would fight them
def learn(
    corpora: Corpora,
    budget: Budget,
    seed: int,
    progress: Progress = SILENT,
    announce: Callable[[Links], object] = id,
) -> Learnt:
    rng = np.random.default_rng(seed)
    reading, planning, rest = progress.split(7, 3, 90)
    system = System(corpora, reading.doing("counting words and n-grams"))
    links = plan_links(system, rng, planning.doing("measuring how close the languages are"))
    announce(links)
    sizes = {
        direction: sum(len(x) + len(y) for x, y in system.pairs(direction)) / 11
        for direction in combinations(corpora.texts, 2)
    }
    paired = [direction for direction, words in sizes.items() if words]
    budget = budget.shared(
        len(paired), len(links.induced) + len(links.relatives), sum(map(len, links.converted.values()))
    )
    system.tuning_words = budget.tuning_words
    failed: list[set[str]] = []

    def words(tag: str, most: int) -> int:
        return min(len(system.texts[tag].ids), most)

    def rounds(direction: Direction, shares: Sequence[float]) -> float:
        return MATCHING * budget.effort + A_ROUNDS_WORD * sum(
            words(direction[0], int(share * budget.round_words)) for share in shares
        )

    def from_pairs(direction: Direction, progress: Progress) -> None:
        parts = progress.doing(
            f"counting and weighing the phrases of {direction[0]} and {direction[1]}"
        ).split(1, 1)
        jobs = [
            partial(system.estimate, each, system.given[each], FROM_PAIRS, True, part)
            for each, part in zip((direction, direction[::-1]), parts, strict=True)
        ]
        for together in [[job] for job in jobs] if sizes[direction] > MOST_WORDS_SIDE_BY_SIDE else [jobs]:
            side_by_side(lambda job: job(), together)

    def from_text(direction: Direction, progress: Progress) -> None:
        if induce(system, direction, budget, rng, progress) < SETTINGS.least_agreement:
            failed.append({*direction})

    conversions = {relative: Conversion(system, relative, budget, rng) for relative in links.relatives}
    steps: list[tuple[float, Callable[[Progress], None]]] = []
    steps += [
        (ALIGNING_A_WORD * sizes[direction], partial(system.align_pairs, direction)) for direction in paired
    ]
    steps += [
        (2 * rounds(each[:2], SETTINGS.related_rounds), conversions[each].relate) for each in links.relatives
    ]
    steps += [
        (
            COUNTING_A_WORD * sizes[direction] + TUNING_A_WORD * budget.tuning_words,
            partial(from_pairs, direction),
        )
        for direction in links.parallel
    ]
    for each, others in links.converted.items():
        size = words(each.neighbour, budget.converted_words) + words(
            each.language, budget.back_translated_words
        )
        steps.append((CONVERTING_A_WORD * len(others) * size, partial(conversions[each].convert, others)))
    for direction in links.induced:
        mining = budget.mining_rounds * MINING_A_WORD * words(direction[0], budget.back_translated_words)
        steps.append(
            (
                mining + (1 + budget.mining_rounds / 2) * rounds(direction, SETTINGS.rounds),
                partial(from_text, direction),
            )
        )
    for (_, step), part in zip(steps, rest.split(*(cost for cost, _ in steps)), strict=True):
        step(part)

    likelihoods = language_likelihoods([text.lines for text in system.texts.values()])
    routes, induced = links.routes, [{*direction} for direction in links.induced]
    first_rare = {
        direction: system.languages[direction[0]].words.seen(RELIABLE_SIGHTINGS)
        for direction, route in routes.items()
        if any({*hop} in induced for hop in pairwise(route))
    }

    def translator() -> PhraseTranslator:
        return PhraseTranslator(
            alphabet(),
            {tag: language.words.vocabulary for tag, language in system.languages.items()},
            {tag: language.models for tag, language in system.languages.items()},
            likelihoods,
            {
                direction: phrase_model.table
                for direction, phrase_model in system.phrase_models.items()
                if len(routes[direction]) == 2
            },
            routes,
            first_rare,
            withholds_text=True,
        )

    unfamiliar = translator()
    system.learn_held_out_pairs()
    doubtful = [
        direction for direction, route in routes.items() if any({*hop} in failed for hop in pairwise(route))
    ]
    return Learnt(translator(), unfamiliar, links, doubtful, system.lexicon, system.synthetic, system.mined)
