"""Stack decoding (Koehn 2004) of many lines at once, with lexicalised reordering.

Stack t holds the best hypotheses that cover t source words. It is filled in three rounds of pruning: the best
spans to translate next, their best entries by estimate, and the best of those once the language models have
scored them. The line feed is each line's last word, so the end of a line needs no step of its own.
"""

from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder import ngrams
from tf_mumt.smt.decoder.operations import Array, Operations
from tf_mumt.smt.decoder.tables import (
    DISCONTINUOUS,
    EDGE,
    LOG_STEPS,
    LONGEST_PHRASE,
    MONOTONE,
    ORDER,
    ORIENTATION_STEPS,
    SCORE_STEPS,
    SWAP,
    UNKNOWN,
    LanguageModels,
    PhraseTable,
)

IMPOSSIBLE = -(2**38)
DISTORTION_LIMIT = 5  # a phrase starts at most so many words after the first untranslated one
_POWERS = 2 ** np.arange(LONGEST_PHRASE + DISTORTION_LIMIT + 1)
_TRAILING_ONES = np.array([(bits ^ (bits + 1)).bit_length() - 1 for bits in range(2 * _POWERS[-1])])


class Effort(NamedTuple):
    stack: Array  # hypotheses kept
    candidates: Array  # hypotheses scored for a stack; at least as many
    options: int = 12  # entries tried for a source phrase
    distortion_limit: int = DISTORTION_LIMIT


def effort_for(beam: Array) -> Effort:
    """What a user's `--beam` buys. Hypotheses are far cheaper here than in the network."""
    return Effort(stack=4 * beam, candidates=16 * beam)


class Derivations(NamedTuple):
    """Each line's n best. Phrases stand at the number of words covered with them; other places have entry -1."""

    entries: Array  # [lines, n, longest line]
    starts: Array  # the same; each phrase's place in the source
    ends: Array
    scores: Array  # [lines, n]


class _Hypotheses(NamedTuple):
    """Each is [lines, hypotheses]."""

    score: Array  # less the future cost of the covered words, so that different coverages compare
    backoff: Array  # falls due with the next target word
    gap: Array  # the first untranslated word
    covered: Array  # a bit for each word from the gap on
    start: Array  # of the last phrase
    end: Array
    entry: Array
    node: Array  # step * candidates + its place among them
    output: Array  # a hash of all its words
    last: Array  # target words
    second_last: Array
    third_last: Array


class _Lattice(NamedTuple):
    """Each is [lines, steps, candidates]."""

    parent: Array
    entry: Array
    start: Array
    end: Array
    winner: Array  # the node that it was recombined with, or itself; -1 if it adds nothing
    score: Array


def phrase_keys(words: list[Array]) -> list[Array]:
    """Of the first word, the first two, and so on."""
    keys = [ngrams.extended(0, words[0])]
    for word in words[1:]:
        keys.append(ngrams.extended(keys[-1], word))
    return keys


def search(
    ops: Operations, table: PhraseTable, models: LanguageModels, text: Array, effort: Effort, n: Array | None
) -> Derivations:
    """`text` is word ids, with EDGE before each line and after the last. Without `n`, only the best."""
    return _Search(ops, table, models, text, effort, n).run()


class _Search:
    def __init__(
        self,
        ops: Operations,
        table: PhraseTable,
        models: LanguageModels,
        text: Array,
        effort: Effort,
        n: Array | None,
    ) -> None:
        self.ops, self.table, self.models, self.effort, self.n = ops, table, models, effort, n
        edges = ops.nonzero(text == EDGE)
        self.begins, self.ends = edges[:-1, None] + 1, edges[1:, None]
        self.lines, self.steps = ops.size(edges) - 1, ops.max(edges[1:] - edges[:-1], 0)
        self.rows = ops.range(self.lines)[:, None]
        self.weights = [ops.take(table.weights, index) for index in range(4)]
        # Lines that are finished run on into the next, and the last into padding.
        self._look_up_spans(ops.concat([text, ops.range(self.steps + len(_POWERS)) * 0 + EDGE], 0))

    def _look_up_spans(self, text: Array) -> None:
        """A span is its start * LONGEST_PHRASE + its length - 1."""
        ops, table = self.ops, self.table
        following = [text]
        for _ in range(1, LONGEST_PHRASE):
            following.append(ops.after(following[-1]))
        keys = ops.stack(phrase_keys(following))  # [length, start]
        rows = ops.search(table.keys, keys)
        found = ops.take(table.keys, rows) == keys
        single = (ops.range(LONGEST_PHRASE) == 0)[:, None]
        copying = ops.search(table.keys, phrase_keys([ops.integers([UNKNOWN])])[0])
        rows = ops.where(found, rows, copying)
        firsts = ops.take(table.firsts, rows)
        counts = (ops.take(table.firsts, rows + 1) - firsts) * ops.integers(found | single)
        best = ops.where(counts > 0, ops.take(table.estimates, firsts) * LOG_STEPS, ops.integers(IMPOSSIBLE))

        # A word's future cost is its share of the best phrase that covers it.
        future = best[0]
        for length in range(2, LONGEST_PHRASE + 1):
            share = best[length - 1] // length
            for _ in range(length):
                future, share = ops.maximum(future, share), ops.before(share)
        self.future = ops.totals(future)
        starts = ops.range(ops.size(text))[None, :]
        stops = ops.minimum(starts + ops.range(LONGEST_PHRASE)[:, None] + 1, ops.size(text))
        costs = ops.take(self.future, stops) - ops.take(self.future, starts)
        self.firsts, self.counts, self.costs, self.outlooks = (
            ops.reshape(ops.transpose(each), [-1]) for each in (firsts, counts, costs, best - costs)
        )

    def run(self) -> Derivations:
        ops, slots = self.ops, LONGEST_PHRASE * self.effort.stack
        zeros = self.rows * 0 + ops.range(slots)[None, :] * 0
        root = _Hypotheses(*[zeros] * len(_Hypotheses._fields))._replace(
            score=ops.where(ops.range(slots) == 0, zeros, ops.integers(IMPOSSIBLE)),
            gap=zeros + self.begins,
            start=zeros + self.begins - 1,
            end=zeros + self.begins,
            entry=zeros + ops.take(self.firsts, ops.integers(0)),  # the line feed's
            node=zeros - 1,
        )
        nodes = ops.transpose(ops.scan(self._fill_stack, ops.stack(root), self.steps), [1, 2, 0, 3])
        return self._trace_back(_Lattice(*(nodes[index] for index in range(len(_Lattice._fields)))))

    def _pick(self, values: Array, columns: Array, width: Array) -> Array:
        return self.ops.take(self.ops.reshape(values, [-1]), self.rows * width + columns)

    def _pick_hypotheses(self, stacked: Array, columns: Array, width: Array) -> Array:
        flat = self.ops.reshape(stacked, [len(_Hypotheses._fields), -1])
        return self.ops.take(flat, self.rows * width + columns, axis=1)

    def _fill_stack(self, step: Array, stacks: Array) -> tuple[Array, Array]:
        """`stacks` is [field, line, slot]: the last few stacks, the latest first."""
        ops, effort = self.ops, self.effort
        slots, count = LONGEST_PHRASE * effort.stack, effort.candidates
        slot, skip, entry, score = self._candidates(_unstacked(stacks))
        parents = _unstacked(self._pick_hypotheses(stacks, slot, slots))
        extended = ops.stack(self._extend(parents, slot // effort.stack + 1, skip, entry, score))
        order = ops.top(extended[0], count)
        new = _unstacked(self._pick_hypotheses(extended, order, count))

        # Hypotheses with the same future are recombined. At a line's end, all are.
        state = phrase_keys([new.gap, new.covered, new.end, new.last, new.second_last])[-1]
        state = state * ops.integers(self.begins + step != self.ends)
        places = ops.range(count)[None, :]
        winner = _first_equal(ops, state)
        new = new._replace(node=self.rows * 0 + step * count + places)
        survivors = new._replace(score=ops.where(winner == places, new.score, ops.integers(IMPOSSIBLE)))
        stack = self._pick_hypotheses(ops.stack(survivors), ops.top(survivors.score, effort.stack), count)

        useful = new.score > IMPOSSIBLE // 2
        if self.n is not None:  # other phrases that spell the same are no alternative
            useful = useful & (_first_equal(ops, state + new.output) == places)
        winner = ops.where(useful, step * count + winner, ops.integers(-1))
        nodes = _Lattice(
            self._pick(parents.node, order, count), new.entry, new.start, new.end, winner, new.score
        )
        return ops.concat([stack, stacks[:, :, : slots - effort.stack]], 2), ops.stack(nodes)

    def _candidates(self, old: _Hypotheses) -> tuple[Array, Array, Array, Array]:
        """[lines, candidates]: the parent's slot, the words skipped after its gap, the entry, the score so far."""
        ops, table, effort = self.ops, self.table, self.effort
        slots, count = LONGEST_PHRASE * effort.stack, effort.candidates
        length = (ops.range(slots) // effort.stack + 1)[None, None, :]
        skip = ops.range(effort.distortion_limit + 1)[None, :, None]
        gap, end = old.gap[:, None, :], old.end[:, None, :]  # these broadcast to [lines, skip, slot]
        start = gap + skip
        span = start * LONGEST_PHRASE + (length - 1)
        bits = (ops.take(_POWERS, length) - 1) * ops.take(_POWERS, skip)
        free = ((old.covered[:, None, :] & bits) == 0) & ((start < self.ends[:, None, :]) | (skip == 0))
        # The jump back to a gap is paid for when the gap is left (Moore and Quirk 2007).
        jumped = abs(start - end) - ops.maximum(end - gap, 0) + ops.integers(skip > 0) * (skip + length)
        score = old.score[:, None, :] + jumped * (self.weights[2] * LOG_STEPS)
        score = ops.where(free, score, ops.integers(IMPOSSIBLE))
        typical = ops.integers(start != end) * (self.weights[3] * LOG_STEPS)
        width = (effort.distortion_limit + 1) * slots
        outlook = ops.reshape(score + typical + ops.take(self.outlooks, span), [-1, width])
        spans = ops.minimum(count // 2 + 1, width)
        chosen = ops.top(outlook, spans)

        span, score, typical = (self._pick(each, chosen, width) for each in (span, score, typical))
        score = score - ops.take(self.costs, span)
        rank = ops.range(effort.options)[None, :, None]
        exists = rank < ops.take(self.counts, span)[:, None, :]
        entry = ops.take(self.firsts, span)[:, None, :] + rank * ops.integers(exists)  # [lines, rank, span]
        score = ops.where(exists, score[:, None, :], ops.integers(IMPOSSIBLE))
        outlook = score + typical[:, None, :] + ops.take(table.estimates, entry) * LOG_STEPS
        width = effort.options * spans
        best = ops.top(ops.reshape(outlook, [-1, width]), count)
        chosen = self._pick(chosen, best % spans, spans)
        return chosen % slots, chosen // slots, self._pick(entry, best, width), self._pick(score, best, width)

    def _extend(
        self, old: _Hypotheses, length: Array, skip: Array, entry: Array, score: Array
    ) -> _Hypotheses:
        ops, table = self.ops, self.table
        start = old.gap + skip
        swaps = ops.where(start + length == old.start, ops.integers(SWAP), ops.integers(DISCONTINUOUS))
        orientation = ops.where(start == old.end, ops.integers(MONOTONE), swaps)
        reordering = ops.take(table.orientations, entry * 6 + orientation)
        reordering = reordering + ops.take(table.orientations, old.entry * 6 + 3 + orientation)
        score = (
            score
            + ops.take(table.scores, entry) * LOG_STEPS
            + reordering * (SCORE_STEPS // ORIENTATION_STEPS)
        )

        first, stop = ops.take(table.offsets, entry), ops.take(table.offsets, entry + 1)
        size = stop - first
        history = [old.last, old.second_last, old.third_last]
        phrase = [
            ops.take(table.words, first + place)
            for place in range(LONGEST_PHRASE if self.n is not None else ORDER - 1)
        ]
        backoff = ops.take(table.backoffs, entry) * LOG_STEPS
        for model, weight in zip(self.models, self.weights, strict=False):
            now, later = ops.fastest(ngrams.across)(ops, model, history, phrase, size)
            score, backoff = score + weight * now, backoff + weight * later
        kept = old.backoff * ops.integers(size == 0)
        score = ops.where(score > IMPOSSIBLE // 2, score + old.backoff - kept, ops.integers(IMPOSSIBLE))

        latest = []
        for back in range(1, ORDER):
            word = ops.take(table.words, ops.maximum(stop - back, 0))
            for written in range(back):
                word = ops.where(size == written, history[back - written - 1], word)
            latest.append(word)
        output = old.output
        for place, word in enumerate(phrase if self.n is not None else []):
            output = ops.where(place < size, ngrams.extended(output, word), output)
        covered = old.covered | ((ops.take(_POWERS, length) - 1) * ops.take(_POWERS, skip))
        done = ops.take(_TRAILING_ONES, covered) * ops.integers(score > IMPOSSIBLE)
        return _Hypotheses(
            score,
            backoff + kept,
            old.gap + done,
            ops.shift_right(covered, done),
            start,
            start + length,
            entry,
            old.node,
            output,
            *latest,
        )

    def _trace_back(self, lattice: _Lattice) -> Derivations:
        """An alternative leaves the best path once: through a hypothesis that was recombined with one on it."""
        ops, count = self.ops, self.effort.candidates
        width = self.steps * count
        parent, entry, start, end, winner, score = (ops.reshape(each, [-1, width]) for each in lattice)
        best = (self.ends - self.begins) * count

        def paths(detours: Array, rejoins: Array) -> Array:
            def back(index: Array, nodes: Array) -> tuple[Array, Array]:
                nodes = ops.where(nodes == rejoins, detours, nodes)
                here = nodes // count == self.steps - 1 - index
                earlier = self._pick(parent, ops.maximum(nodes, 0), width)
                return ops.where(here, earlier, nodes), ops.where(here, nodes, ops.integers(-1))

            return ops.transpose(ops.scan(back, detours * 0 + best, self.steps)[::-1], [1, 2, 0])

        nodes = paths(best, best)  # [lines, n, steps]
        covered = ops.take(self.future, self.ends + 1) - ops.take(self.future, self.begins)
        scores = self._pick(score, best, width) + covered
        if self.n is not None:
            every = ops.range(width)[None, :]
            on_path = ops.reshape(lattice.winner == nodes[:, 0, :, None], [-1, width]) & (winner >= 0)
            loss = self._pick(score, ops.maximum(winner, 0), width) - score
            merit = ops.where(on_path & (winner != every), -loss, ops.integers(IMPOSSIBLE))
            merit = ops.where(every == best, ops.integers(1), merit)
            detours = ops.top(merit, self.n)
            detours = ops.where(self._pick(merit, detours, width) > IMPOSSIBLE, detours, best)
            nodes = paths(detours, self._pick(winner, detours, width))
            scores = scores - self._pick(loss, detours, width)
        places = self.rows[:, :, None] * width + ops.maximum(nodes, 0)
        entries, starts, ends = (ops.take(ops.reshape(each, [-1]), places) for each in (entry, start, end))
        return Derivations(ops.where(nodes >= 0, entries, ops.integers(-1)), starts, ends, scores)


def _unstacked(stacked: Array) -> _Hypotheses:
    return _Hypotheses(*(stacked[index] for index in range(len(_Hypotheses._fields))))


def _first_equal(ops: Operations, keys: Array) -> Array:
    return ops.argmax(keys[:, :, None] == keys[:, None, :], 2)
