"""The decoder's array operations, with more for strings and for groups. Uneven rows are kept flat."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.operations import Array, Operations
from tf_mumt.smt.decoder.tables import Alphabet
from tf_mumt.smt.decoder.tokenizer import alphabet
from tf_mumt.text.normalizing import normalize_lines
from tf_mumt.text.rewriting import Rule, compiled, rewrite


class Flat(NamedTuple):
    """Lists, end to end."""

    values: Array
    rows: Array  # the list that each is from, ascending

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> "Flat":
        return cls(np.fromiter(chain.from_iterable(lists), np.int64), _rows(lists))


class TextOperations(Operations):
    """Strings come in arrays of one axis, which `+` and `where` work on too."""

    @property
    def letters(self) -> Alphabet:
        return alphabet()

    def strings(self, texts: Sequence[str]) -> Array:
        return np.array(texts, object)

    def gather(self, values: Array, indices: Array) -> Array:
        """`take`, for any type."""
        return values[indices]

    def scatter(self, values: Array, indices: Array, updates: Array) -> Array:
        values = values.copy()
        values[indices] = updates
        return values

    def order(self, keys: Array) -> Array:
        """Ascending and stable."""
        return np.argsort(keys, kind="stable")

    def sums(self, values: Array, groups: Array, count: Array) -> Array:
        totals = np.zeros(count, np.int64)
        np.add.at(totals, groups, self.integers(values))
        return totals

    def maxima(self, values: Array, groups: Array, count: Array) -> Array:
        """At least -1."""
        greatest = np.full(count, -1, np.int64)
        np.maximum.at(greatest, groups, values)
        return greatest

    def numbered(self, values: Array) -> Array:
        """Equal values get equal numbers, from 0 in order of appearance."""
        seen: dict[object, int] = {}
        return self.integers([seen.setdefault(value, len(seen)) for value in values.tolist()])

    def rewrite(self, texts: Array, *rules: Rule) -> Array:
        return self.strings(rewrite(texts, *rules) if len(texts) else [])

    def normalize(self, texts: Array) -> Array:
        return self.strings(normalize_lines(texts) if len(texts) else [])

    def matches(self, texts: Array, pattern: str) -> Array:
        """As a whole."""
        match = compiled(pattern).fullmatch
        return np.array([match(text.encode()) is not None for text in texts], bool)

    def split(self, texts: Array, separator: str) -> Flat:
        parts = [text.split(separator) for text in texts]
        return Flat(self.strings(list(chain.from_iterable(parts))), _rows(parts))

    def join(self, parts: Array, rows: Array, count: Array) -> Array:
        lists: list[list[str]] = [[] for _ in range(count)]
        for part, row in zip(parts, rows.tolist(), strict=True):
            lists[row].append(part)
        return self.strings(list(map("".join, lists)))

    def codes(self, texts: Array) -> Flat:
        return Flat(np.frombuffer("".join(texts).encode("utf-32-le"), "<i4").astype(np.int64), _rows(texts))

    def spell(self, codes: Array, rows: Array, count: Array) -> Array:
        """`rows` ascend."""
        text = codes.astype("<i4").tobytes().decode("utf-32-le")
        bounds = self.bounds(rows, count).tolist()
        return self.strings([text[start:end] for start, end in zip(bounds, bounds[1:], strict=False)])

    # The rest is built on the above.

    def bounds(self, rows: Array, count: Array) -> Array:
        """Where each of the ascending rows starts, and where the last ends."""
        return self.search(rows, self.range(count + 1))

    def opens(self, groups: Array) -> Array:
        """Where a stretch of equal values starts."""
        return (groups != self.before(groups)) | (self.range(self.size(groups)) == 0)

    def so_far(self, values: Array, groups: Array) -> Array:
        """The running sum within each stretch of equal `groups`, the value at hand included."""
        values = self.integers(values)
        running = self.cumsum(values, 0)
        return running - self.latest(running - values, self.opens(groups))

    def take_or(self, values: Array, indices: Array, missing: int) -> Array:
        """`take`, with `missing` for the indices -1 and the size."""
        edge = self.integers([missing])
        return self.take(self.concat([edge, self.integers(values), edge], 0), indices + 1)

    def clip(self, values: Array, least: Array, most: Array) -> Array:
        return self.maximum(self.minimum(values, most), least)


TEXT = TextOperations()


def _rows(lists: Sequence[Sequence]) -> np.ndarray:
    return np.repeat(
        np.arange(len(lists), dtype=np.int64), np.fromiter(map(len, lists), np.int64, len(lists))
    )
