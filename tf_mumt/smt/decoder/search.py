"""Stack decoding (Koehn 2004) of many lines at once, with lexicalised reordering.

Stack t holds the best hypotheses that cover t source words. It is filled in three rounds of pruning: the best
spans to translate next, their best entries by estimate, and the best of those once the language models have
scored them. The line feed is each line's last word, so the end of a line needs no step of its own.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder import ngrams
from tf_mumt.smt.decoder.lattice import Lattice, best_paths, n_best_paths
from tf_mumt.smt.decoder.operations import INDEX_BITS, Array, Operations
from tf_mumt.smt.decoder.spans import Spans, future_costs
from tf_mumt.smt.decoder.tables import (
    DISCONTINUOUS,
    EDGE,
    IMPOSSIBLE,
    LOG_STEPS,
    LONGEST_PHRASE,
    MONOTONE,
    MULTIPLIER,
    ORDER,
    ORIENTATION_STEPS,
    SCORE_STEPS,
    SWAP,
    LanguageModels,
    PhraseTable,
)

DISTORTION_LIMIT = 5  # a phrase starts at most so many words after the first untranslated one
HISTORY = ORDER - 1
_REACH = LONGEST_PHRASE + DISTORTION_LIMIT  # from that word

# Candidates are ranked by keys: a negated score, then two numbers that tell which one it is and break ties.
_SCORE, _LOW_BITS = 2**INDEX_BITS, 16
_MAJOR = 2**_LOW_BITS
_NEVER = -IMPOSSIBLE * _SCORE

_TRAILING_ONES = np.array([(bits ^ (bits + 1)).bit_length() - 1 for bits in range(2**_REACH)])
_POWERS = np.cumprod(np.array([1] + [MULTIPLIER] * LONGEST_PHRASE))
# [place, size of the phrase]: what its word there is multiplied by, in a hash of the output
_FACTORS = np.triu(_POWERS[abs(np.arange(LONGEST_PHRASE + 1) - np.arange(LONGEST_PHRASE)[:, None])], 1)


class Beam(NamedTuple):
    size: Array  # hypotheses kept in a stack
    pop_limit: Array  # of cube pruning: hypotheses scored for a stack; at least `size`
    options: int = 12  # entries tried for a source phrase
    distortion_limit: int = DISTORTION_LIMIT


def beam_of_width(width: Array) -> Beam:
    """What a user's `--beam` buys. Hypotheses are far cheaper here than in the network."""
    return Beam(size=4 * width, pop_limit=16 * width)


class Derivations(NamedTuple):
    """Each line's n best. Their phrases are in order; spare places have entry -1."""

    entries: Array  # [lines, n, longest line]
    starts: Array  # the same; each phrase's place in the source
    ends: Array
    scores: Array  # [lines, n]


class _Hypotheses(NamedTuple):
    """Each is [lines, hypotheses]."""

    score: Array  # less the future cost of the covered words, so that different coverages compare
    backoff: Array  # falls due with the next target word
    entry: Array  # of the last phrase
    node: Array
    output: Array  # a hash of all its words
    start: Array
    third_last: Array  # target words
    # Hypotheses that agree in the rest are recombined.
    second_last: Array
    last: Array
    end: Array
    gap: Array  # the first untranslated word
    covered: Array  # a bit for each word from the gap on


_FIELDS = len(_Hypotheses._fields)
_WORDS, _STATE = (_Hypotheses._fields.index(name) for name in ("third_last", "second_last"))


def search(
    ops: Operations,
    table: PhraseTable,
    models: LanguageModels,
    text: Array,
    spans: Spans,
    beam: Beam,
    n: Array | None,
) -> Derivations:
    """`text` is word ids, with EDGE before each line and after the last. Without `n`, only the best."""
    return _Search(ops, table, models, text, spans, beam, n).run()


@cache
def _moves(limit: int) -> tuple[np.ndarray, ...]:
    """Rows over the words skipped after the gap, each for one case and one length of phrase. By what is covered:
    a key that rules out overlaps. By the last phrase's end: the words jumped over, and whether any are. And for
    the one case, the words that the phrase covers."""
    length, skip = np.arange(1, LONGEST_PHRASE + 1)[:, None], np.arange(limit + 1)
    covered, end = np.arange(2**_REACH)[:, None, None], np.arange(-_REACH, _REACH + 1)[:, None, None]
    bits = (2**length - 1) << skip
    # The jump back to a gap is paid for when the gap is left (Moore and Quirk 2007).
    jumped = abs(skip - end) - np.maximum(end, 0) + (skip > 0) * (skip + length)
    tables = (covered & bits > 0) * _NEVER + skip * _MAJOR, jumped, (skip != end) + 0 * length, bits
    return tuple(each.reshape(-1, limit + 1) for each in tables)


class _Search:
    """Lines are searched longest first, so those that are left at any step are the first few."""

    def __init__(
        self,
        ops: Operations,
        table: PhraseTable,
        models: LanguageModels,
        text: Array,
        spans: Spans,
        beam: Beam,
        n: Array | None,
    ) -> None:
        self.ops, self.table, self.models, self.beam, self.n = ops, table, models, beam, n
        self.weights = [ops.take(table.weights, index) for index in range(4)]
        self.orientations = ops.reshape(table.orientations, [-1])
        edges = ops.nonzero(text == EDGE)
        lines = ops.size(edges) - 1
        order = ops.top((edges[1:] - edges[:-1])[None, :], lines)
        self.unsorted = ops.top(-order, lines)[0]
        self.begins, self.ends = ops.take(edges, order[0]) + 1, ops.take(edges, order[0] + 1)
        self.lengths = self.ends + 1 - self.begins
        self.steps = self.lengths[0]
        self.active = ops.search(-self.lengths, -ops.range(self.steps))  # the lines left at each step
        self.first_rows = ops.totals(self.active) + 1  # in the lattice

        self.slots = LONGEST_PHRASE * beam.size
        self.tried = ops.minimum(beam.pop_limit // 2 + 1, (beam.distortion_limit + 1) * self.slots)
        self.rows, self.places = ops.range(lines)[:, None], ops.range(beam.pop_limit)[None, :]
        self.slot_numbers = ops.range(self.slots)[None, :]
        self.shorter = self.slot_numbers // beam.size  # by slot: its next phrase's length - 1
        self._tabulate_keys(edges, spans)

    def _tabulate_keys(self, edges: Array, spans: Spans) -> None:
        """A span is its start * LONGEST_PHRASE + its length - 1."""
        ops, table, beam = self.ops, self.table, self.beam
        future_cost, self.future = future_costs(ops, table, spans)
        firsts, counts, future_cost = (
            ops.reshape(ops.transpose(each), [-1]) for each in (*spans, future_cost)
        )
        self.firsts, self.last_span = firsts, ops.size(firsts) - 1

        self.by_covered, jumped, jumps, bits = map(ops.integers, _moves(beam.distortion_limit))
        self.by_end = (jumped * self.weights[2] + jumps * self.weights[3]) * (-LOG_STEPS * _SCORE)
        self.bits = ops.reshape(bits, [-1])
        skip, gap = ops.range(beam.distortion_limit + 1), ops.range(ops.size(self.future) - 1)
        left = ops.take(edges, ops.search(edges, gap)) - gap
        # The line feed comes last.
        start = ops.where((skip < left[:, None]) | (skip == 0), gap[:, None] + skip, ops.integers(-1))
        by_start = ops.concat([future_cost[:LONGEST_PHRASE] * 0 + _NEVER, future_cost * -_SCORE], 0)
        by_gap = ops.take(ops.reshape(by_start, [-1, LONGEST_PHRASE]), start + 1)
        self.by_gap = ops.reshape(ops.transpose(by_gap, [0, 2, 1]), [-1, beam.distortion_limit + 1])

        # How far each entry is behind its span's best. Row 0 is for all spans that have none.
        listed, rank = ops.nonzero(counts > 0), ops.range(beam.options)
        self.listed = ops.cumsum(ops.integers(counts > 0), 0) * ops.integers(counts > 0)
        exists = rank < ops.take(counts, listed)[:, None]
        estimates = ops.take(table.estimates, ops.take(firsts, listed)[:, None] + rank * ops.integers(exists))
        behind = (estimates[:, :1] - estimates) * (LOG_STEPS * _SCORE) + rank * _MAJOR
        behind = ops.where(exists, behind, ops.integers(_NEVER))
        self.by_rank = ops.concat([rank[None, :] * 0 + _NEVER, behind], 0)

    def run(self) -> Derivations:
        ops, count = self.ops, self.beam.pop_limit
        zeros, begins = self.rows * 0 + self.slot_numbers * 0, self.begins[:, None]
        root = _Hypotheses(*[zeros] * _FIELDS)._replace(
            score=ops.where(self.slot_numbers == 0, zeros, ops.integers(IMPOSSIBLE)),
            gap=zeros + begins,
            start=zeros + begins - 1,
            end=zeros + begins,
            entry=zeros + self.firsts[0],  # the line feed's
        )
        fields = Lattice._fields[: -len(Lattice._field_defaults) if self.n is None else None]
        rows = ops.scan(self._fill_stack, ops.stack(root), self.steps, joined=True)
        rows = ops.reshape(rows, [-1, len(fields), count])
        blank = Lattice(*[self.places * 0] * len(Lattice._fields))
        first = blank._replace(entry=blank.entry - 1, winner=-ops.minimum(self.places, 1))
        lattice = Lattice(*(ops.concat([first[index], rows[:, index]], 0) for index in range(len(fields))))

        last_rows = ops.take(self.first_rows, self.lengths - 1) + self.rows[:, 0]
        lasts = ops.take(lattice.ranked[:, 0], last_rows)
        covered = ops.take(self.future, self.ends + 1) - ops.take(self.future, self.begins)
        scores = ops.take(ops.reshape(lattice.score, [-1]), lasts) + covered
        lasts, scores = ops.take(lasts, self.unsorted), ops.take(scores, self.unsorted)[:, None]
        if self.n is None:
            nodes = best_paths(ops, lattice, lasts, self.steps)
        else:
            nodes, losses = n_best_paths(ops, lattice, lasts, self.steps, count, self.n)
            scores = scores - losses
        phrases = lattice.entry, lattice.start, lattice.end
        entries, starts, ends = (ops.take(ops.reshape(each, [-1]), nodes) for each in phrases)
        return Derivations(entries, starts, ends, scores)

    def _pick(self, values: Array, places: Array) -> Array:
        return self.ops.take(self.ops.reshape(values, [-1]), places)

    def _fill_stack(self, step: Array, stacks: Array) -> tuple[Array, Array]:
        """`stacks` is [field, line, slot]: the last few stacks, the latest first. Also gives the lattice's rows."""
        ops, beam, count = self.ops, self.beam, self.beam.pop_limit
        lines = self.active[step]
        stacks, rows = stacks[:, :lines], self.rows[:lines]
        slot, skip, entry, future_cost = self._candidates(ops.unstack(stacks, _FIELDS), rows)
        parents = ops.take(ops.reshape(stacks, [_FIELDS, -1]), rows * self.slots + slot, axis=1)
        firsts, first_node = rows * count, self.first_rows[step] * count
        own = firsts + self.places
        new, factor = self._extend(parents, slot // beam.size, skip, entry, future_cost, own)
        new = new._replace(node=own + first_node)
        fields = ops.stack(new)

        keys = ops.least(self.places - new.score * _SCORE, count)
        order = firsts + (keys & (_SCORE - 1))
        state = ops.sum(fields[_STATE:] * ops.integers(_POWERS[1 : 1 + _FIELDS - _STATE, None, None]), 0)
        if self.n is not None:  # at a line's end, all have the same future
            state = state * ops.integers(self.lengths[:lines, None] != step + 1)
        state = self._pick(state, order)
        winner = ops.first_equal(state)
        keys = ops.least(ops.where(winner == self.places, keys, ops.integers(_NEVER)), beam.size)
        stack = ops.take(ops.reshape(fields, [_FIELDS, -1])[1:], firsts + (keys & (_SCORE - 1)), axis=1)
        stack = ops.concat([-ops.shift_right(keys, INDEX_BITS)[None], stack], 0)

        parent = parents[_Hypotheses._fields.index("node")]
        nodes = [parent, new.entry, new.start, new.end, new.score, order + first_node]
        if self.n is not None:  # other phrases that spell the same are no alternative
            distinct = ops.first_equal(state + self._pick(new.output, order)) == self.places
            useful = distinct & (self._pick(new.score, order) > IMPOSSIBLE)
            nodes += [ops.where(useful, winner, ops.integers(-1)), new.output, factor]
        return ops.concat([stack, stacks[:, :, : self.slots - beam.size]], 2), ops.concat(nodes, 1)

    def _candidates(self, stacks: list[Array], rows: Array) -> tuple[Array, Array, Array, Array]:
        """[lines, candidates]: the parent's slot, the words skipped after its gap, the entry, the score to expect."""
        ops, beam, old = self.ops, self.beam, _Hypotheses(*stacks)
        at_gap = old.gap * LONGEST_PHRASE + self.shorter
        keys = ops.take(self.by_gap, at_gap)  # [lines, slot, skip]
        keys += ops.take(self.by_covered, old.covered * LONGEST_PHRASE + self.shorter)
        keys += ops.take(self.by_end, (old.end - old.gap + _REACH) * LONGEST_PHRASE + self.shorter)
        keys += (self.slot_numbers - old.score * _SCORE)[:, :, None]
        keys = ops.least(ops.reshape(keys, [-1, self.slots * (beam.distortion_limit + 1)]), self.tried)

        move = keys & (_SCORE - 1)
        slot, skip = move & (_MAJOR - 1), ops.shift_right(move, _LOW_BITS)
        span = ops.minimum(
            self._pick(at_gap, rows * self.slots + slot) + skip * LONGEST_PHRASE, self.last_span
        )
        ranks = ops.take(self.by_rank, ops.take(self.listed, span))  # [lines, span, rank]
        ranks += (keys - move + self.places[:, : self.tried])[:, :, None]
        keys = ops.least(ops.reshape(ranks, [-1, self.tried * beam.options]), beam.pop_limit)

        chosen = rows * self.tried + (keys & (_MAJOR - 1))
        entry = ops.take(self.firsts, self._pick(span, chosen)) + ops.shift_right(
            keys & (_SCORE - 1), _LOW_BITS
        )
        return self._pick(slot, chosen), self._pick(skip, chosen), entry, -ops.shift_right(keys, INDEX_BITS)

    def _extend(
        self, parents: Array, shorter: Array, skip: Array, entry: Array, future_cost: Array, own: Array
    ) -> tuple[_Hypotheses, Array]:
        """Also gives the factor of the output's hash. `own` numbers the candidates through."""
        ops, table, old = self.ops, self.table, _Hypotheses(*self.ops.unstack(parents, _FIELDS))
        start = old.gap + skip
        end, follows = start + shorter + 1, start == old.end
        swaps = ops.where(end == old.start, ops.integers(SWAP), ops.integers(DISCONTINUOUS))
        orientation = ops.where(follows, ops.integers(MONOTONE), swaps)
        reordering = ops.take(self.orientations, entry * 6 + orientation)
        reordering += ops.take(self.orientations, old.entry * 6 + 3 + orientation)
        score = ops.take(table.scores, entry) - ops.take(table.estimates, entry)
        score -= ops.where(follows, ops.integers(0), self.weights[3])
        score = future_cost + score * LOG_STEPS + reordering * (SCORE_STEPS // ORIENTATION_STEPS)

        first, stop = ops.take(table.offsets, entry), ops.take(table.offsets, entry + 1)
        size, places = stop - first, ops.range(LONGEST_PHRASE)[:, None, None]
        phrase = ops.take(table.words, first + (places[:HISTORY] if self.n is None else places))
        window = ops.concat([parents[_WORDS : _WORDS + HISTORY], phrase[:HISTORY]], 0)
        backoff = ops.take(table.backoffs, entry) * LOG_STEPS
        for model, weight in zip(self.models, self.weights, strict=False):
            now, later = ops.fastest(ngrams.across)(ops, model, window, size)
            score, backoff = score + weight * now, backoff + weight * later
        kept = ops.where(size == 0, old.backoff, ops.integers(0))
        possible = future_cost > IMPOSSIBLE // 2
        score = ops.where(possible, score + old.backoff - kept, ops.integers(IMPOSSIBLE))

        ending = ops.take(table.words, ops.maximum(stop - HISTORY + places[:HISTORY], 0))
        shifted = places[:HISTORY] + ops.minimum(size, HISTORY)
        latest = self._pick(window, shifted * (ops.size(own) * self.beam.pop_limit) + own)
        latest = ops.unstack(ops.where(size > HISTORY, ending, latest), HISTORY)
        output = factor = old.output
        if self.n is not None:
            hashed = ops.minimum(size, LONGEST_PHRASE)
            factor = ops.take(_POWERS, hashed)
            output = output * factor + ops.sum((phrase + 1) * ops.take(_FACTORS, hashed, axis=1), 0)
        covered = old.covered | ops.take(self.bits, shorter * (self.beam.distortion_limit + 1) + skip)
        done = ops.where(possible, ops.take(_TRAILING_ONES, covered), ops.integers(0))
        gap, covered = old.gap + done, ops.shift_right(covered, done)
        new = score, backoff + kept, entry, old.node, output, start, *latest, end, gap, covered
        return _Hypotheses(*new), factor
