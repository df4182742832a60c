"""All the text of one language or one pair: what cleaning made of it, and a way to read it again."""

import hashlib
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tf_mumt.data.cleaning import KEPT, REASONS, Cleaner, Histogram
from tf_mumt.data.readers.rows import Rows, lengths_of
from tf_mumt.data.readers.sources import Source
from tf_mumt.data.sampling import Sampler
from tf_mumt.errors import CorpusError

EXAMPLES = 3


class CorpusKey(NamedTuple):
    """What tells one corpus from another."""

    languages: tuple[str, ...]  # in alphabetical order
    synthetic: str | None = None  # the side that a machine made

    @property
    def name(self) -> str:
        return ":".join(self.languages) + (f" (synthetic {self.synthetic})" if self.synthetic else "")


@dataclass
class Dropped:
    count: int = 0
    examples: list[tuple[str, int]] = field(default_factory=list)  # file and line


@dataclass
class Contribution:
    """What one source gave a corpus, chunk by chunk."""

    read: int = 0
    kept: int = 0
    masks: list[np.ndarray] = field(default_factory=list)  # a bit a row, set if it is kept
    checksums: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Corpus:
    languages: tuple[str, ...]
    synthetic: str | None  # the side that a machine made
    fingerprint: str  # of the kept text and its order, whatever files it came from
    sample: list[tuple[str, ...]] = field(repr=False)
    dropped: dict[str, Dropped]
    lengths: dict[str, Histogram]  # of the kept text, in characters
    contributions: dict[Source, Contribution] = field(repr=False)
    respell: Callable[[list[tuple[str, ...]]], list[tuple[str, ...]]] = field(
        default=list, repr=False
    )  # each chunk

    @property
    def name(self) -> str:
        return CorpusKey(self.languages, self.synthetic).name

    @property
    def read(self) -> int:
        return sum(part.read for part in self.contributions.values())

    @property
    def kept(self) -> int:
        return sum(part.kept for part in self.contributions.values())

    @property
    def characters(self) -> int:
        return sum(size * count for side in self.lengths.values() for size, count in side.counts.items())

    @property
    def files(self) -> list[Path]:
        paths = (path for source in self.contributions for path in source.files(self.languages))
        return list(dict.fromkeys(paths))

    def error(self, message: str) -> CorpusError:
        """A fault of the whole corpus, placed at its first file."""
        return CorpusError(message, setting=next(iter(self.contributions)).setting, file=self.files[0])

    def books(self) -> dict[str, list[tuple[str, ...]]]:
        """The kept rows of each book of Scripture."""
        books: dict[str, list[tuple[str, ...]]] = {}
        for source, part in self.contributions.items():
            if source.book:
                for rows in replace(self, contributions={source: part}).chunks():
                    books.setdefault(source.book, []).extend(rows)
        return books

    def chunks(self) -> Iterator[list[tuple[str, ...]]]:
        """The kept rows, read from the files again."""
        for source, part in self.contributions.items():
            changed = CorpusError(
                f"{source.name(self.languages)} changed while being read. Run the command again.",
                setting=source.setting,
                file=source.files(self.languages)[0],
            )
            expected = zip(part.masks, part.checksums, strict=True)
            for rows in source.rows():
                lines, sides = rows.select(self.languages)
                if len(lines):
                    mask, checksum = next(expected, (None, None))
                    if mask is None or checksum != _checksum(sides):
                        raise changed
                    if kept := list(compress(zip(*sides, strict=True), np.unpackbits(mask).tolist())):
                        yield self.respell(kept)
            if next(expected, None):
                raise changed


class CorpusBuilder:
    def __init__(self, key: CorpusKey, cleaner: Cleaner, sampler: Sampler) -> None:
        self._key, self._cleaner, self._sampler = key, cleaner, sampler
        self._digest = hashlib.sha256()
        self._dropped = {reason: Dropped() for reason in REASONS}
        self._lengths = {language: Histogram() for language in key.languages}
        self._contributions: dict[Source, Contribution] = {}

    def include(self, source: Source) -> None:
        self._contributions[source] = Contribution()

    def add(self, source: Source, rows: Rows) -> None:
        lines, sides = rows.select(self._key.languages)
        if not len(lines):
            return
        lengths = np.stack([lengths_of(side) for side in sides])
        verdicts, hashes = self._cleaner.judge(sides, lengths)
        kept = verdicts == KEPT
        for verdict in np.unique(verdicts[~kept]):
            dropped, dropped_lines = self._dropped[REASONS[verdict]], lines[verdicts == verdict]
            dropped.count += len(dropped_lines)
            wanted = dropped_lines[: EXAMPLES - len(dropped.examples)].tolist()
            dropped.examples += [(str(source.paths[self._key.languages[0]]), line) for line in wanted]
        part = self._contributions[source]
        part.read += len(lines)
        part.kept += len(hashes)
        part.masks.append(np.packbits(kept))
        part.checksums.append(_checksum(sides))
        self._digest.update(hashes.tobytes())
        self._sampler.add([list(compress(side, kept.tolist())) for side in sides], lengths.sum(axis=0)[kept])
        for histogram, side_lengths in zip(self._lengths.values(), lengths, strict=True):
            histogram.add(side_lengths[kept])

    def finish(self) -> Corpus:
        dropped = {reason: found for reason, found in self._dropped.items() if found.count}
        fingerprint, sample = self._digest.hexdigest()[:32], self._sampler.rows()
        return Corpus(*self._key, fingerprint, sample, dropped, self._lengths, self._contributions)


def _checksum(sides: Sequence[list[str]]) -> int:
    return zlib.crc32("\n".join(map("\n".join, sides)).encode())
