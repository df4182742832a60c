"""Detects misaligned sides: a line's length then follows the translation of another line."""

from typing import NamedTuple

import numpy as np

FARTHEST = 500  # lines
_WINDOW = 40
_FEWEST_ROWS = 15
_NEAR = 3
_HISTORY = 4000  # rows that are kept, to find where a slip began
_MOST_SLIPS = 5
# Correlations of length. One window must be striking, and near; a fair one must be borne out by the next.
_STRIKING, _FAIR, _MARGIN = 0.88, 0.6, 0.35


class Misalignment(NamedTuple):
    line: int
    shift: int  # the first side's row n matches the second side's row n + shift


class MisalignmentDetector:
    def __init__(self) -> None:
        self._lines = np.zeros(0, np.int64)
        self._sides = np.zeros((2, 0))  # the roots of the lengths: one very long line must not decide
        self._examined = self._settled = 0  # rows; up to `settled`, the shift is known
        self._shift = 0
        self._candidate: int | None = None
        self._slips: list[Misalignment] = []

    def add(self, lines: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
        old = max(0, self._examined - _HISTORY)
        self._examined, self._settled = self._examined - old, max(0, self._settled - old)
        self._lines = np.hstack([self._lines[old:], lines])
        self._sides = np.hstack([self._sides[:, old:], np.sqrt([first, second])])
        self._examine(len(self._lines) - FARTHEST, _WINDOW)

    def finish(self) -> list[Misalignment]:
        """Each place from which the sides are off by another number of lines."""
        self._examine(len(self._lines), _WINDOW)
        if (rest := len(self._lines) - _NEAR - self._examined) >= _FEWEST_ROWS:
            self._examine(self._examined + rest, rest)
        return [slip for slip in self._slips if slip.shift]

    def _examine(self, end: int, window: int) -> None:
        while (count := (end - self._examined) // window) > 0:
            rows = self._examined + np.arange(count * window).reshape(count, window)
            self._examined += rows.size
            fixed = _standardised(self._sides[0, rows])
            fits = (fixed * _standardised(self._second(rows + self._shift))).sum(axis=1)
            for start, lengths, fit in zip(rows[:, 0].tolist(), fixed, fits.tolist(), strict=True):
                if fit + _MARGIN >= 1 or len(self._slips) == _MOST_SLIPS:
                    self._candidate = None
                elif (shift := self._better_shift(start, lengths, fit)) is not None:
                    self._slip(start + window, shift)
                    break

    def _better_shift(self, start: int, lengths: np.ndarray, fit: float) -> int | None:
        window = len(lengths)
        others = self._second(np.arange(start - FARTHEST, start + window + FARTHEST))
        sums, squares = (np.cumsum(np.append(0, values)) for values in (others, others**2))
        spread = squares[window:] - squares[:-window] - (sums[window:] - sums[:-window]) ** 2 / window
        fits = np.correlate(others, lengths) / np.sqrt(spread.clip(0) + 1e-3)  # [shifts]
        shifts = np.arange(-FARTHEST, FARTHEST + 1)
        distances = np.abs(shifts - self._shift)
        best = (fits - 1e-5 * distances).argmax()  # in text that repeats itself, the nearest
        shift, candidate = int(shifts[best]), self._candidate
        self._candidate = shift if fits[best] > max(_FAIR, fit + _MARGIN) else None
        striking = fits[best] > _STRIKING and abs(shift - self._shift) <= _NEAR
        return self._candidate if striking or shift == candidate else None

    def _slip(self, end: int, shift: int) -> None:
        """It starts at the row before which the old shift fits best, and after which the new one does."""
        first, gap = self._sides[0], shift - self._shift
        rows = np.arange(self._settled, max(self._settled + 1, end + min(gap, 0)))
        later = (rows - min(gap, 0)).clip(max=len(first) - 1)  # a side's extra lines have no partner
        scale = self._sides[1].mean() / (first.mean() + 1e-6)
        before = np.abs(scale * first[rows] - self._second(rows + self._shift))
        after = np.abs(scale * first[later] - self._second(later + shift))
        start = int(rows[np.cumsum(np.append(0, before - after)[:-1]).argmin()])
        self._slips.append(Misalignment(int(self._lines[start]), shift))
        self._shift, self._candidate, self._settled, self._examined = shift, None, start, end

    def _second(self, rows: np.ndarray) -> np.ndarray:
        return self._sides[1].take(rows, mode="clip")


def _standardised(windows: np.ndarray) -> np.ndarray:
    windows = windows - windows.mean(axis=1, keepdims=True)
    return windows / (np.linalg.norm(windows, axis=1, keepdims=True) + 1e-6)
