"""All the hypotheses that a search scored, and the best paths through them.

A row holds one stack's candidates, and a node is its row * candidates + its place there. Node 0 opens every line.
"""

from typing import NamedTuple

from tf_mumt.smt.decoder.operations import INDEX_BITS, Array, Operations
from tf_mumt.smt.decoder.tables import IMPOSSIBLE, SCORE_STEPS

# In choosing the n best, each change costs this much more, so that they are not all made of the same few.
DETOUR_COST = SCORE_STEPS
_STEP = 2**INDEX_BITS


class Lattice(NamedTuple):
    """Each is [rows, candidates]."""

    parent: Array
    entry: Array
    start: Array
    end: Array
    score: Array
    ranked: Array  # the row's nodes, best first
    # For alternatives alone:
    winner: Array = (
        None  # in the order of `ranked`: the rank that it was recombined with; -1 if it adds nothing
    )
    output: Array = None  # a hash of all its words
    factor: Array = None  # by which its last phrase multiplied that hash


def best_paths(ops: Operations, lattice: Lattice, lasts: Array, steps: Array) -> Array:
    """[lines, 1, steps]: the nodes that lead to each of `lasts`, after as many zeros as are left over."""
    parents = ops.reshape(lattice.parent, [-1])
    nodes = ops.scan(lambda _, nodes: (ops.take(parents, nodes), nodes), lasts, steps)
    return ops.transpose(nodes[::-1], [1, 0])[:, None, :]


def n_best_paths(
    ops: Operations, lattice: Lattice, lasts: Array, steps: Array, count: Array, n: Array
) -> tuple[Array, Array]:
    """[lines, n, steps] nodes, and [lines, n] what each path loses against the best, which fills spare places.

    Paths grow backwards by a phrase at a time. At each node, one may make a detour through any hypothesis that
    was recombined with it. What comes before adds no loss, so a beam of n finds the n best.
    """
    ranked = ops.reshape(lattice.ranked, [-1])
    parent, score, output, factor = (
        ops.take(ops.reshape(each, [-1]), ranked)
        for each in (lattice.parent, lattice.score, lattice.output, lattice.factor)
    )
    places = ops.range(count)[None, :]
    leader = ops.range(ops.size(lattice.winner))[:, None] * count + ops.maximum(lattice.winner, 0)
    winners = ops.where(lattice.winner >= 0, ops.take(ranked, leader), ops.integers(-1))
    loss, change = (ops.take(each, ops.reshape(leader, [-1])) - each for each in (score, output))
    costs = ops.reshape(loss, [-1, count]) + ops.integers(lattice.winner != places) * DETOUR_COST
    costs = costs * _STEP + places
    by_rank = ops.stack([ranked, parent, loss, change, factor])

    lines, paths = ops.range(ops.size(lasts))[:, None], ops.range(n)[None, :]
    firsts, dead = lines * n, ops.integers(-IMPOSSIBLE * _STEP)

    def grow(_: Array, state: Array) -> tuple[Array, Array]:
        node, cost = state[0], state[1]
        row = node // count
        keys = ops.take(costs, row) + (cost + paths * count)[:, :, None]
        keys = ops.where(ops.take(winners, row) == node[:, :, None], keys, dead)
        keys = ops.least(ops.reshape(keys, [-1, n * count]), 2 * n)

        def extended(keys: Array) -> tuple[Array, Array, Array]:
            column = keys & (_STEP - 1)
            path = firsts + column // count
            old = ops.take(ops.reshape(state, [5, -1]), path, axis=1)
            return path, old, ops.take(by_rank, old[0] // count * count + column % count, axis=1)

        # Of paths that spell the same, the best stays.
        _, old, new = extended(keys)
        distinct = ops.first_equal(old[3] + new[3] * old[4]) == ops.range(2 * n)[None, :]
        keys = ops.least(ops.where(distinct, keys, dead), n)
        path, old, new = extended(keys)
        lost = ops.where(keys < dead, old[2] + new[2], ops.integers(-IMPOSSIBLE))
        state = ops.stack([new[1], keys & -_STEP, lost, old[3] + new[3] * old[4], old[4] * new[4]])
        return state, ops.stack([path, new[0], lost])

    # Each path's node, cost and loss; its words' hash less the best path's, and the factor of a change to that.
    zeros = firsts * 0 + paths * 0
    state = ops.stack(
        [zeros + lasts[:, None], zeros + ops.integers(paths > 0) * dead, zeros, zeros, zeros + 1]
    )
    grown = ops.scan(grow, state, steps)[::-1]

    chosen = firsts + ops.top(-grown[0, 2], n)
    losses = ops.take(ops.reshape(grown[0, 2], [-1]), chosen)
    found = losses < -IMPOSSIBLE

    def follow(step: Array, path: Array) -> tuple[Array, Array]:
        both = ops.take(ops.reshape(grown[step], [3, -1]), path, axis=1)
        return both[0], both[1]

    nodes = ops.scan(follow, ops.where(found, chosen, firsts), steps)
    return ops.transpose(nodes, [1, 2, 0]), losses * ops.integers(found)
