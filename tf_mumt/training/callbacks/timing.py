"""The run's clock, from which a budget in minutes gets its progress."""

import time
from dataclasses import replace

from tf_mumt.training.callbacks.callback import Callback, Update
from tf_mumt.training.reporting.journal import Journal, clock
from tf_mumt.training.state import State

EXIT_SECONDS = 3.0  # kept back from a budget in minutes, with the last evaluation's time


class Timing(Callback):
    def __init__(self, state: State, journal: Journal, started: float) -> None:
        self._state, self._journal = state, journal
        self._zero = started - state.seconds  # minutes add up across resumes
        self.evaluation_seconds = 0.0

    def seconds(self) -> float:
        return time.monotonic() - self._zero

    def progress_after_next_step(self) -> float:
        state = self._state
        if state.step == 0 and not state.budget.in_steps:
            return 0.0
        kept_back = self.evaluation_seconds + min(EXIT_SECONDS, state.budget.total / 20)
        return max(state.budget.progress(state.step + 1, self.seconds() + kept_back), state.progress)

    def after_update(self, update: Update) -> None:
        state = self._state
        state.seconds = self.seconds()
        if state.step == 1 and not state.budget.in_steps:
            state.budget = replace(state.budget, start=state.seconds)  # stages share what preparing left
            state.rushed = state.budget.start > state.budget.total / 2
            if state.rushed:
                self._journal.warn(
                    f"Preparing took {clock(state.budget.start)} of the {clock(state.budget.total)} that "
                    "train.minutes gives. Raise it and run the same command, and the stages will begin again."
                )
