"""`decoding`'s limits and logit processors, in NumPy. A row is a hypothesis."""

import numpy as np

from tf_mumt.decoding.constants import BANNED, LENGTH_MARGIN, LENGTH_RATIO, LONGEST_PERIOD, LONGEST_STREAKS
from tf_mumt.text.pieces import END, FIRST_PLACEHOLDER, PAD, RESERVED

_RESERVED_IDS = np.arange(RESERVED)
_LONGEST_STREAKS = np.array(LONGEST_STREAKS)


def output_limits(source: np.ndarray, max_length: int) -> np.ndarray:
    return np.minimum(LENGTH_RATIO * (source != PAD).sum(axis=1) + LENGTH_MARGIN, max_length)


def allowances(source: np.ndarray) -> np.ndarray:
    """[batch, RESERVED]: how often each reserved piece may be written. END, which stops the search, is there once."""
    counts = (source[:, :, None] == _RESERVED_IDS).sum(axis=1)
    counts[:, :FIRST_PLACEHOLDER] = _RESERVED_IDS[:FIRST_PLACEHOLDER] == END
    return counts


class LogitProcessors:
    """The reserved piece filter and the repetition blocker. Most steps change neither, and cost little."""

    def __init__(self, source: np.ndarray, may_end: bool) -> None:
        self._left = allowances(source)
        self._left[:, END] = may_end
        self._spent = self._left <= 0
        self._recent = np.full((len(source), LONGEST_PERIOD), -1)  # the outputs 1, 2, ... steps ago
        self._streaks: np.ndarray | None = None  # while all are 0

    def ban(self, scores: np.ndarray) -> None:
        """In place, in scores [rows, outputs]."""
        np.copyto(scores[:, :RESERVED], BANNED, where=self._spent)
        if self._streaks is not None:
            rows, periods = np.nonzero(self._streaks >= _LONGEST_STREAKS)
            if len(rows):
                scores[rows, self._recent[rows, periods]] = BANNED

    def advance(self, choice: np.ndarray) -> None:
        """After one output for each row, as [rows, 1]."""
        if np.count_nonzero(choice < RESERVED):
            self._left -= choice == _RESERVED_IDS
            self._spent = self._left <= 0
        repeats = self._recent == choice
        if not np.count_nonzero(repeats):
            self._streaks = None
        else:
            self._streaks = repeats * (1 if self._streaks is None else self._streaks + 1)
        self._recent = np.concatenate((choice, self._recent[:, :-1]), axis=1)

    def keep(self, rows: np.ndarray) -> None:
        self._left, self._spent, self._recent = self._left[rows], self._spent[rows], self._recent[rows]
        if self._streaks is not None:
            self._streaks = self._streaks[rows]
