"""Corpora as piece ids on disk, mapped into memory rather than loaded."""

import os
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from tf_mumt.errors import ModelError
from tf_mumt.text.pieces import END, PAD
from tf_mumt.text.vocabulary import Vocabulary

ID, OFFSET = np.dtype("<i4"), np.dtype("<i8")


def encode_corpus(
    stem: Path,
    chunks: Iterable[Sequence[tuple[str, ...]]],
    vocabulary: Vocabulary,
    sides: int,
    max_length: int,
) -> tuple[np.ndarray, int]:
    """Write rows of one or two texts. Returns which pieces each side uses, and how many rows were too long."""
    used = np.zeros((sides, vocabulary.size), bool)
    too_long = written = 0
    with open(f"{stem}.ids", "wb") as ids_file, open(f"{stem}.ends", "wb") as ends_file:  # noqa: PTH123
        ends_file.write(np.zeros(1, OFFSET).tobytes())
        for rows in chunks:
            texts = vocabulary.encode(list(chain.from_iterable(rows)))
            lengths = np.fromiter(map(len, texts), OFFSET, len(texts))
            ids = np.fromiter(chain.from_iterable(texts), ID, lengths.sum())
            fits = np.repeat(lengths.reshape(-1, sides).max(axis=1) < max_length, sides)  # END needs room too
            ids, lengths = ids[np.repeat(fits, lengths)], lengths[fits]
            used[np.repeat(np.arange(len(lengths)) % sides, lengths), ids] = True
            ids_file.write(ids.tobytes())
            ends_file.write((written + np.cumsum(lengths)).astype(OFFSET).tobytes())
            written += len(ids)
            too_long += int((~fits).sum()) // sides
        for file in (ids_file, ends_file):
            file.flush()
            os.fsync(file.fileno())
    return used, too_long


class EncodedCorpus:
    def __init__(self, stem: Path, sides: int) -> None:
        self._sides = sides
        try:
            self._ends = np.asarray(np.memmap(f"{stem}.ends", OFFSET, "r"))
            pieces = int(self._ends[-1])
            self._ids = (
                np.asarray(np.memmap(f"{stem}.ids", ID, "r", shape=pieces)) if pieces else np.zeros(1, ID)
            )
        except (FileNotFoundError, ValueError):
            raise ModelError(f"The encoded corpus {stem}.* is missing or damaged.") from None

    def lengths(self) -> np.ndarray:
        """[rows, sides], END included."""
        return np.diff(self._ends).astype(np.int32).reshape(-1, self._sides) + 1

    def lengths_of(self, rows: np.ndarray, side: int) -> np.ndarray:
        texts = rows * self._sides + side
        return self._ends[texts + 1] - self._ends[texts] + 1

    def read(self, rows: np.ndarray, side: int) -> np.ndarray:
        """int32 [rows, longest]: each text, END, then PAD."""
        lengths = self.lengths_of(rows, side)[:, None]
        columns = np.arange(lengths.max(initial=1))
        places = self._ends[rows * self._sides + side, None] + np.minimum(columns, lengths - 2)
        tail = np.where(columns == lengths - 1, END, PAD)
        return np.where(columns < lengths - 1, self._ids[places], tail).astype(np.int32)
