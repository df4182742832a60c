"""Stages, losses and speed, for the status, the event log and TensorBoard."""

import time

import numpy as np

from tf_mumt.runs.events import ProgressEvent
from tf_mumt.training.batches.prepared import PreparedData
from tf_mumt.training.callbacks.callback import Callback, Update
from tf_mumt.training.callbacks.timing import Timing
from tf_mumt.training.reporting.journal import Journal, clock
from tf_mumt.training.reporting.meter import Meter
from tf_mumt.training.reporting.summaries import Summaries
from tf_mumt.training.trainer import Trainer

REPORT_SECONDS = 2.0


class Reporting(Callback):
    def __init__(
        self, trainer: Trainer, data: PreparedData, journal: Journal, summaries: Summaries, timing: Timing
    ) -> None:
        self._trainer, self._journal, self._summaries, self._timing = trainer, journal, summaries, timing
        self._state, self._train = trainer.state, trainer.config.train
        self._meter, self._reported = Meter(), time.monotonic()
        self._stage = -1  # of this launch's last update
        self._stage_began = 0, 0.0  # the step and the seconds after its first update, which compiles
        step = self._state.step
        weights = sum(int(np.prod(weight.shape)) for weight in trainer.model.named_weights().values())
        journal.update(**self._state.for_status())
        journal.inform(
            f"{f'Resuming at step {step:,}' if step else 'Starting'}: {weights:,} weights, "
            f"{data.vocabulary.size:,} pieces, {trainer.replicas} replica{'s' * (trainer.replicas > 1)}, "
            f"{self._train.precision}."
        )

    def after_update(self, update: Update) -> None:
        state = self._state
        if state.skipped_in_a_row == 1 and self._train.precision != "float16":
            self._journal.warn(f"Step {state.step:,} was skipped: its loss or gradient was not finite.")
        self._meter.add(update.result, update.pieces, update.seconds)
        is_new, self._stage = update.stage != self._stage, update.stage
        if is_new:
            self._stage_began = state.step, state.seconds
            self._journal.inform(f"Stage {self._stage + 1} of {len(self._train.stages)}: {self._stage_name}.")
        if is_new or state.finished or time.monotonic() - self._reported >= REPORT_SECONDS:
            self._report()

    def at_end(self) -> None:
        state, journal = self._state, self._journal
        self._report()
        if not state.finished:
            journal.update(state="stopped", seconds_left=None, **state.for_status())
            journal.inform(f"Stopped and saved at step {state.step:,}. The same command resumes.")
            return
        reason = (
            f"{self._train.patience} evaluations in a row brought no gain" if state.progress < 1 else None
        )
        if missed := self._train.stages[self._stage + 1 :]:
            journal.warn(f"The budget ran out before the stage {missed[0].name} had an update.")
        journal.update(state="finished", seconds_left=None, reason=reason, **state.for_status())
        journal.inform(
            f"Finished at step {state.step:,} after {clock(state.seconds)}"
            + (f": {reason}." if reason else ".")
        )

    @property
    def _stage_name(self) -> str:
        return self._train.stages[self._stage].name

    def _report(self) -> None:
        state = self._state
        self._reported = time.monotonic()
        if (reading := self._meter.read()) is None:
            return
        seconds_left = state.budget.seconds_left(state.step, state.seconds, self._stage_began)
        if seconds_left is not None:  # the last evaluation is still to come
            seconds_left = max(seconds_left, self._timing.evaluation_seconds)
        self._journal.update(stage=self._stage_name, seconds_left=seconds_left, **state.for_status())
        speed, rate = round(reading.tokens_per_second), self._trainer.learning_rate
        self._journal.record(
            ProgressEvent(
                step=state.step,
                stage=self._stage_name,
                progress=round(state.progress, 5),
                seconds=round(state.seconds, 1),
                losses=dict(reading.losses),
                tokens_per_second=speed,
                learning_rate=rate,
            )
        )
        self._journal.show_progress(reading.losses, reading.tokens_per_second)
        losses = {f"loss/{name}": loss for name, loss in reading.losses.items()}
        self._summaries.write(state.step, losses | {"tokens_per_second": speed, "learning_rate": rate})
