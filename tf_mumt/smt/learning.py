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
from tf_mumt.smt.induction.seeds import agreement
from tf_mumt.smt.lexicon import Entry, chained
from tf_mumt.smt.links import Links, plan_links
from tf_mumt.smt.monolingual.identifier import language_likelihoods
from tf_mumt.smt.progress import SILENT, Progress
from tf_mumt.smt.relatives import convert
from tf_mumt.smt.routes import tried_routes
from tf_mumt.smt.settings import SETTINGS, Budget
from tf_mumt.smt.system import Corpora, Rows, System
from tf_mumt.smt.threads import side_by_side
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.smt.unsupervised import induce

MOST_WORDS_SIDE_BY_SIDE = 5_000_000  # of a side of the pairs; larger tables are made in turn, to save memory
RELIABLE_SIGHTINGS = 100  # of a word, for its contexts alone to show its translation
# Rough microseconds on two cores, which only pace the progress bar.
COUNTING_A_WORD, TUNING_A_WORD, CONVERTING_A_WORD = 6, 600, 20
A_ROUNDS_WORD, MATCHING = 60, 6_000_000

Step = tuple[float, Callable[[Progress], None]]  # with its cost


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
    reading, aligning, planning, rest = progress.split(7, 10, 3, 80)
    system = System(corpora, reading.doing("counting words and n-grams"))
    paired = {each: len(rows) for each in combinations(corpora.texts, 2) if (rows := system.pairs(each))}
    for direction, part in zip(paired, aligning.split(*paired.values()), strict=True):
        system.align_pairs(direction, part)
    links = plan_links(system, rng, planning.doing("trying each language's neighbours"))
    announce(links)
    budget = budget.shared(len(paired), len(links.induced), len(links.conversions))
    system.tuning_words = budget.tuning_words
    kept = _make_tables(system, links, budget, rng, rest)
    routes = tried_routes(system, links.costs)
    failed = [{*each} for each, closeness in kept.items() if _has_failed(system, each, closeness, rng)]

    likelihoods = language_likelihoods([text.lines for text in system.texts.values()])
    induced = [{*direction} for direction in kept]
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
            {each: system.phrase_models[each].table for each, route in routes.items() if len(route) == 2},
            routes,
            first_rare,
            withholds_text=True,
        )

    unfamiliar = translator()
    system.learn_held_out_pairs()
    doubtful = [
        direction for direction, route in routes.items() if any({*hop} in failed for hop in pairwise(route))
    ]
    lexicon = {
        each: chained(*(system.lexicon[hop] for hop in pairwise(route)))
        for each, route in routes.items()
        if len(route) == 2 or len(routes[each[::-1]]) == 2
    }
    return Learnt(translator(), unfamiliar, links, doubtful, lexicon, system.synthetic, system.mined)


def _make_tables(
    system: System, links: Links, budget: Budget, rng: np.random.Generator, progress: Progress
) -> dict[Direction, float]:
    """Gives the induced links that their pairs alone did not beat.

    Inducing adds to a language's words, so it comes before that language's other tables.
    """
    kept = dict(links.induced)

    def words(tag: str, most: float) -> float:
        return min(len(system.texts[tag].ids), most)

    def from_text(direction: Direction, closeness: float, progress: Progress) -> None:
        if not induce(system, direction, closeness, budget, rng, progress):
            del kept[direction]
            _from_pairs(system, direction, SILENT)

    inducing: list[Step] = []
    for direction, closeness in links.induced.items():
        rounds = sum(words(direction[0], share * budget.round_words) for share in SETTINGS.rounds)
        cost = (1 + budget.mining_rounds / 2) * (MATCHING * budget.effort + A_ROUNDS_WORD * rounds)
        inducing.append((cost, partial(from_text, direction, closeness)))
    beside, after = list[Step](), list[Step]()
    for direction in links.parallel:
        size: float = system.paired_words(direction)
        must_wait = size > MOST_WORDS_SIDE_BY_SIDE or any(tag in direction for _, tag in links.induced)
        step = (
            COUNTING_A_WORD * size + TUNING_A_WORD * budget.tuning_words,
            partial(_from_pairs, system, direction),
        )
        (after if must_wait or not inducing else beside).append(step)
    for language in dict.fromkeys(each.language for each in links.conversions):
        own = [each for each in links.conversions if each.language == language]
        size = sum(words(each.neighbour, budget.converted_words) for each in own)
        size += len(own) * words(language, budget.back_translated_words)
        after.append((CONVERTING_A_WORD * size, partial(convert, system, own, links.costs, budget, rng)))

    quiet, first, last = progress.split(0, *(sum(cost for cost, _ in steps) for steps in (inducing, after)))
    side_by_side(lambda job: _run(*job), [(inducing, first), (beside, quiet)])
    _run(after, last)
    side_by_side(system.estimate_again, system.outdated())
    return kept


def _run(steps: Sequence[Step], progress: Progress) -> None:
    for (_, step), part in zip(steps, progress.split(*(cost for cost, _ in steps)), strict=True):
        step(part)


def _has_failed(system: System, direction: Direction, closeness: float, rng: np.random.Generator) -> bool:
    """Whether spelling explains few of the words, and the halves of the text disagree on the commonest."""
    if closeness > 2 * SETTINGS.least_agreement:
        return False
    texts = [system.texts[tag].ids for tag in direction]
    agreed = agreement(system.words(direction), texts, system.known(direction), rng)
    return agreed + closeness / 2 < SETTINGS.least_agreement


def _from_pairs(system: System, direction: Direction, progress: Progress) -> None:
    parts = progress.doing(f"counting and weighing the phrases of {' and '.join(direction)}").split(1, 1)
    jobs = [
        partial(system.estimate, each, system.given[each], FROM_PAIRS, True, part)
        for each, part in zip((direction, direction[::-1]), parts, strict=True)
    ]
    is_large = system.paired_words(direction) > MOST_WORDS_SIDE_BY_SIDE
    for together in [[job] for job in jobs] if is_large else [jobs]:
        side_by_side(lambda job: job(), together)
