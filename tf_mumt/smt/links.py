"""Which pairs of languages get tables, how each is learnt, and the route of every other direction."""

from collections.abc import Collection, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from tf_mumt.smt.induction.seeds import closeness
from tf_mumt.smt.induction.similarity import spelling_similarity
from tf_mumt.smt.progress import Progress
from tf_mumt.smt.settings import SETTINGS
from tf_mumt.smt.system import System, between
from tf_mumt.smt.threads import side_by_side
from tf_mumt.smt.translator import Way

AMPLE_CHARACTERS = 350_000  # of pairs, both sides together
DECISIVE_PAIRS = 100  # so many outweigh any difference in the amount of text
MOST_COMPARISONS = 12
LEAST_WORDS = 300  # seen three times; fewer tell nothing of how close it is to another
MEASURED_WORDS = 400_000


class Relative(NamedTuple):
    language: str
    neighbour: str
    closeness: float


class Links(NamedTuple):
    parallel: list[Way]  # with pairs enough to need nothing else
    relatives: list[Relative]
    converted: dict[Relative, list[str]]  # the languages whose pairs with the neighbour are converted
    induced: list[Way]
    closest: list[Relative]  # for each language with few pairs or none, however distant

    def routes(self, languages: Sequence[str]) -> dict[Way, list[str]]:
        costs = np.zeros((len(languages),) * 2)
        converted = [(other, each.language) for each, others in self.converted.items() for other in others]
        for ways, cost in (
            (self.induced, 1.5),
            (converted, 1.2),
            ([each[:2] for each in self.relatives], 1.1),
            (self.parallel, 1),
        ):
            for a, b in ways:
                costs[languages.index(a), languages.index(b)] = cost
        _, previous = csgraph.shortest_path(costs, directed=False, return_predecessors=True)

        def route(i: int, j: int) -> list[str]:
            return [languages[i]] if i == j else [*route(i, previous[i, j]), languages[j]]

        return {(languages[i], languages[j]): route(i, j) for i, j in permutations(range(len(languages)), 2)}


def plan_links(system: System, rng: np.random.Generator, progress: Progress) -> Links:
    names, corpora = list(system.languages), system.corpora
    rows = {way: system.pairs(way) for way in combinations(names, 2)}
    parallel = [
        way for way, each in rows.items() if _is_enough(each, [len(corpora.texts[tag]) for tag in way])
    ]
    paired = {tag for way in parallel for tag in way}
    closest = _closest(system, [tag for tag in names if tag not in paired], rng, progress)

    relatives: list[Relative] = []
    for found in closest:  # a language's words are extended by respelling, which can happen only once
        busy = {tag for each in relatives for tag in each[:2]}
        if found.closeness >= SETTINGS.least_closeness and found.language not in busy:
            relatives.append(found)
    converted = {
        each: [way[way[0] == each.neighbour] for way in parallel if each.neighbour in way]
        for each in relatives
        if each.neighbour in paired
    }
    linked = [
        {*way}
        for way in (
            *parallel,
            *(each[:2] for each in relatives),
            *((other, each.language) for each, others in converted.items() for other in others),
        )
    ]

    # The rest are joined by the links with the most pairs, then by those whose words were seen most often.
    sizes = np.array([_sightings_a_word(system, tag) for tag in names])
    costs = np.zeros((len(names), len(names)))
    for (i, a), (j, b) in combinations(enumerate(names), 2):
        costs[i, j] = (
            1e-6
            if {a, b} in linked
            else 1 / (len(rows[a, b]) / DECISIVE_PAIRS + (sizes[i] + sizes[j]) / sizes.sum())
        )
    tree = csgraph.minimum_spanning_tree(costs).toarray() > 0
    # A word list is of use only to a direct link.
    wanted = [
        (a, b) for a, b in rows if tree[names.index(a), names.index(b)] or between(corpora.dictionaries, a, b)
    ]
    return Links(parallel, relatives, converted, [way for way in wanted if {*way} not in linked], closest)


def _is_enough(rows: Sequence[tuple[str, str]], monolingual_lines: Sequence[int]) -> bool:
    """A seed table has little to add to many pairs, or to pairs that are most of the text."""
    characters = sum(len(x) + len(y) for x, y in rows)
    return (
        characters >= AMPLE_CHARACTERS
        or len(rows) > 2 * min(monolingual_lines)
        and len(rows) >= DECISIVE_PAIRS
    )


def _sightings_a_word(system: System, tag: str) -> float:
    """Much text and few word forms make this high; unspaced scripts, whose units are poor, keep it low."""
    return (sum(line.count(" ") + 1 for line in system.texts[tag].lines) + 1) / len(
        system.languages[tag].words
    )


def _closest(
    system: System, unpaired: Collection[str], rng: np.random.Generator, progress: Progress
) -> list[Relative]:
    """Closest first. Among many languages, only those that look most alike are measured."""
    words = {
        tag: language.words
        for tag, language in system.languages.items()
        if language.words.seen(3) >= LEAST_WORDS
    }
    each = max(2, MOST_COMPARISONS // max(len(unpaired), 1))

    def likeness(way: Way) -> float:
        return float(spelling_similarity(*(words[tag].lower[:LEAST_WORDS] for tag in way)).max(axis=1).mean())

    ways = [
        way
        for tag in unpaired
        if tag in words
        for way in sorted(((tag, other) for other in words if other != tag), key=likeness)[-each:]
    ]
    # The same sample of each, or a larger text would seem closer.
    samples = {
        tag: system.texts[tag].sample(MEASURED_WORDS, rng).ids
        for tag in dict.fromkeys(tag for way in ways for tag in way)
    }

    def measure(job: tuple[Way, np.random.Generator, Progress]) -> Relative:
        way, rng, progress = job
        found = Relative(*way, closeness(system.words(way), [samples[tag] for tag in way], rng))
        progress(1)
        return found

    jobs = zip(ways, rng.spawn(len(ways)), progress.split(*[1] * len(ways)), strict=True)
    best: dict[str, Relative] = {}
    # Of two close neighbours, the one with pairs has more to give.
    for found in sorted(
        side_by_side(measure, jobs),
        key=lambda found: (
            found.closeness < SETTINGS.least_closeness or found.neighbour in unpaired,
            -found.closeness,
        ),
    ):
        best.setdefault(found.language, found)
    return list(best.values())
