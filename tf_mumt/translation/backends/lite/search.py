"""`decoding`'s greedy search, sampling and beam search, in NumPy."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from tf_mumt.decoding.constants import BANNED, LONGEST_STREAKS
from tf_mumt.text.pieces import END
from tf_mumt.translation.backends.lite.logit_processors import LogitProcessors, allowances, output_limits
from tf_mumt.translation.backends.lite.model import Stepper

# Dropping finished sentences copies all that the others hold, so it waits until this share is finished.
IDLE_SHARE = 0.15

# (log-probabilities [rows, outputs], each row's place in the batch) -> one output a row
Chooser = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Finished(NamedTuple):
    ids: list[int]  # ending in END
    log_probability: float

    @property
    def mean(self) -> float:
        return self.log_probability / len(self.ids)


def likeliest(scores: np.ndarray, places: np.ndarray) -> np.ndarray:
    return scores.argmax(axis=1)


def sampler(keys: Sequence[str], temperature: float) -> Chooser:
    """A row's draws depend on its own key, and so not on its place in a batch."""
    streams = [np.random.default_rng(int.from_bytes(hashlib.sha256(key.encode()).digest())) for key in keys]

    def choose(scores: np.ndarray, places: np.ndarray) -> np.ndarray:
        uniform = np.stack([streams[place].random(scores.shape[1], np.float32) for place in places])
        return (scores / temperature - np.log(-np.log(np.maximum(uniform, 1e-20)))).argmax(axis=1)  # Gumbel

    return choose


def greedy(
    stepper: Stepper, source: np.ndarray, max_length: int, choose: Chooser = likeliest
) -> list[Finished]:
    last_positions = output_limits(source, max_length) - 1
    first_limit = last_positions.min()
    processors = LogitProcessors(source, may_end=True)
    rows = places = np.arange(len(source))
    ids = np.empty((last_positions.max() + 1, len(source)), np.int64)
    log_probabilities: np.ndarray = np.empty(ids.shape, np.float32)
    tokens, done = np.full(len(source), END), np.zeros(len(source), bool)
    for position in count():
        scores = stepper.step(tokens[:, None], position)[:, 0]
        processors.ban(scores)
        choice = choose(scores, places)
        if position >= first_limit:
            choice[position >= last_positions[places]] = END
        ids[position][places] = tokens = stepper.pieces[rows, choice]
        log_probabilities[position][places] = scores[rows, choice]
        done |= choice == END
        if (idle := np.count_nonzero(done)) == len(rows):
            break
        processors.advance(choice[:, None])
        if idle > IDLE_SHARE * len(rows):
            going = np.flatnonzero(~done)
            stepper.keep(going)
            processors.keep(going)
            rows, places, tokens, done = rows[: len(going)], places[going], tokens[going], done[going]
    lengths = [row.index(END) + 1 for row in ids.T.tolist()]
    return [
        Finished(row[:length], sum(terms[:length]))
        for row, terms, length in zip(ids.T.tolist(), log_probabilities.T.tolist(), lengths, strict=True)
    ]


def lone_greedy(stepper: Stepper, source: np.ndarray, max_length: int) -> Finished:
    """`greedy` for one sentence, within a graph: Python's share of a step would be half of its time."""
    allowed = np.concatenate([LONGEST_STREAKS, allowances(source)[0]])
    scores = stepper.greedy_steps(allowed, output_limits(source, max_length)[0])
    choice = scores.argmax(axis=1)
    choice[-1] = END
    return Finished(stepper.pieces[0, choice].tolist(), sum(scores[np.arange(len(choice)), choice].tolist()))


def beam_search(stepper: Stepper, source: np.ndarray, max_length: int, width: int) -> list[list[Finished]]:
    """Best first. A sentence is done when `width` finished hypotheses have better means than any still growing."""
    last_positions = output_limits(source, max_length) - 1
    processors = LogitProcessors(source, may_end=False)
    finished: list[list[Finished]] = [[] for _ in source]
    worst = np.full(len(source), BANNED)  # of the means of `width` finished ones
    places, done = np.arange(len(source)), np.zeros(len(source), bool)
    tokens, totals = np.full((len(source), 1), END), np.zeros((len(source), 1), np.float32)
    ids = np.zeros((len(source), 1, 0), np.int64)
    for position in count():
        scores = stepper.step(tokens, position)
        sentences, hypotheses, outputs = scores.shape
        scores += totals[:, :, None]
        ended = scores[:, :, END].copy()
        processors.ban(scores.reshape(-1, outputs))
        totals, best = _highest(scores.reshape(sentences, -1), width)

        # Ending competes with going on for the beam's places, but takes none of them.
        at_limit = position >= last_positions[places]
        cutoff = np.sort(np.concatenate([totals, ended], axis=1), axis=1)[:, -width, None]
        ends = ((ended >= cutoff) | at_limit[:, None]) & (ended > BANNED) & ~done[:, None]
        for place, row, total in zip(
            places[ends.nonzero()[0]], ids[ends].tolist(), ended[ends].tolist(), strict=True
        ):
            pool = finished[place]
            pool.append(Finished([*row, END], total))
            if len(pool) >= width:
                pool[:] = _best_first(pool)[:width]
                worst[place] = pool[-1].mean
        done |= at_limit | (totals[:, 0] / (position + 1) <= worst[places])
        if (idle := np.count_nonzero(done)) == sentences:
            break

        going = np.flatnonzero(~done) if idle > IDLE_SHARE * sentences else np.arange(sentences)
        parents, choice = np.divmod(best[going], outputs)
        tokens = stepper.pieces[going[:, None], choice]
        ids = np.concatenate([ids[going[:, None], parents], tokens[:, :, None]], axis=2)
        stepper.keep(going, parents)
        processors.keep((going[:, None] * hypotheses + parents).ravel())
        processors.advance(choice.reshape(-1, 1))
        places, totals, done = places[going], totals[going], done[going]
    return list(map(_best_first, finished))


def _best_first(pool: list[Finished]) -> list[Finished]:
    return sorted(pool, key=lambda each: -each.mean)


def _highest(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's highest scores and their columns, by repeated maxima, which beat sorting. It spoils `scores`."""
    rows = np.arange(len(scores))
    values, columns = np.empty((len(scores), count), np.float32), np.empty((len(scores), count), np.int64)
    for rank in range(count):
        columns[:, rank] = best = scores.argmax(axis=1)
        values[:, rank] = scores[rows, best]
        scores[rows, best] = -np.inf
    return values, columns
