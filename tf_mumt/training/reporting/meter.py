"""Losses and speed, averaged between one report and the next."""

from typing import NamedTuple

import numpy as np

from tf_mumt.config.train import OBJECTIVES
from tf_mumt.model.batch import StepResult


class Reading(NamedTuple):
    losses: dict[str, float]
    tokens_per_second: float


class Meter:
    def __init__(self) -> None:
        self._losses: list[np.ndarray] = []
        self._pieces = 0
        self._seconds = 0.0

    def add(self, result: StepResult, pieces: int, seconds: float) -> None:
        self._losses.append(result.losses if result.applied else np.zeros(len(OBJECTIVES)))
        self._pieces += pieces
        self._seconds += seconds

    def read(self) -> Reading | None:
        """Of the steps since the last reading, if there were any."""
        if not self._losses:
            return None
        by_objective = zip(OBJECTIVES, np.transpose(self._losses), strict=True)
        # A term is 0 in a step that had no rows for it.
        losses: dict[str, float] = {
            name: round(float(x[x > 0].mean()), 4) for name, x in by_objective if (x > 0).any()
        }
        reading = Reading(losses, self._pieces / self._seconds)
        self._losses, self._pieces, self._seconds = [], 0, 0.0
        return reading
