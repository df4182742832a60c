"""The loop around a lite file's graphs, which hold the network and the searches.

Graphs take and give named arrays. SEARCH is `greedy`, `sample`, `beam` or `guided`, and L a target language's number.

    L/SEARCH/encode   source, and a guide -> pieces, and the decoder's state
    L/SEARCH/decode   tokens, position, its state -> logits, and those of its state that start with CACHE
    SEARCH/start      source, max_length, width -> tokens, done, ids, totals, and the search's state
    SEARCH/advance    logits, position, its state -> the same; with `parents` where hypotheses change places
    L/greedy/steps    in place of the two for each step: both states -> both, once some sentences are done
    L/lone            source, max_length -> pieces, ids, totals: one sentence's greedy search, with no Python in it
    L/score           source, target -> scores, attention

Rounding to int8 turns the least difference in a sum into another translation. So a sentence is padded to a
length that depends on it alone, and each sum is then the same in any batch.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tf_mumt.decoding.constants import BANNED, IDLE_SHARE
from tf_mumt.text.pieces import END, PAD
from tf_mumt.translation.backends.lite.runtime import Run, Values
from tf_mumt.translation.backends.protocol import Guide

CACHE = "cache"
PADDING_STEP = 8
BATCH_PIECES = 8_192  # of the sources, counted once for each hypothesis
SCORED_PIECES = 512  # each may have a logit for every output

Ids = tuple[int, ...]  # ending in END
# (the sentences' places among the sources, the number of outputs) -> further inputs of a search's step
Noise = Callable[[np.ndarray, int], Values]
# (the sentences' places among the sources, their padded ids) -> further inputs of its start
Guiding = Callable[[list[int], np.ndarray], Values]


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

        return self._translate(sources, language, "guided", width, batch_size, guiding=guiding)

    def sample(
        self, sources: Sequence[Ids], language: int, keys: Sequence[str], temperature: float, batch_size: int
    ) -> list[list[Finished]]:
        """A source's draws depend on its own key, and so not on its place in a batch."""
        streams = [
            np.random.default_rng(int.from_bytes(hashlib.sha256(key.encode()).digest())) for key in keys
        ]

        def noise(places: np.ndarray, outputs: int) -> Values:
            uniform = np.stack([streams[place].random((1, outputs), np.float32) for place in places])
            return {"uniform": uniform, "temperature": np.array(temperature, np.float32)}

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
        noise: Noise | None = None,
        guiding: Guiding = lambda *_: {},
    ) -> list[list[Finished]]:
        found: list[list[Finished]] = [[] for _ in sources]
        settings = {"max_length": np.array(self.max_length, np.int32), "width": np.array(width, np.int32)}
        step = PADDING_STEP * min(width, 2)  # a beam's steps cost more, so it gains from fewer batches
        for batch in _batches([(source,) for source in sources], batch_size, BATCH_PIECES // width, step):
            source = self._padded([sources[place] for place in batch], step)
            if search == "greedy" and len(batch) == 1:
                state = self._graph(f"{language}/lone")({"source": source} | settings)
                pieces, finishing = state["pieces"], iter([(batch[0], state["ids"][0], state["totals"][0])])
            else:
                state = self._graph(f"{language}/{search}/encode")(
                    {"source": source} | guiding(batch, source)
                )
                state |= self._graph(f"{search}/start")({"source": source} | settings) | {
                    "places": np.array(batch)
                }
                pieces, finishing = state.pop("pieces"), self._finishing(state, language, search, noise)
            own_pieces = dict(zip(batch, pieces if pieces.ndim > 1 else [pieces] * len(batch), strict=True))
            for place, ids, totals in finishing:
                rows = zip(own_pieces[place][ids].tolist(), totals.tolist(), strict=True)
                found[place] = [
                    Finished(row[: row.index(END) + 1], total) for row, total in rows if total > BANNED
                ]
        return found

    def _finishing(
        self, state: Values, language: int, search: str, noise: Noise | None
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Each sentence's place, outputs and totals, once it is done. Every array of the state is [batch, ...]."""
        while True:
            if search == "greedy":
                state |= self._graph(f"{language}/greedy/steps")(state)
            else:
                state = self._step(state, language, search, noise)
            done = state["done"][:, 0]
            if np.count_nonzero(done) > IDLE_SHARE * len(done):
                yield from zip(*(state[name][done] for name in ("places", "ids", "totals")), strict=True)
                if done.all():
                    return
                state = _without(state, done)

    def _step(self, state: Values, language: int, search: str, noise: Noise | None) -> Values:
        step = {"position": np.array(state["ids"].shape[2], np.int64)}
        state = state | self._graph(f"{language}/{search}/decode")(state | step)
        step["logits"] = state.pop("logits")
        sentences, hypotheses, outputs = step["logits"].shape
        state |= self._graph(f"{search}/advance")(
            state | step | (noise(state["places"], outputs) if noise else {})
        )
        if "parents" in state:
            chosen = state["parents"] + np.arange(0, sentences * hypotheses, hypotheses)[:, None]
            state |= {
                name: _take_hypotheses(each, chosen) for name, each in state.items() if name.startswith(CACHE)
            }
        return state

    def _padded(self, rows: Sequence[Sequence[int]], step: int = PADDING_STEP) -> np.ndarray:
        """Rows of one padded length."""
        return _filled(rows, min(_padded_length(rows[0], step), self.max_length))


def _filled(rows: Sequence[Sequence[int]], length: int) -> np.ndarray:
    return np.array([[*row, *[PAD] * (length - len(row))] for row in rows], np.int32)


def _take_hypotheses(held: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """By their numbers within the whole batch, which is quicker than by two indices."""
    return held.reshape(-1, *held.shape[2:]).take(chosen, axis=0)


def _without(state: Values, done: np.ndarray) -> Values:
    """The last sentences move into the places of those that are done, so that the others need not be copied."""
    left = len(done) - np.count_nonzero(done)
    vacant, moving = np.flatnonzero(done[:left]), left + np.flatnonzero(~done[left:])
    for each in state.values():
        each[vacant] = each[moving]
    return {name: each[:left] for name, each in state.items()}


def _padded_length(row: Sequence[int], step: int) -> int:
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
