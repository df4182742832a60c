"""The decoder's array operations, with more for strings and for groups. An example reads: arguments -> result."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from tf_mumt.smt.decoder.operations import Array, Operations
from tf_mumt.smt.decoder.tables import Alphabet
from tf_mumt.smt.decoder.tokenizer import alphabet, characters, kinds_of
from tf_mumt.text.normalizing import normalize_lines
from tf_mumt.text.rewriting import Rule, compiled, rewrite
from tf_mumt.text.spans import fence_spans

State = TypeVar("State", bound=tuple)


class Ragged(NamedTuple):
    """Lists, end to end. [[4, 5], [], [6]] has the values [4, 5, 6] and the rows [0, 0, 2]."""

    values: Array
    rows: Array

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> "Ragged":
        return cls(np.fromiter(chain.from_iterable(lists), np.int64), _rows(lists))


class Runs(NamedTuple):
    """Stretches of neighbours that belong together, such as the letters of a word."""

    is_first: Array  # [items]
    ids: Array  # [items]: the run that each is in
    firsts: Array  # [runs]: its first item


class TextOperations(Operations):
    """Strings come in arrays of one axis, which `+` and `where` work on too. `where` takes constants."""

    @property
    def letters(self) -> Alphabet:
        return alphabet()

    def strings(self, texts: Sequence[str]) -> Array:
        return np.array(texts, object)

    def gather(self, values: Array, indices: Array) -> Array:
        """`take`, for any type."""
        return values[indices]

    def scatter(self, values: Array, indices: Array, updates: Array) -> Array:
        """[4, 5, 6], [1], [9] -> [4, 9, 6]"""
        values = values.copy()
        values[indices] = updates
        return values

    def argsort(self, keys: Array) -> Array:
        """[7, 3, 7] -> [1, 0, 2]"""
        return np.argsort(keys, kind="stable")

    def sum_by(self, values: Array, groups: Array, count: Array) -> Array:
        """[4, 5, 6], [0, 0, 2], 3 -> [9, 0, 6]"""
        totals = np.zeros(count, np.int64)
        np.add.at(totals, groups, self.integers(values))
        return totals

    def max_by(self, values: Array, groups: Array, count: Array) -> Array:
        """[4, 5, 6], [0, 0, 2], 3 -> [5, -1, 6]"""
        greatest = np.full(count, -1, np.int64)
        np.maximum.at(greatest, groups, values)
        return greatest

    def unique_ids(self, values: Array) -> Array:
        """["b", "i", "b"] -> [0, 1, 0]"""
        seen: dict[object, int] = {}
        return self.integers([seen.setdefault(value, len(seen)) for value in values.tolist()])

    def loop(self, step: Callable[[Array, State], State], state: State, count: Array) -> State:
        """The state, a tuple of arrays of one axis, after `step(index, state)` for each index below `count`."""
        for index in range(count):
            state = step(index, state)
        return state

    def rewrite(self, texts: Array, *rules: Rule) -> Array:
        return self.strings(rewrite(texts, *rules) if len(texts) else [])

    def normalize(self, texts: Array) -> Array:
        return self.strings(normalize_lines(texts) if len(texts) else [])

    def fence_spans(self, texts: Array) -> Array:
        """With FENCE on both sides of each span."""
        return self.strings(list(map(fence_spans, texts)))

    def matches(self, texts: Array, pattern: str) -> Array:
        """["ab", "abc"], "a." -> [True, False]"""
        match = compiled(pattern).fullmatch
        return np.array([match(text.encode()) is not None for text in texts], bool)

    def split(self, texts: Array, separator: str) -> Ragged:
        """["a b", "c"], " " -> [["a", "b", "c"], [0, 0, 1]]"""
        parts = [text.split(separator) for text in texts]
        return Ragged(self.strings(list(chain.from_iterable(parts))), _rows(parts))

    def join(self, parts: Array, rows: Array, count: Array) -> Array:
        """["a", "b", "c"], [0, 0, 2], 3 -> ["ab", "", "c"]"""
        lists: list[list[str]] = [[] for _ in range(count)]
        for part, row in zip(parts, rows.tolist(), strict=True):
            lists[row].append(part)
        return self.strings(list(map("".join, lists)))

    def to_codes(self, texts: Array) -> Ragged:
        """["ab", "c"] -> [[97, 98, 99], [0, 0, 1]]"""
        return Ragged(np.frombuffer("".join(texts).encode("utf-32-le"), "<i4").astype(np.int64), _rows(texts))

    def from_codes(self, codes: Array, rows: Array, count: Array) -> Array:
        """[97, 98, 99], [0, 0, 1], 2 -> ["ab", "c"]"""
        text = codes.astype("<i4").tobytes().decode("utf-32-le")
        splits = self.row_splits(rows, count).tolist()
        return self.strings([text[start:end] for start, end in pairwise(splits)])

    # The rest is built on the above.

    def row_splits(self, rows: Array, count: Array) -> Array:
        """[0, 0, 2], 3 -> [0, 2, 2, 3]"""
        return self.search(rows, self.range(count + 1))

    def count_by(self, groups: Array, count: Array) -> Array:
        """[0, 0, 2], 3 -> [2, 0, 1]"""
        return self.sum_by(groups >= 0, groups, count)

    def is_first(self, groups: Array) -> Array:
        """[0, 0, 2] -> [True, False, True]"""
        return (groups != self.before(groups)) | (self.range(self.size(groups)) == 0)

    def runs(self, is_first: Array) -> Runs:
        """[True, False, True] -> [[True, False, True], [0, 0, 1], [0, 2]]"""
        return Runs(is_first, self.cumsum(self.integers(is_first), 0) - 1, self.nonzero(is_first))

    def running_sum(self, values: Array, groups: Array) -> Array:
        """[4, 5, 6], [0, 0, 2] -> [4, 9, 6]"""
        values = self.integers(values)
        running = self.cumsum(values, 0)
        return running - self.latest(running - values, self.is_first(groups))

    def last_up_to(self, ascending: Array, values: Array) -> Array:
        """[10, 20, 20], [5, 10, 25] -> [-1, 0, 2]"""
        return self.search(ascending, values + 1) - 1

    def take_or(self, values: Array, indices: Array, missing: int) -> Array:
        """[4, 5], [-1, 0, 2], 9 -> [9, 4, 9]"""
        edge = self.integers([missing])
        return self.take(self.concat([edge, self.integers(values), edge], 0), indices + 1)

    def fill(self, count: Array, value: int) -> Array:
        """2, 9 -> [9, 9]"""
        return self.range(count) * 0 + value

    def join_lines(self, lines: Array, rows: Array, count: Array) -> Array:
        r"""["a", "b", "c"], [0, 0, 1], 2 -> ["a\nb", "c"]"""
        return self.join(self.where(self.is_first(rows), lines, "\n" + lines), rows, count)

    def kinds(self, codes: Array) -> Array:
        return kinds_of(self, self.letters, codes)

    def lower(self, codes: Array) -> Array:
        return characters(self, self.letters.lower, codes)

    def clip(self, values: Array, least: Array, most: Array) -> Array:
        return self.maximum(self.minimum(values, most), least)


TEXT = TextOperations()


def _rows(lists: Sequence[Sequence]) -> np.ndarray:
    lengths = np.fromiter(map(len, lists), np.int64, len(lists))
    return np.repeat(np.arange(len(lists), dtype=np.int64), lengths)
