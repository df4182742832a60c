"""Which pairs of languages get tables, how each is learnt, and the route of every other direction."""

from collections.abc import Collection, Mapping, Sequence, Sized
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from tf_mumt.languages import Direction
from tf_mumt.smt.decoder.tokenizer import LETTER
from tf_mumt.smt.induction.seeds import closeness
from tf_mumt.smt.induction.similarity import spelling_similarity
from tf_mumt.smt.progress import Progress
from tf_mumt.smt.settings import SETTINGS
from tf_mumt.smt.system import System, between
from tf_mumt.smt.threads import side_by_side

AMPLE_CHARACTERS = 350_000  # of pairs, both sides together
DECISIVE_PAIRS = 100  # so many outweigh any difference in the amount of text
FAR_MORE = 4  # times the pairs
WORSE_THAN_A_PIVOT = 2.05
MOST_COMPARISONS = 12
LEAST_WORDS = 300  # seen three times; fewer tell nothing of how close it is to another
MEASURED_WORDS = 400_000


class Relative(NamedTuple):
    language: str
    neighbour: str
    closeness: float


class Links(NamedTuple):
    parallel: list[Direction]  # with pairs enough to need nothing else
    relatives: list[Relative]
    converted: dict[Relative, list[str]]  # the languages whose pairs with the neighbour are converted
    induced: list[Direction]
    closest: list[Relative]  # for each language with few pairs or none, however distant
    routes: dict[Direction, list[str]]


def plan_links(system: System, rng: np.random.Generator, progress: Progress) -> Links:
    names = list(system.languages)
    rows = {direction: system.pairs(direction) for direction in combinations(names, 2)}
    sizes = {direction: sum(len(x) + len(y) for x, y in each) for direction, each in rows.items()}
    parallel = [
        direction
        for direction in rows
        if sizes[direction] >= AMPLE_CHARACTERS or _is_most_text(system, direction, len(rows[direction]))
    ]

    def most_pairs(tag: str) -> int:
        return max((sizes[direction] for direction in parallel if tag in direction), default=0)

    poor = [tag for tag in names if FAR_MORE * most_pairs(tag) < max(1, *map(most_pairs, names))]
    closest = _closest(system, poor, rng, progress)
    relatives: list[Relative] = []
    for found in closest:  # a language's words are extended by respelling, which can happen only once
        is_free = all(found.language not in each[:2] for each in relatives)
        gains = FAR_MORE * most_pairs(found.language) <= most_pairs(found.neighbour)
        if found.closeness >= SETTINGS.least_closeness and is_free and gains:
            relatives.append(found)
    converted = {}
    for each in relatives:
        own = FAR_MORE * most_pairs(each.language)
        others = [
            direction[direction[0] == each.neighbour]
            for direction in parallel
            if each.neighbour in direction and sizes[direction] >= own
        ]
        if others := [tag for tag in others if tag != each.language]:
            converted[each] = others

    # A link's cost says how it compares with a pivot, which costs 2 through two tables from pairs.
    costs = {frozenset(direction): 1.0 for direction in parallel}
    size_of = {frozenset(direction): sizes[direction] for direction in parallel}
    for link in costs:
        hops = ([size_of.get(frozenset((tag, pivot)), 0) for tag in link] for pivot in names)
        if any(min(each) >= FAR_MORE**2 * size_of[link] for each in hops):
            costs[link] = WORSE_THAN_A_PIVOT
    costs |= {frozenset(each[:2]): 1.1 for each in relatives}
    costs |= {
        frozenset((other, each.language)): 1.2 for each, others in converted.items() for other in others
    }
    derived = {link for link, cost in costs.items() if 1 < cost < 2}
    induced = [direction for direction in _joining(system, rows, costs) if frozenset(direction) not in costs]
    routes = _routes(names, costs | dict.fromkeys(map(frozenset, induced), WORSE_THAN_A_PIVOT))

    needed = {frozenset((other, each.neighbour)) for each, others in converted.items() for other in others}
    parallel = [
        direction
        for direction in parallel
        if frozenset(direction) in needed
        or (len(routes[direction]) == 2 and frozenset(direction) not in derived)
    ]
    return Links(
        parallel,
        relatives,
        converted,
        [direction for direction in induced if len(routes[direction]) == 2],
        closest,
        routes,
    )


def _is_most_text(system: System, direction: Direction, pairs: int) -> bool:
    """Then the rest of the text has little to add."""
    return pairs >= DECISIVE_PAIRS and 3 * pairs > 2 * min(len(system.texts[tag].lines) for tag in direction)


def _joining(
    system: System, rows: Mapping[Direction, Sized], linked: Collection[frozenset[str]]
) -> list[Direction]:
    """Links that join all languages: those with the most pairs, then those whose words were seen most often."""
    names = list(system.languages)
    sightings = np.array([_sightings_a_word(system, tag) for tag in names])
    costs = np.zeros((len(names), len(names)))
    for (i, a), (j, b) in combinations(enumerate(names), 2):
        merit = len(rows[a, b]) / DECISIVE_PAIRS + (sightings[i] + sightings[j]) / sightings.sum()
        costs[i, j] = 1e-6 if frozenset((a, b)) in linked else 1 / merit
    tree = csgraph.minimum_spanning_tree(costs).toarray() > 0
    # A word list is of use only to a direct link.
    return [
        (a, b)
        for a, b in rows
        if tree[names.index(a), names.index(b)] or between(system.corpora.dictionaries, a, b)
    ]


def _routes(names: Sequence[str], links: Mapping[frozenset[str], float]) -> dict[Direction, list[str]]:
    costs = np.array([[links.get(frozenset((a, b)), 0.0) for b in names] for a in names])
    _, previous = csgraph.shortest_path(costs, directed=False, return_predecessors=True)

    def route(i: int, j: int) -> list[str]:
        return [names[i]] if i == j else [*route(i, previous[i, j]), names[j]]

    return {(names[i], names[j]): route(i, j) for i, j in permutations(range(len(names)), 2)}


def _sightings_a_word(system: System, tag: str) -> float:
    """Much text and few word forms make this high; unspaced scripts, whose units are poor, keep it low."""
    return (sum(line.count(" ") + 1 for line in system.texts[tag].lines) + 1) / len(
        system.languages[tag].words
    )


def _closest(
    system: System, unpaired: Collection[str], rng: np.random.Generator, progress: Progress
) -> list[Relative]:
    """Closest first. Among many languages, only those that look most alike are measured.

    A script with no spaces has no words to respell.
    """
    words = {
        tag: language.words
        for tag, language in system.languages.items()
        if language.words.seen(3) >= LEAST_WORDS
        and (language.words.kinds[:LEAST_WORDS] == LETTER).mean() > 0.5
    }
    each = max(2, MOST_COMPARISONS // max(len(unpaired), 1))

    def likeness(direction: Direction) -> float:
        return float(
            spelling_similarity(*(words[tag].lower[:LEAST_WORDS] for tag in direction)).max(axis=1).mean()
        )

    directions = [
        direction
        for tag in unpaired
        if tag in words
        for direction in sorted(((tag, other) for other in words if other != tag), key=likeness)[-each:]
    ]
    # The same sample of each, or a larger text would seem closer.
    samples = {
        tag: system.texts[tag].sample(MEASURED_WORDS, rng).ids
        for tag in dict.fromkeys(tag for direction in directions for tag in direction)
    }

    def measure(job: tuple[Direction, np.random.Generator, Progress]) -> Relative:
        direction, rng, progress = job
        found = Relative(
            *direction, closeness(system.words(direction), [samples[tag] for tag in direction], rng)
        )
        progress(1)
        return found

    jobs = zip(directions, rng.spawn(len(directions)), progress.split(*[1] * len(directions)), strict=True)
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
