"""What every reader gives: chunks of numbered rows, each with a text for some languages."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

Record = tuple[int, Mapping[str, str]]  # its line in the file, and its text by language
_CHUNK_ROWS = 8192
_CHUNK_CHARACTERS = 1_000_000


class Rows(NamedTuple):
    lines: np.ndarray  # [rows]
    texts: dict[str, list[str]]  # by language, each [rows]
    present: dict[str, np.ndarray] | None = None  # bool [rows], where some rows lack some languages

    def select(self, languages: Sequence[str]) -> tuple[np.ndarray, list[list[str]]]:
        """The line numbers and the sides of those rows that have all these languages."""
        if any(language not in self.texts for language in languages):
            return self.lines[:0], [[] for _ in languages]
        sides = [self.texts[language] for language in languages]
        if self.present is None:
            return self.lines, sides
        chosen = np.flatnonzero(np.all([self.present[language] for language in languages], axis=0))
        return self.lines[chosen], [[side[index] for index in chosen.tolist()] for side in sides]


def in_chunks(records: Iterable[Record]) -> Iterator[Rows]:
    chunk: list[Record] = []
    characters = 0
    for record in records:
        chunk.append(record)
        characters += sum(map(len, record[1].values()))
        if len(chunk) == _CHUNK_ROWS or characters > _CHUNK_CHARACTERS:
            yield _by_language(chunk)
            chunk, characters = [], 0
    if chunk:
        yield _by_language(chunk)


def _by_language(chunk: list[Record]) -> Rows:
    lines, rows = zip(*chunk, strict=True)
    languages = sorted(set().union(*rows))
    texts = {language: [row.get(language, "") for row in rows] for language in languages}
    if min(map(len, rows)) == len(languages):
        return Rows(np.array(lines), texts)
    return Rows(np.array(lines), texts, {tag: np.array([tag in row for row in rows]) for tag in languages})


def lengths_of(texts: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(len, texts), np.int64, len(texts))
