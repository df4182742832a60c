"""The rules that drop a row. A pair is dropped whole, and counted under the first rule that it breaks."""

import math
import operator
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

import numpy as np
import regex

from tf_mumt.config.data import CleaningConfig
from tf_mumt.config.settings import Config
from tf_mumt.data.duplicates import SeenHashes, hash_texts

REASONS = tuple(name for name, field in CleaningConfig.model_fields.items() if field.annotation is bool)
KEPT = -1
# Well above what a piece averages, so a row this long could not fit the model in any language.
_CHARACTERS_A_PIECE = 10
# Added to both lengths: "Hi" is a fine translation of "Bonjour".
_RATIO_SLACK = 4
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_NOT_CONTROL_BYTES = bytes(range(0x20, 0x7F)) + bytes(range(0xA0, 0x100))
_ASCII_MARKS = bytes(code for code in range(0x80) if not chr(code).isalnum() and code != ord("\n"))
_ENTITY = re.compile("&(?:amp|apos|quot|lt|gt|#91|#93|#124);")
_OTHER_MARKS = regex.compile(r"[\p{P}\p{S}\p{Z}\p{Cf}ʼʻ]+")


def longest_kept(config: Config) -> int:
    return config.data.cleaning.max_characters or _CHARACTERS_A_PIECE * config.model.max_length


class ValidationText:
    """One language's, to be kept out of training even where it was lower-cased or tokenised."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._keys = set(self._keys_of(list(texts)))

    def found_in(self, texts: list[str]) -> np.ndarray | None:
        keys = self._keys_of(texts) if self._keys else []
        return None if self._keys.isdisjoint(keys) else _flags(map(self._keys.__contains__, keys))

    def _keys_of(self, texts: list[str]) -> list[str]:
        """Their letters and digits, in one case. Moses writes &apos; for an apostrophe."""
        if not texts:
            return texts
        whole = "\n".join(_ENTITY.sub("", text) if "&" in text else text for text in texts)
        whole = whole.casefold().encode().translate(None, _ASCII_MARKS).decode()
        keys = (whole if whole.isascii() else _OTHER_MARKS.sub("", whole)).split("\n")
        return [key or text for key, text in zip(keys, texts, strict=True)]


class Histogram:
    """Quantiles of whole numbers, in memory that grows only with the number of distinct ones."""

    def __init__(self) -> None:
        self.counts: Counter[int] = Counter()

    def add(self, values: np.ndarray) -> None:
        distinct, counts = np.unique(values, return_counts=True)
        self.counts.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))

    def quantile(self, share: float) -> int:
        values = sorted(self.counts)
        totals = np.cumsum([self.counts[value] for value in values])
        return values[np.searchsorted(totals, share * totals[-1])] if values else 0


class LengthRatios(Histogram):
    """The second side's length over the first's, in hundredths of a natural logarithm."""

    def add_pairs(self, first: np.ndarray, second: np.ndarray) -> None:
        both = (first > 0) & (second > 0)
        self.add(np.rint(100 * np.log(second[both] / first[both])).astype(np.int64))

    def median(self) -> float:
        return math.exp(self.quantile(0.5) / 100)


class Cleaner:
    """Judges the rows of one corpus, in order."""

    def __init__(self, config: Config, held_out: Sequence[ValidationText], median_ratio: float) -> None:
        self._rules = config.data.cleaning
        self._longest = longest_kept(config)
        self._held_out = held_out  # for each side
        self._median_ratio = median_ratio
        self._seen = SeenHashes()

    def judge(self, sides: Sequence[list[str]], lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's place in REASONS, or KEPT; and the hashes of those kept. `lengths`: [sides, rows]."""
        verdicts = np.full(lengths.shape[1], KEPT, np.int8)
        for reason, broken in self._broken_rules(sides, lengths):
            if getattr(self._rules, reason):
                verdicts[broken & (verdicts == KEPT)] = REASONS.index(reason)
        texts = sides[0] if len(sides) == 1 else map("\n".join, zip(*sides, strict=True))
        hashes = hash_texts(compress(texts, (verdicts == KEPT).tolist()))
        if self._rules.duplicates:
            first = self._seen.add(hashes)
            verdicts[np.flatnonzero(verdicts == KEPT)[~first]] = REASONS.index("duplicates")
            hashes = hashes[first]
        return verdicts, hashes

    def _broken_rules(
        self, sides: Sequence[list[str]], lengths: np.ndarray
    ) -> Iterator[tuple[str, np.ndarray]]:
        yield "empty", lengths.min(axis=0) == 0
        yield "too_long", lengths.max(axis=0) > self._longest
        for side in sides:
            # Category Cc lies within Latin-1, and bytes are far quicker to sift than to search.
            if "".join(side).encode("latin-1", "ignore").translate(None, _NOT_CONTROL_BYTES):
                yield "control_characters", _flags(map(_CONTROL.search, side))
        if len(sides) == 2:
            yield "equal_sides", _flags(map(operator.eq, *sides))
            scale = math.sqrt(self._median_ratio)
            ratios = (lengths[1] / scale + _RATIO_SLACK) / (lengths[0] * scale + _RATIO_SLACK)
            yield "length_ratio", np.maximum(ratios, 1 / ratios) > self._rules.max_ratio
        for side, held_out in zip(sides, self._held_out, strict=True):
            if (overlap := held_out.found_in(side)) is not None:
                yield "validation_overlap", overlap


def _flags(values: Iterable[object]) -> np.ndarray:
    return np.fromiter(map(bool, values), bool)
