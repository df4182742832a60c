"""Finds pairs whose sides are swapped, by the character n-grams of the other text of their languages."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import regex
from numpy.lib.stride_tricks import sliding_window_view

from tf_mumt.data.readers.sources import Source

SAMPLE_ROWS, SAMPLE_CHARACTERS = 300, 150  # of a file that is judged, and of each of its texts
_KNOWN_ROWS = 3000  # of a corpus that others are judged by
_NGRAM, _BUCKETS = 4, 2**20
_HASH = np.random.default_rng(0).integers(2**64, size=_NGRAM, dtype=np.uint64)  # a bucket is the top 20 bits
# Rows vote. The lead for a swap must be this many standard errors, which takes nine rows, and this many to one.
_STANDARD_ERRORS, _MAJORITY = 3, 4
_ONE = np.int32(1)  # of the counts' own type, or np.add.at is slow
_NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}\n]{2,}|[^\p{L}\p{M}\n ]")
_DIGITS = re.compile(r"\d+")

Pair = tuple[str, str]
Item = TypeVar("Item")


def spread(items: Sequence[Item], count: int) -> Sequence[Item]:
    return items[:: len(items) // count + 1]


class SwapDetector:
    """It judges each file by the text that it has learnt so far, so the most trustworthy comes first."""

    def __init__(self) -> None:
        self._counts: dict[str, np.ndarray] = {}  # by language, [buckets]
        self._first_source: dict[str, str] = {}

    def learn(self, name: str, samples: Mapping[Any, Sequence[tuple[str, ...]]]) -> None:
        """`samples` are keyed by the languages of their rows. One that is in several is learnt from the longest."""
        sides = {
            language: [row[side] for row in spread(rows, _KNOWN_ROWS)]
            for languages, rows in sorted(samples.items(), key=lambda sample: len(sample[1]))
            for side, language in enumerate(languages)
        }
        for language, texts in sides.items():
            self._first_source.setdefault(language, name)
            counts = self._counts.setdefault(language, np.zeros(_BUCKETS, np.int32))
            np.add.at(counts, _ngrams(texts)[0], _ONE)

    def refuse_swapped(self, source: Source, pairs: Mapping[Pair, Sequence[Pair]]) -> None:
        for (first, second), rows in pairs.items():
            if self.is_swapped((first, second), rows):
                others = dict.fromkeys(filter(None, map(self._first_source.get, (first, second))))
                raise source.error(
                    f"the languages are swapped. Judged by {' and '.join(others)}, what is given as {first} is in "
                    f"{second}, and the other way round. Swap the columns, the paths or their languages, here or there."
                )

    def is_swapped(self, languages: Pair, rows: Sequence[Pair]) -> bool:
        """Comparing the two sides of a row cancels its names, its subject and what the languages share."""
        # Rows that differ only in their numbers have one vote.
        rows = list({_DIGITS.sub("", x + y): (x, y) for x, y in spread(rows, SAMPLE_ROWS)}.values())
        sides = [_ngrams(side) for side in zip(*rows, strict=True)]
        lead, is_familiar = np.zeros(len(rows)), np.zeros(len(rows), bool)
        for language, own, other in zip(languages, sides, sides[::-1], strict=False):
            if (counts := self._counts.get(language)) is not None:
                for sign, (buckets, texts) in ((1, other), (-1, own)):
                    lead += sign * _mean(np.log1p(counts[buckets]), texts, len(rows))
                # Text that is merely less unlike a language, as beside another script, is no evidence.
                is_familiar |= _mean(counts[other[0]] > 0, other[1], len(rows)) > 0.5
        swapped, straight = np.count_nonzero((lead > 0) & is_familiar), np.count_nonzero(lead < 0)
        surely = swapped - straight >= _STANDARD_ERRORS * np.sqrt(swapped + straight)
        return bool(surely and swapped > _MAJORITY * straight)


def _ngrams(texts: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    """[n-grams]: the bucket of each, and the number of its text."""
    lines = _NOT_LETTERS.sub(" ", "".join(f" {text[:SAMPLE_CHARACTERS]} \n" for text in texts).lower())
    codes = np.frombuffer(lines.ljust(_NGRAM).encode("utf-32-le"), "<u4").astype(np.uint64)
    windows = sliding_window_view(codes, _NGRAM)
    within = (windows != ord("\n")).all(axis=1)
    return (windows @ _HASH >> 44).astype(np.int32)[within], np.cumsum(windows[:, 0] == ord("\n"))[within]


def _mean(values: np.ndarray, texts: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(texts, values, count) / np.bincount(texts, minlength=count).clip(1)
