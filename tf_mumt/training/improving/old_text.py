"""The text that a run learnt from, read back from its encoded corpora: the files themselves may be gone."""

import re
from collections.abc import Sequence
from typing import get_args

import numpy as np

from tf_mumt.languages import Direction
from tf_mumt.smt.system import Rows
from tf_mumt.text.spans import PLACEHOLDER, protect_row
from tf_mumt.training.batches.prepared import Kind, PreparedCorpus, PreparedData

MOST_PIECES = 30_000_000  # of a language
ALIGNING_PIECES = 400_000  # of the pairs of two languages, both sides together
CHUNK_ROWS = 10_000
_TRUST = get_args(Kind)


class OldText:
    """As the phrase-based translator reads it, with placeholders for its spans."""

    def __init__(self, data: PreparedData, languages: Sequence[str]) -> None:
        self._vocabulary, self._languages = data.vocabulary, languages
        self._corpora = sorted(data.corpora, key=lambda corpus: _TRUST.index(corpus.kind))

    def texts(self, tag: str) -> list[list[str]]:
        """All real lines as one text, then each corpus that a machine made."""
        texts: list[list[str]] = [[]]
        left = MOST_PIECES
        for corpus in self._corpora:
            if (language := self._languages.index(tag)) in corpus.languages:
                side = corpus.languages.index(language)
                sizes = np.cumsum(corpus.text.lengths()[:, side])
                lines = self._read(corpus, np.flatnonzero(sizes <= left), side)
                if side == 0 and corpus.kind in _TRUST[2:]:
                    texts.append(lines)
                else:
                    texts[0] += lines
                left -= int(sizes[-1])
        return texts

    def pairs(self, direction: Direction) -> Rows:
        """A sample, of real ones as far as they go."""
        languages, left = [self._languages.index(tag) for tag in direction], ALIGNING_PIECES
        found: list[tuple[str, str]] = []
        for corpus in self._corpora:
            if sorted(corpus.languages) == sorted(languages) and left > 0:
                sizes = corpus.text.lengths().sum(axis=1)
                rows = np.arange(0, len(sizes), -(-int(sizes.sum()) // left))
                x, y = (self._read(corpus, rows, corpus.languages.index(each)) for each in languages)
                found += zip(x, y, strict=True)
                left -= int(sizes[rows].sum())
        return found

    def _read(self, corpus: PreparedCorpus, rows: np.ndarray, side: int) -> list[str]:
        lines = []
        for start in range(0, len(rows), CHUNK_ROWS):
            chunk = rows[start : start + CHUNK_ROWS]
            ids, lengths = (
                corpus.text.read(chunk, side).tolist(),
                corpus.text.lengths_of(chunk, side).tolist(),
            )
            lines += self._vocabulary.decode(
                [row[: size - 1] for row, size in zip(ids, lengths, strict=True)]
            )
        # A pair was encoded with the spans that only one side has left as they are.
        marks = self._vocabulary.marks_numbers
        return [line if re.search(PLACEHOLDER, line) else protect_row((line,), marks)[0] for line in lines]
