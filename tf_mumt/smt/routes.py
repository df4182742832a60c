"""Each direction's route: its own table, or two or more by way of pivot languages."""

from collections.abc import Mapping, Sequence
from itertools import pairwise, permutations

import numpy as np
from scipy.sparse import csgraph

from tf_mumt.languages import Direction
from tf_mumt.smt.system import System

# A table's cost says how it compares with a pivot through two tables from pairs.
FROM_PAIRS, FROM_NEIGHBOUR, WORSE_THAN_A_PIVOT, BEATEN_BY_A_PIVOT = 1.0, 1.01, 2.05, 1000.0


def shortest_routes(names: Sequence[str], costs: Mapping[Direction, float]) -> dict[Direction, list[str]]:
    grid = np.array([[costs.get((a, b), 0.0) for b in names] for a in names])
    _, previous = csgraph.shortest_path(grid, return_predecessors=True)

    def route(i: int, j: int) -> list[str]:
        return [names[i]] if i == j else [*route(i, previous[i, j]), names[j]]

    return {(names[i], names[j]): route(i, j) for i, j in permutations(range(len(names)), 2)}


def tried_routes(system: System, costs: Mapping[Direction, float]) -> dict[Direction, list[str]]:
    """A table with held-out pairs is tried on them against a pivot that has more pairs on both sides."""
    names, costs = list(system.texts), dict(costs)

    for direction in sorted(costs, key=system.paired_words):
        without = costs | {direction: BEATEN_BY_A_PIVOT}
        pivot = shortest_routes(names, without)[direction]
        is_richer = min(map(system.paired_words, pairwise(pivot))) > system.paired_words(direction)
        if is_richer and system.trial_pairs(direction) and system.chrf(pivot) > system.chrf(direction):
            costs = without
    return shortest_routes(names, costs)
