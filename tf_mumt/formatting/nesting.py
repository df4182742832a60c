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
    keys: Array  # the openers', ascending, for `enclosing`

    def enclosing(self, ops: TextOperations, pieces: Array, depths: Array) -> Array:
        """The pair of each depth that opened last, at or before each piece; ROOT for a depth of 0."""
        size = ops.size(self.steps) + 1
        found = ops.take_or(self.keys, ops.search(self.keys, depths * size + pieces + 1) - 1, 0)
        return ops.where(depths > 0, found % size, pieces * 0 + ROOT)


def nest(ops: TextOperations, markup: Markup) -> Tree:
    """In a line whose pairs overlap or lie too deep, none counts as a pair: its pieces then keep their order."""
    lines, count = markup.lines, ops.size(markup.lines)
    kind, line = ops.numbered(lines * count + markup.names), ops.numbered(lines)
    steps = markup.steps * ops.integers(ops.take(ops.sums(markup.steps, kind, count), kind) == 0)
    depths = ops.cumsum(steps, 0)

    # At each depth, openers and closers take turns.
    paired = ops.nonzero(steps != 0)
    paired = ops.take(paired, ops.order(ops.take(depths + ops.integers(steps < 0), paired)))
    names = ops.take(kind, paired)
    mismatched = ops.integers((ops.take(steps, paired) < 0) & (names != ops.before(names)))
    faults = ops.scatter(steps * 0, paired, mismatched) + ops.integers((depths < 0) | (depths > DEEPEST))
    steps = steps * ops.integers(ops.take(ops.sums(faults, line, count), line) == 0)

    depths, openers = ops.cumsum(steps, 0), ops.nonzero(steps > 0)
    keys = ops.take(depths, openers) * (count + 1) + openers
    return Tree(steps, depths, ops.take(keys, ops.order(keys)))
