"""Detects misaligned sides: a line's length then follows its neighbour's translation."""

from typing import NamedTuple

import numpy as np

_WINDOW = 40
_FEWEST_ROWS = 15
_SHIFTS = np.array([0, 1, -1, 2, -2, 3, -3])
_REACH = _SHIFTS.max()
# Correlations of length. One window must be striking; a fair one must be borne out by the next.
_STRIKING, _FAIR, _MARGIN = 0.88, 0.6, 0.35


class Misalignment(NamedTuple):
    line: int
    shift: int  # the first side's row n matches the second side's row n + shift


class MisalignmentDetector:
    def __init__(self) -> None:
        self._waiting = np.zeros((3, 0), np.int64)  # line numbers, and the lengths of both sides
        self._candidate: Misalignment | None = None
        self._confirmed: Misalignment | None = None

    def add(self, lines: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
        if self._confirmed is None:
            self._waiting = np.hstack([self._waiting, np.stack([lines, first, second])])
            self._examine(_WINDOW)

    def finish(self) -> Misalignment | None:
        rest = self._waiting.shape[1] - 2 * _REACH
        if self._confirmed is None and rest >= _FEWEST_ROWS:
            self._examine(rest)
        return self._confirmed

    def _examine(self, window: int) -> None:
        size = max(0, self._waiting.shape[1] - 2 * _REACH) // window * window
        if not size:
            return
        lines, first, second = self._waiting
        self._waiting = self._waiting[:, size:]

        def windows(lengths: np.ndarray, shift: int) -> np.ndarray:
            # The root keeps one very long line from deciding a window.
            values = np.sqrt(lengths[_REACH + shift :][:size]).reshape(-1, window)
            values -= values.mean(axis=1, keepdims=True)
            return values / (np.linalg.norm(values, axis=1, keepdims=True) + 1e-6)

        fixed = windows(first, 0)
        fits = np.stack(
            [(fixed * windows(second, shift)).sum(axis=1) for shift in _SHIFTS]
        )  # [shifts, windows]
        best, shifts = fits.max(axis=0), _SHIFTS[fits.argmax(axis=0)]
        for index, fair in enumerate((best > _FAIR) & (best > fits[0] + _MARGIN)):
            found = Misalignment(int(lines[index * window]), int(shifts[index])) if fair else None
            if found and self._candidate and found.shift == self._candidate.shift:
                self._confirmed = self._candidate
                return
            if found and best[index] > _STRIKING:
                self._confirmed = found
                return
            self._candidate = found
