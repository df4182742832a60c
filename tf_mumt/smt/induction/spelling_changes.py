"""The regular spelling changes between related languages, learnt from word pairs, in any two scripts.

Each letter becomes a string of up to three, depending on the letters around it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.ngrams import extended
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import MULTIPLIER
from tf_mumt.smt.decoder.tokenizer import to_codes, to_text
from tf_mumt.smt.monolingual.key_index import KeyIndex, compiled, slot_of
from tf_mumt.smt.settings import SETTINGS

LONGEST_OUTPUT, OUTPUTS, CANDIDATES = 3, 16, 6
CONTEXTS = ((0, 0), (0, 1), (1, 1), (1, 2), (2, 2), (2, 3), (3, 3), (4, 4))  # letters before and after
EDIT_ROUNDS = 4
MOST_LETTERS = 1000  # rarer ones are all one to the edit model
BLOCK = 5000
_BOUNDARY = ord("\n")


class Respellings(NamedTuple):
    best: list[str]
    best_costs: np.ndarray  # negative log-probabilities
    attested: np.ndarray  # [words, CANDIDATES]: places in the list of target words, or -1
    costs: np.ndarray


class WordTrie:
    """Every start of some words."""

    def __init__(self, words: Sequence[str]) -> None:
        codes, self.starts = to_codes(words), KeyIndex()
        edges = np.flatnonzero(codes == _BOUNDARY)
        keys, sizes = np.zeros(len(words), np.int64), np.diff(edges) - 1
        for place in range(sizes.max(initial=0)):
            rows = np.flatnonzero(sizes > place)
            keys[rows] = extended(keys[rows], codes[edges[rows] + 1 + place])
            self.starts.add(keys[rows])
        whole = self.starts.add(keys)
        self.words = np.full(len(self.starts) + 1, -1, np.int32)
        self.words[whole[::-1]] = np.arange(len(words))[::-1]


class SpellingChanges:
    def __init__(self, sources: Sequence[str], targets: Sequence[str]) -> None:
        """From word pairs, of which those that no regular changes explain are set aside."""
        x, y = to_codes(sources), to_codes(targets)
        owners, self.regular = _edit_alignment(x, y)
        word = np.cumsum(x[:-1] == _BOUNDARY) - 1
        # The boundary before a word stands for whatever is put in front of it.
        written = np.flatnonzero(y != _BOUNDARY)
        sizes = np.bincount(owners[written], minlength=len(x))
        place = NUMPY.spread(sizes)[1]
        outputs = np.zeros(len(x), np.int64)
        np.add.at(outputs, owners[written], y[written] << 21 * np.minimum(place, LONGEST_OUTPUT - 1))
        used = np.flatnonzero(self.regular[word] & (sizes[:-1] <= LONGEST_OUTPUT))

        self._letters, letter = np.unique(np.append(x[used], np.iinfo(np.int64).max), return_inverse=True)
        distinct, output = np.unique(outputs[used], return_inverse=True)
        changes, change, counts = np.unique(
            letter[:-1] << 32 | output, return_inverse=True, return_counts=True
        )
        order = np.lexsort((-counts, changes >> 32))
        ranks = np.empty_like(order)
        ranks[order] = NUMPY.spread(np.bincount(changes >> 32))[1]
        self._outputs = np.zeros((len(self._letters), OUTPUTS), np.int64)
        common = ranks < OUTPUTS
        self._outputs[changes[common] >> 32, ranks[common]] = distinct[changes[common] & 2**32 - 1]
        used, rank = used[common[change]], ranks[change[common[change]]]
        self._contexts = []
        for keys in _context_keys(x):
            index = KeyIndex()
            rows = index.add(keys[used])
            table = np.bincount(rows * OUTPUTS + rank, minlength=(len(index) + 1) * OUTPUTS)
            self._contexts.append((index, table.reshape(-1, OUTPUTS).astype(np.float32)))

    def respell(self, words: Sequence[str], trie: WordTrie, reach: float) -> Respellings:
        """`reach` is the log odds against a respelling that is still looked for."""
        parts = [
            self._respell(words[start : start + BLOCK], trie, reach)
            for start in range(0, max(len(words), 1), BLOCK)
        ]
        best, *arrays = zip(*parts, strict=True)
        return Respellings([word for part in best for word in part], *map(np.concatenate, arrays))

    def _respell(self, words: Sequence[str], trie: WordTrie, reach: float) -> Respellings:
        x = to_codes(words)
        letter = np.searchsorted(self._letters, x)
        known = self._letters[letter] == x
        outputs = self._outputs[letter]
        outputs[~known, 0] = np.where(x == _BOUNDARY, 0, x)[~known]  # a letter never seen stays as it is
        odds = np.zeros((len(x), OUTPUTS), np.float32)
        odds[:, 0] = 1
        for keys, (index, table) in zip(_context_keys(x), self._contexts, strict=True):
            rows = index.find(keys)
            seen = np.flatnonzero(rows >= 0)
            counts = table[rows[seen]] + SETTINGS.context_smoothing * odds[seen]
            odds[seen] = counts / counts.sum(axis=1, keepdims=True)
        costs, edges = -np.log(odds + 1e-12), np.flatnonzero(x == _BOUNDARY)
        choice = costs.argmin(axis=1)[:, None]
        least = np.take_along_axis(costs, choice, 1)
        letters = np.take_along_axis(outputs, choice, 1) >> 21 * np.arange(LONGEST_OUTPUT) & 2**21 - 1
        spelt = np.column_stack([x * (x == _BOUNDARY), letters])[:-1].ravel()
        best = [new or old for new, old in zip(to_text(spelt[spelt > 0]).split("\n")[1:], words, strict=True)]
        best_costs = np.diff(np.append(0, np.cumsum(least))[edges])
        attested, extra = _attested(
            costs - least,
            outputs,
            edges,
            trie.starts.slots,
            trie.starts.keys,
            trie.words,
            reach,
        )
        return Respellings(best, best_costs, attested, extra + best_costs[:, None])


def _context_keys(codes: np.ndarray) -> list[np.ndarray]:
    """For each of CONTEXTS, a key for each letter. No context reaches into another word."""
    edges = np.flatnonzero(codes == _BOUNDARY)
    word, places = np.cumsum(codes == _BOUNDARY) - 1, np.arange(len(codes))
    first, last = edges[word], edges.take(word + 1, mode="clip")
    keys, found, reached = extended(0, codes), [], (0, 0)
    for before, after in CONTEXTS:
        for offset in (*range(-before, -reached[0]), *range(reached[1] + 1, after + 1)):
            keys = extended(keys, codes[np.clip(places + offset, first, last)])
        found.append(keys)
        reached = before, after
    return found


def _edit_alignment(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The place in x of each letter of y, and whether each pair is far likelier as a respelling than by chance."""
    x_edges, y_edges = np.flatnonzero(x == _BOUNDARY), np.flatnonzero(y == _BOUNDARY)
    letters, both, counts = np.unique(np.append(x, y), return_inverse=True, return_counts=True)
    ranks = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), MOST_LETTERS)
    a, b = np.split(ranks[both], [len(x)])
    size = ranks.max() + 2  # the last stands for no letter
    shares = [(np.bincount(side, minlength=size) + 0.5) / len(side) for side in (a, b)]

    # To begin with, a letter goes with itself and with the one as far along the other word.
    word, place = NUMPY.spread(np.diff(y_edges))
    owners = x_edges[word] + np.rint(place * np.diff(x_edges)[word] / np.diff(y_edges)[word] - 0.1).astype(
        int
    )
    edits = np.bincount(a[owners] * size + b[:-1], minlength=size**2).reshape(size, size) + np.diag(
        len(x) * np.minimum(*shares) / 4
    )
    edits[:, -1], edits[-1] = edits.sum(axis=1) / 10, edits.sum(axis=0) / 10
    for _ in range(EDIT_ROUNDS):
        edits += np.outer(*shares) * size + 1e-3
        odds = edits / edits.sum(axis=1, keepdims=True)
        odds[-1] = edits[-1] / edits.sum()
        odds[:, :-1] /= shares[1][:-1]
        owners, gains, edits = _best_edits(a, b, x_edges, y_edges, np.log(odds))
    return owners, gains > SETTINGS.regular_gain * np.maximum(np.diff(x_edges), np.diff(y_edges))


@compiled
def _best_edits(
    a: np.ndarray, b: np.ndarray, a_edges: np.ndarray, b_edges: np.ndarray, gains: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each letter of b's place in a, each pair's gain, and the counts of the edits in pairs that gain."""
    owners, totals, edits = np.zeros(len(b), np.int64), np.zeros(len(a_edges) - 1), np.zeros(gains.shape)
    for pair in range(len(totals)):
        p, q = a_edges[pair], b_edges[pair]
        n, m = a_edges[pair + 1] - p, b_edges[pair + 1] - q
        best, move = np.zeros((n, m)), np.zeros((n, m), np.int8)
        for i in range(n):
            for j in range(i == 0, m):
                swap = best[i - 1, j - 1] + gains[a[p + i], b[q + j]] if i and j else -1e9
                drop = best[i - 1, j] + gains[a[p + i], -1] if i else -1e9
                add = best[i, j - 1] + gains[-1, b[q + j]] if j else -1e9
                best[i, j] = max(swap, drop, add)
                move[i, j] = 2 if add >= max(swap, drop) - 1e-9 else 1 if drop >= swap - 1e-9 else 0
        i, j = n - 1, m - 1
        totals[pair] = best[i, j]
        while i or j:
            step = move[i, j]
            if step != 1:
                owners[q + j] = p + i
            edits[-1 if step == 2 else a[p + i], -1 if step == 1 else b[q + j]] += (
                1 if totals[pair] > 0 else 0.1
            )
            i, j = i - (step != 2), j - (step != 1)
    return owners, totals, edits


@compiled
def _attested(
    costs: np.ndarray,
    outputs: np.ndarray,
    edges: np.ndarray,
    slots: np.ndarray,
    keys: np.ndarray,
    words: np.ndarray,
    reach: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Each word's cheapest respellings that the trie has, by depth-first search."""
    found, totals = (
        np.full((len(edges) - 1, CANDIDATES), -1, np.int32),
        np.full((len(edges) - 1, CANDIDATES), reach),
    )
    for word in range(len(edges) - 1):
        stack = [(edges[word], 0, 0.0)]
        while stack:
            place, key, cost = stack.pop()
            if place == edges[word + 1]:
                target, worst = words[slots[slot_of(slots, keys, key)]], 0
                for column in range(CANDIDATES):
                    if found[word, column] == target:
                        worst = column
                        break
                    worst = column if totals[word, column] > totals[word, worst] else worst
                if target >= 0 and cost < totals[word, worst]:
                    found[word, worst], totals[word, worst] = target, cost
                continue
            for option in range(OUTPUTS):
                if cost + costs[place, option] < reach:
                    longer, letters = key, outputs[place, option]
                    while letters:
                        longer, letters = (longer + (letters & 2**21 - 1) + 1) * MULTIPLIER, letters >> 21
                    if longer == key or slots[slot_of(slots, keys, longer)] >= 0:
                        stack.append((place + 1, longer, cost + costs[place, option]))
    return found, totals
