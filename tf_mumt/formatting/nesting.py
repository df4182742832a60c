"""Which pieces of markup are pairs, and what lies within each."""

from typing import NamedTuple

from tf_mumt.formatting.extraction import Markup
from tf_mumt.formatting.operations import TextOperations
from tf_mumt.smt.decoder.operations import Array

DEEPEST = 15
ROOT = -1


class Tree(NamedTuple):
    """A pair is known by the index of its opener. Each field is by piece."""

    steps: Array  # as the markup's, but 0 for a piece with no partner in its line
    depths: Array  # the pairs that are open after it
    openers: Array  # ascending: each one's depth times (pieces + 1), plus its index

    def enclosing(self, ops: TextOperations, pieces: Array, depths: Array) -> Array:
        """The pair of each depth that opened last, at or before each piece; ROOT for a depth of 0."""
        size = ops.size(self.steps) + 1
        found = ops.take_or(self.openers, ops.last_up_to(self.openers, depths * size + pieces), 0)
        return ops.where(depths > 0, found % size, ROOT)


def nest(ops: TextOperations, markup: Markup) -> Tree:
    """In a line whose pairs overlap or lie too deep, none counts as a pair: its pieces then keep their order.

    >>> nest(ops, take_out(ops, ops.strings(["<a>x <b>y</b> <c>z</a>", "<a>x <b>y</a></b>"]))[1]).depths
    array([1, 2, 1, 1, 0, 0, 0, 0, 0])
    """
    count = ops.size(markup.lines)
    name, line = ops.unique_ids(markup.lines * count + markup.names), ops.unique_ids(markup.lines)
    is_balanced = ops.take(ops.sum_by(markup.steps, name, count), name) == 0
    steps = ops.where(is_balanced, markup.steps, 0)
    depths = ops.cumsum(steps, 0)

    # Sorted by the depth inside them, openers and their closers stand side by side.
    paired = ops.nonzero(steps != 0)
    paired = ops.take(paired, ops.argsort(ops.take(depths + ops.integers(steps < 0), paired)))
    names = ops.take(name, paired)
    closes_another = (ops.take(steps, paired) < 0) & (names != ops.before(names))
    overlaps = ops.sum_by(closes_another, ops.take(line, paired), count)
    faults = overlaps + ops.sum_by((depths < 0) | (depths > DEEPEST), line, count)
    steps = ops.where(ops.take(faults, line) > 0, 0, steps)

    depths, openers = ops.cumsum(steps, 0), ops.nonzero(steps > 0)
    keys = ops.take(depths, openers) * (count + 1) + openers
    return Tree(steps, depths, ops.take(keys, ops.argsort(keys)))
