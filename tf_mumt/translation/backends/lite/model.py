"""Batches for a lite file's graphs, each of which holds the network and a whole search.

Graphs take and give named arrays. L is a target language's number.

    L/greedy    source, max_length -> pieces, and each sentence's ids among them and totals
    L/lone      the same, for one sentence
    L/sample    the same, from uniform draws and a temperature too
    L/beam      the same, from a width too
    L/guided    as that, from a `decoding.guiding.Guide` too
    L/score     source, target -> scores, attention

Rounding to int8 turns the least difference in a sum into another translation. So a sentence is padded to a
length that depends on it alone, and each sum is then the same in any batch.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from tf_mumt.cores import in_threads
from tf_mumt.decoding.constants import BANNED
from tf_mumt.text.pieces import END, PAD
from tf_mumt.translation.backends.lite.runtime import Run, Values
from tf_mumt.translation.backends.protocol import Guide

PADDING_STEP = 8
BATCH_PIECES = 3_072  # of the sources, counted once for each hypothesis. Each takes about 8 kB
SCORED_PIECES = 512  # each may have a logit for every output

Ids = tuple[int, ...]  # ending in END
# (the sentences' places among the sources, their padded ids) -> further inputs of a search
Inputs = Callable[[list[int], np.ndarray], Values]


class Finished(NamedTuple):
    ids: list[int]  # ending in END
    log_probability: float


class LiteModel:
    def __init__(self, graph: Callable[[str], Run], max_length: int) -> None:
        self._graph, self.max_length = graph, max_length

    def search(
        self, sources: Sequence[Ids], language: int, width: int, batch_size: int
    ) -> list[list[Finished]]:
        """Each source's hypotheses, best first."""
        return self._translate(sources, language, "greedy" if width == 1 else "beam", width, batch_size)

    def guided(
        self,
        sources: Sequence[Ids],
        guides: Sequence[Guide],
        targets: Sequence[Sequence[Ids]],
        joins: np.ndarray,
        language: int,
        width: int,
        batch_size: int,
    ) -> list[list[Finished]]:
        """`targets` are the guides' texts, and `joins` the vocabulary's."""

        def guiding(places: list[int], source: np.ndarray) -> Values:
            _, posteriors, weights, terms = zip(*(guides[place] for place in places), strict=True)
            rows = [row for place in places for row in targets[place]]
            return {
                "targets": _filled(rows, max(map(len, rows))).reshape(len(places), len(posteriors[0]), -1),
                "posteriors": np.array(posteriors, np.float32),
                "guide_weights": np.array(weights, np.float32),
                "terms": _filled(terms, source.shape[1]),
                "joins": joins[source],
            }

        return self._translate(sources, language, "guided", width, batch_size, guiding)

    def sample(
        self, sources: Sequence[Ids], language: int, keys: Sequence[str], temperature: float, batch_size: int
    ) -> list[list[Finished]]:
        """A source's draws depend on its own key, and so not on its place in a batch."""

        def noise(places: list[int], source: np.ndarray) -> Values:
            seeds = [int.from_bytes(hashlib.sha256(keys[place].encode()).digest()) for place in places]
            return {
                "seeds": np.array(seeds, object),
                "uniform": np.stack(
                    [np.random.default_rng(seed).random(self.max_length, np.float32) for seed in seeds]
                ),
                "temperature": np.array(temperature, np.float32),
            }

        return self._translate(sources, language, "sample", 1, batch_size, noise)

    def log_probabilities(
        self, pairs: Iterable[tuple[Ids, Ids]], language: int
    ) -> dict[tuple[Ids, Ids], float]:
        """Of each pair's whole target, under the full softmax."""
        totals: dict[tuple[Ids, Ids], float] = {}
        for batch, feed in self.pair_batches(pairs):
            scores = self._graph(f"{language}/score")(feed)["scores"]
            totals.update(zip(batch, scores.sum(axis=1).tolist(), strict=True))
        return totals

    def cross_attention(self, pairs: Sequence[tuple[Ids, Ids]], language: int) -> list[np.ndarray]:
        """Of each pair: [target length, source length]"""
        found: dict[tuple[Ids, Ids], np.ndarray] = {}
        for batch, feed in self.pair_batches(pairs):
            found.update(zip(batch, self._graph(f"{language}/score")(feed)["attention"], strict=True))
        return [found[source, target][: len(target), : len(source)] for source, target in pairs]

    def pair_batches(
        self, pairs: Iterable[tuple[Ids, Ids]]
    ) -> Iterator[tuple[list[tuple[Ids, Ids]], Values]]:
        """Sorted, since a row shares its source's encoding, and its target's first pieces, with the row above."""
        ordered = sorted(set(pairs))
        for places in _batches(ordered, len(ordered), SCORED_PIECES, PADDING_STEP):
            batch = [ordered[place] for place in places]
            yield (
                batch,
                dict(zip(("source", "target"), map(self._padded, zip(*batch, strict=True)), strict=True)),
            )

    def _translate(
        self,
        sources: Sequence[Ids],
        language: int,
        search: str,
        width: int,
        batch_size: int,
        inputs: Inputs = lambda *_: {},
    ) -> list[list[Finished]]:
        settings = {"max_length": np.array(self.max_length, np.int32), "width": np.array(width, np.int32)}
        step = PADDING_STEP * min(width, 2)  # a beam's steps cost more, so it gains from fewer batches

        def searched(batch: list[int]) -> Iterator[tuple[int, list[Finished]]]:
            source = self._padded([sources[place] for place in batch], step)
            name = "lone" if search == "greedy" and len(batch) == 1 else search
            given = self._graph(f"{language}/{name}")({"source": source} | settings | inputs(batch, source))
            ids = given["ids"][:, :, : (given["ids"] == END).argmax(axis=2).max() + 1]
            ids = np.take_along_axis(np.atleast_2d(given["pieces"])[:, None], ids, 2)
            return zip(batch, list(map(_finished, ids.tolist(), given["totals"].tolist())), strict=True)

        batches = list(_batches([(source,) for source in sources], batch_size, BATCH_PIECES // width, step))
        found = dict(chain.from_iterable(in_threads(searched, batches[::-1])))  # the longest first
        return [found[place] for place in range(len(sources))]

    def _padded(self, rows: Sequence[Sequence[int]], step: int = PADDING_STEP) -> np.ndarray:
        """Rows of one padded length."""
        return _filled(rows, min(_padded_length(rows[0], step), self.max_length))


def _finished(rows: list[list[int]], totals: list[float]) -> list[Finished]:
    found = zip(rows, totals, strict=True)
    return [Finished(row[: row.index(END) + 1], total) for row, total in found if total > BANNED]


def _filled(rows: Sequence[Sequence[int]], length: int) -> np.ndarray:
    return np.array([[*row, *[PAD] * (length - len(row))] for row in rows], np.int32)


def _padded_length(row: Sequence[int], step: int) -> int:
    """Long rows are few, so their steps are wider."""
    step = max(step, 2 ** (len(row) - 1).bit_length() // 4)
    return -(-len(row) // step) * step


def _batches(
    rows: Sequence[tuple[Ids, ...]], most_rows: int, most_pieces: int, step: int
) -> Iterator[list[int]]:
    """Row numbers, in groups in which each side has one padded length. Rows keep their order within a group."""
    shapes = [tuple(_padded_length(side, step) for side in sides) for sides in rows]
    for lengths, equal in groupby(sorted(range(len(rows)), key=shapes.__getitem__), shapes.__getitem__):
        group = list(equal)
        size = max(1, min(most_rows, most_pieces // max(lengths)))
        size = -(-len(group) // -(-len(group) // size))  # as even as can be
        yield from (group[start : start + size] for start in range(0, len(group), size))
