"""Word alignment: IBM model 2 with a diagonal prior, then an HMM, both ways and trained to agree.

(Dyer et al. 2013; Vogel et al. 1996; Liang et al. 2006.) Words are compared by their starts, their ends and
whole, so that rare forms share their stem's counts.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.ngrams import MIXER
from tf_mumt.smt.monolingual.key_index import KeyCounts, KeyIndex, compiled, slot_of
from tf_mumt.smt.monolingual.texts import Bitext, blocks, edges_of, joined
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.settings import SETTINGS
from tf_mumt.smt.threads import in_turn

REACH = 8  # longer jumps are all equally likely
BLOCK_CELLS = 2_000_000
FIRST_BLOCKS = 50
FEW_WORDS = 700_000
FAINTEST_LINK = 0.03
LEAST_RATIO = 0.05  # so that any two words can still come to be linked
UNLINKED = 0.2  # the odds of having no link
DIAGONAL_REACH, MOST_PULL = 6, 200  # words; a stronger prior would hide another word order in short lines
FIRST, DIAGONAL, HMM = range(3)


class _Model(NamedTuple):
    """A pair of units has p(x, y) / p(x) p(y), which serves both directions."""

    present: np.ndarray  # a Bloom filter of the keys
    slots: np.ndarray
    keys: np.ndarray
    ratios: np.ndarray
    jumps: np.ndarray  # [direction, 2 * REACH + 2]; the last is for all longer ones


def align(
    source: np.ndarray,
    target: np.ndarray,
    words: tuple[Words, Words],
    quickly: bool = False,
    progress: Callable[[float], None] = lambda done: None,
) -> Bitext:
    found = likely_links(source, target, words, quickly, progress)
    links = [places[:, posteriors.mean(axis=0) > SETTINGS.link_threshold] for places, posteriors in found]
    weights = np.ones(len(edges_of(source)) - 1, np.float32)
    return Bitext(source, target, np.hstack([np.zeros((2, 0), np.int32), *links]), weights)


def likely_links(
    source: np.ndarray,
    target: np.ndarray,
    words: tuple[Words, Words],
    quickly: bool = False,
    progress: Callable[[float], None] = lambda done: None,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """By blocks, both [2, links]: places in each text, and the posterior that the word there comes from the other."""
    x_edges, y_edges = edges_of(source), edges_of(target)
    # Much text needs fewer rounds, and only the words' starts.
    small = not quickly and len(source) < FEW_WORDS
    views = SETTINGS.views if small else ((5, 0),)
    # Both languages' units are numbered together, so that equal spellings have equal numbers.
    hashes = [
        np.concatenate([side.affix_hashes(*view) for side in words]) + number
        for number, view in enumerate(views)
    ]
    units = np.unique(hashes, return_inverse=True)[1].reshape(len(views), -1)
    x_units, y_units = (np.ascontiguousarray(part.T) for part in np.split(units, [len(words[0])], axis=1))
    x_counts, y_counts = (
        np.bincount(
            own.ravel(), np.repeat(np.bincount(text, minlength=len(own)), len(views)), units.max() + 1
        ).astype(np.float32)
        for own, text in ((x_units, source), (y_units, target))
    )
    parts = list(blocks(np.diff(x_edges) * np.diff(y_edges), BLOCK_CELLS))
    counts, jumps = KeyCounts(), np.exp(-0.5 * np.abs(np.arange(-REACH - 1, REACH + 1))) * np.ones((2, 1))
    rounds = [FIRST, *[DIAGONAL] * (1 + small), *[HMM] * (SETTINGS.hmm_rounds - (not small) - quickly)]
    for number, stage in enumerate(rounds):
        sums, (x, y) = counts.sums, np.divmod(counts.keys, 2**32)
        # Discounted much as in variational Bayes.
        ratios = (
            sums**2 / (sums + np.float32(SETTINGS.link_discount)) * len(source) / (x_counts[x] * y_counts[y])
        )
        kept = ratios > LEAST_RATIO
        index = KeyIndex.of(counts.keys[kept])
        present = np.zeros(16 << len(index).bit_length(), bool)
        present[index.keys * MIXER >> 20 & len(present) - 1] = True
        model = _Model(
            np.packbits(present, bitorder="little"),
            index.slots,
            index.keys,
            ratios[kept],
            (jumps / jumps.sum(axis=1, keepdims=True)).astype(np.float32),
        )
        counts, jumps = KeyCounts(), np.ones_like(jumps)
        del sums, x, y, ratios, kept, present

        def expect(part: slice, model: _Model = model, stage: int = stage) -> tuple[np.ndarray, ...]:
            edges = (each[part.start : part.stop + 1] for each in (x_edges, y_edges))
            return _expect(
                source,
                target,
                *edges,
                x_units,
                y_units,
                x_counts,
                y_counts,
                *model,
                stage,
                SETTINGS.same_spelling,
            )

        # The first round counts nearly every two words that meet, so it reads only so much.
        read = parts[:FIRST_BLOCKS] if stage == FIRST else parts
        for done, (places, posteriors, seen_jumps) in enumerate(in_turn(expect, read)):
            if number == len(rounds) - 1:
                yield places, posteriors
            else:
                agreed = np.sqrt(posteriors[0] * posteriors[1])
                i, j = places[:, agreed > FAINTEST_LINK]
                keys = x_units[source[i]] << 32 | y_units[target[j]]
                counts.count(keys.ravel(), np.repeat(agreed[agreed > FAINTEST_LINK], len(views)))
                jumps += seen_jumps
            progress((number + (done + 1) / len(read)) / len(rounds))


def align_among(source: np.ndarray, target: np.ndarray, others: Bitext, words: tuple[Words, Words]) -> Bitext:
    """A few pairs, aligned together with twice as many `others`, from which the common words are learnt."""
    count = len(edges_of(source)) - 1
    others = others.lines(0, min(len(others.weights), 2 * count))
    return align(joined([source, others.source]), joined([target, others.target]), words).lines(0, count)


@compiled
def _expect(
    source: np.ndarray,
    target: np.ndarray,
    x_edges: np.ndarray,
    y_edges: np.ndarray,
    x_units: np.ndarray,
    y_units: np.ndarray,
    x_counts: np.ndarray,
    y_counts: np.ndarray,
    present: np.ndarray,
    slots: np.ndarray,
    keys: np.ndarray,
    ratios: np.ndarray,
    jumps: np.ndarray,
    stage: int,
    same_spelling: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Likely links [2, links], each direction's posterior for them, and the counts of jumps."""
    room = int((x_edges[-1] - x_edges[0] + y_edges[-1] - y_edges[0]) / FAINTEST_LINK / 2)
    places, posteriors, found = np.empty((2, room), np.int32), np.empty((2, room), np.float32), 0
    seen_jumps = np.zeros(jumps.shape)
    for line in range(len(x_edges) - 1):
        a, b = x_edges[line] + 1, y_edges[line] + 1
        n, m = x_edges[line + 1] - a, y_edges[line + 1] - b
        if n == 0 or m == 0:
            continue
        odds, turned = np.empty((n, m), np.float32), np.empty((m, n), np.float32)
        pull = min(max(n, m) / DIAGONAL_REACH, MOST_PULL)
        along = np.exp((np.arange(m) + 0.5) * (pull / m))
        for i in range(n):
            here = np.exp((i + 0.5) * (pull / n))
            for j in range(m):
                ratio = 1.0 if stage == FIRST else LEAST_RATIO
                for view in range(x_units.shape[1]):
                    x, y = x_units[source[a + i], view], y_units[target[b + j], view]
                    if x == y:
                        ratio += same_spelling * (
                            1 if stage == FIRST else len(source) / (x_counts[x] * y_counts[y])
                        )
                    # Most pairs are not in the table, and one bit that stays in the cache says so.
                    key = x << 32 | y
                    bit = key * MIXER >> 20 & 8 * len(present) - 1
                    if present[bit >> 3] >> (bit & 7) & 1:
                        number = slots[slot_of(slots, keys, key)]
                        if number >= 0:
                            ratio += ratios[number] / x_units.shape[1]
                if stage != HMM:
                    ratio *= min(here, along[j]) / max(here, along[j])
                odds[i, j] = turned[j, i] = ratio
        forward = _posteriors(odds, jumps[0], stage, seen_jumps[0])
        backward = _posteriors(turned, jumps[1], stage, seen_jumps[1])
        for i in range(n):
            for j in range(m):
                if forward[i, j] + backward[j, i] > 2 * FAINTEST_LINK:
                    places[0, found], places[1, found] = a + i, b + j
                    posteriors[0, found], posteriors[1, found] = forward[i, j], backward[j, i]
                    found += 1
    return places[:, :found].copy(), posteriors[:, :found].copy(), seen_jumps


@compiled
def _posteriors(odds: np.ndarray, jumps: np.ndarray, stage: int, seen_jumps: np.ndarray) -> np.ndarray:
    """[word, the other side's word that it comes from]. A word with no link leaves the HMM's state as it is."""
    n, m = odds.shape
    linked = np.empty((n, m), np.float32)
    if stage != HMM:
        for i in range(n):
            total = UNLINKED * m / 2
            for j in range(m):
                total += odds[i, j]
            for j in range(m):
                linked[i, j] = odds[i, j] / total
    else:
        far, width = np.float32(jumps[-1] / m), 2 * REACH
        state, scales = np.zeros(m + 2 * REACH + 1, np.float32), np.empty(n, np.float32)
        state[REACH - 1] = 1  # before the first word
        back, nearest = jumps[1 : width + 1][::-1].copy(), jumps[1 : width + 1].copy()
        for i in range(n):
            total = UNLINKED
            for j in range(m):
                reached = far
                for jump in range(width):
                    reached += state[np.uint64(j) + np.uint64(jump)] * back[jump]
                linked[i, j] = reached * odds[i, j]
                total += linked[i, j]
            scales[i] = 1 / total
            for j in range(m):
                linked[i, j] *= scales[i]
                state[REACH + j] = linked[i, j] + state[REACH + j] * UNLINKED * scales[i]
            state[REACH - 1] *= UNLINKED * scales[i]
        later = np.ones(m, np.float32)
        state[:] = 0
        for i in range(n - 1, -1, -1):
            total = 0
            for j in range(m):
                linked[i, j] *= later[j]
                state[REACH + j] = later[j] * odds[i, j]
                total += state[REACH + j]
            for j in range(m):
                reached = np.float32(far * total + UNLINKED * later[j])
                for jump in range(width):
                    reached += state[np.uint64(j + 1) + np.uint64(jump)] * nearest[jump]
                later[j] = reached * scales[i]
    previous = -1
    for i in range(n):
        best = 0
        for j in range(m):
            if linked[i, j] > linked[i, best]:
                best = j
        if linked[i, best] > 0.5:
            seen_jumps[best - previous + REACH if -REACH < best - previous <= REACH else -1] += 1
            previous = best
    return linked
