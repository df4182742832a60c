"""Which pairs of languages get tables, and how each is learnt."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from tf_mumt.languages import Direction
from tf_mumt.smt.neighbours import Neighbour, try_neighbours
from tf_mumt.smt.progress import Progress
from tf_mumt.smt.routes import FROM_NEIGHBOUR, FROM_PAIRS, WORSE_THAN_A_PIVOT, shortest_routes
from tf_mumt.smt.settings import SETTINGS
from tf_mumt.smt.system import System, between

DECISIVE_PAIRS = 100  # so many outweigh any difference in fit
FEW_WORDS = 1000  # of pairs, which teach next to nothing
UNTRIED = 0.001  # the fit of a neighbour that was not tried, or that the user has passed over

Link = frozenset[str]


class Conversion(NamedTuple):
    """The pairs of `other` and `neighbour`, with that side translated into `language`."""

    other: str
    neighbour: str
    language: str
    # Against the best way to link `other` and `language`:
    weight: float
    direct_weight: float  # of what the two learn from each other's text; 0 if that is not tried


class Links(NamedTuple):
    parallel: list[Direction]  # learnt from their pairs alone
    induced: dict[Direction, float]  # each with its closeness; the second language has the fewer pairs
    conversions: list[Conversion]
    neighbours: list[Neighbour]  # all that were tried, the best first
    costs: dict[Direction, float]  # of each table on a route


def plan_links(system: System, rng: np.random.Generator, progress: Progress) -> Links:
    """The pairs must have been aligned."""
    named = system.corpora.relatives
    sizes = {Link(each): system.paired_words(each) for each in combinations(system.texts, 2)}
    ample = {Link(each) for each in combinations(system.texts, 2) if _has_ample_pairs(system, each)}
    own = {tag: sum(size for link, size in sizes.items() if tag in link) for tag in system.texts}
    names = sorted(own, key=lambda tag: (tag in named, -own[tag], -len(system.texts[tag].ids)))
    candidates = [
        (language, neighbour)
        for neighbour, language in combinations(names, 2)
        if Link((language, neighbour)) not in ample
        or own[neighbour] > (1 + SETTINGS.least_gain) * own[language]
    ]
    neighbours = sorted(try_neighbours(system, candidates, rng, progress), key=lambda each: -each.fit)
    fits = {each[:2]: each.fit for each in neighbours if each.language not in named}
    fits |= dict.fromkeys(named.items(), 1.0)
    conversions = list(_conversions(names, sizes, own, fits))

    needed = {Link((each.neighbour, tag)) for each in conversions for tag in (each.other, each.language)}
    needed |= {Link((each.other, each.language)) for each in conversions if each.direct_weight}
    costs = _converted_costs(system, conversions)
    costs |= {(a, b): FROM_NEIGHBOUR for link in needed for a, b in permutations(link)}
    # Pairs that can tune a table can also try it against a pivot.
    tunable = {
        Link(each) for each in combinations(names, 2) if system.tuning_pairs(each) and sizes[Link(each)]
    }
    joining = _joining(system, names, fits, ample | set(map(Link, costs)))
    for each in permutations(names, 2):
        if Link(each) in ample | tunable:
            costs[each] = FROM_PAIRS
        elif Link(each) in joining or between(system.corpora.dictionaries, *each):
            costs.setdefault(each, WORSE_THAN_A_PIVOT)
    routes = shortest_routes(names, costs)
    costs = {each: cost for each, cost in costs.items() if len(routes[each]) == 2}

    converted = {Link((each.other, each.language)) for each in conversions} - needed
    unconverted = set(map(Link, costs)) - converted
    learnt = [each for each in combinations(names, 2) if Link(each) in unconverted]
    parallel = [each for each in learnt if Link(each) in ample | (tunable - needed - joining)]
    closeness = {(each.neighbour, each.language): each.closeness for each in neighbours}
    induced = {each: closeness.get(each, 0.0) for each in learnt if each not in parallel}
    return Links(parallel, induced, conversions, neighbours, costs)


def _conversions(
    names: Sequence[str], sizes: Mapping[Link, int], own: Mapping[str, int], fits: Mapping[Direction, float]
) -> Iterator[Conversion]:
    """Those whose pairs, at what the neighbour's fit makes them worth, outweigh all that the language has."""
    for language, other in permutations(names, 2):
        least = SETTINGS.least_gain * own[language] + FEW_WORDS
        offers = {
            neighbour: fit
            for (tag, neighbour), fit in fits.items()
            if tag == language and neighbour != other and fit**2 * sizes[Link((other, neighbour))] > least
        }
        offers[other] = fits.get((language, other), UNTRIED)
        weights = {tag: (fit / max(offers.values())) ** SETTINGS.fit_power for tag, fit in offers.items()}
        weights = {tag: weight for tag, weight in weights.items() if weight >= SETTINGS.least_weight}
        direct = weights.pop(other, 0.0)
        yield from (Conversion(other, tag, language, weight, direct) for tag, weight in weights.items())


def _converted_costs(system: System, conversions: Sequence[Conversion]) -> dict[Direction, float]:
    """Out of the language, a table made of one neighbour's pairs alone does no better than a pivot."""
    costs: dict[Direction, float] = {}
    for each in conversions:
        direction = each.other, each.language
        has_more = (
            direction in costs or system.given[direction] or between(system.corpora.dictionaries, *direction)
        )
        costs |= dict.fromkeys([direction, direction[::-1]] if has_more else [direction], FROM_NEIGHBOUR)
    return costs


def _has_ample_pairs(system: System, direction: Direction) -> bool:
    """Or they are most of one language's text. Either way, the rest of the text has little to add."""
    rows, lines = system.pairs(direction), min(len(system.texts[tag].lines) for tag in direction)
    is_most_text = len(rows) >= DECISIVE_PAIRS and len(rows) > SETTINGS.ample_share * lines
    return is_most_text or sum(len(x) + len(y) for x, y in rows) >= SETTINGS.ample_characters


def _joining(
    system: System, names: Sequence[str], fits: Mapping[Direction, float], linked: Collection[Link]
) -> set[Link]:
    """The further links that join all languages: those with the most pairs, then those that fit best."""
    costs = np.zeros((len(names), len(names)))
    for (i, a), (j, b) in combinations(enumerate(names), 2):
        merit = len(system.pairs((a, b))) / DECISIVE_PAIRS + fits.get((b, a), UNTRIED)
        costs[i, j] = 1e-6 if Link((a, b)) in linked else 1 / merit
    tree = csgraph.minimum_spanning_tree(costs).nonzero()
    return {Link((names[i], names[j])) for i, j in zip(*tree, strict=True)} - set(linked)
