"""Text as word ids: lines end to end, with EDGE before each and after the last."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import EDGE

EMPTY = np.array([EDGE], np.int32)


def edges_of(text: np.ndarray) -> np.ndarray:
    return np.flatnonzero(text == EDGE)


def line_numbers(text: np.ndarray) -> np.ndarray:
    """Of each place but the last. An EDGE counts with the line after it."""
    return np.cumsum(text[:-1] == EDGE, dtype=np.int32) - 1


def joined(texts: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate([EMPTY, *(text[1:] for text in texts)], dtype=np.int32)


def stretches(values: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    owner, place = NUMPY.spread(sizes)
    return values[starts[owner] + place]


def take_lines(text: np.ndarray, lines: np.ndarray) -> np.ndarray:
    edges = edges_of(text)
    return np.append(stretches(text, edges[lines], np.diff(edges)[lines]), EMPTY)


def blocks(sizes: Sequence[int] | np.ndarray, most: int) -> Iterator[slice]:
    """Runs of items whose sizes add up to about `most`."""
    totals = np.cumsum(sizes)
    cuts: Any = np.unique(np.searchsorted(totals, np.arange(0, totals[-1] + 1, most))) if len(totals) else []
    for start, stop in zip(cuts, [*cuts[1:], len(totals)], strict=False):
        yield slice(int(start), int(stop))


class Bitext(NamedTuple):
    """Two texts, line for line, with links between their words."""

    source: np.ndarray
    target: np.ndarray
    links: np.ndarray  # [2, links]: places in each text, in order of line
    weights: np.ndarray  # [lines]

    def reversed(self) -> "Bitext":
        return Bitext(self.target, self.source, self.links[::-1], self.weights)

    def weighted(self, factor: float) -> "Bitext":
        return self._replace(weights=self.weights * np.float32(factor))

    def lines(self, start: int, stop: int | None = None) -> "Bitext":
        stop = len(self.weights) if stop is None else stop
        (a, b), (c, d) = edges_of(self.source)[[start, stop]], edges_of(self.target)[[start, stop]]
        links = self.links[:, (self.links[0] > a) & (self.links[0] < b)] - np.array([[a], [c]], np.int32)
        return Bitext(self.source[a : b + 1], self.target[c : d + 1], links, self.weights[start:stop])

    @classmethod
    def of_phrases(cls, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> "Bitext":
        """Each line as one indivisible phrase pair."""
        (a, n), (b, m) = ((edges[:-1] + 1, np.diff(edges) - 1) for edges in map(edges_of, (sources, targets)))
        line, place = NUMPY.spread(n * m)
        links = np.stack([a[line] + place // m[line], b[line] + place % m[line]])
        return cls(sources, targets, links.astype(np.int32), weights.astype(np.float32))

    @classmethod
    def of_words(cls, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> "Bitext":
        """`targets` is [words] or [words, longest phrase], where EDGE stands for no word."""

        def as_lines(words: np.ndarray) -> np.ndarray:
            grid = np.column_stack([words, np.full(len(words), -1)])
            return np.append(EMPTY, np.maximum(grid[grid != EDGE], EDGE).astype(np.int32))

        return cls.of_phrases(as_lines(sources), as_lines(targets), weights)

    @classmethod
    def together(cls, parts: Sequence["Bitext"]) -> "Bitext":
        if len(parts) == 1:
            return parts[0]
        sizes = np.array([(len(part.source) - 1, len(part.target) - 1) for part in parts], np.int32)
        shifts = np.cumsum(sizes, axis=0, dtype=np.int32) - sizes
        return cls(
            joined(part.source for part in parts),
            joined(part.target for part in parts),
            np.hstack([part.links + shift[:, None] for part, shift in zip(parts, shifts, strict=True)]),
            np.concatenate([part.weights for part in parts]),
        )
