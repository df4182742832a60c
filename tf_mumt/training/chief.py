"""The chief's duties between updates: the clock, reports, evaluations and checkpoints."""

import time
from dataclasses import replace

import numpy as np

from tf_mumt.errors import TrainingError
from tf_mumt.evaluation.selection import Evaluation
from tf_mumt.evaluation.verdict import remarks, shortcomings
from tf_mumt.model.batch import StepResult
from tf_mumt.runs.checkpoints import (
    Checkpoint,
    best_checkpoint,
    checkpoint_at,
    prune_checkpoints,
    read_checkpoint,
    write_checkpoint,
)
from tf_mumt.runs.engines import read_engines, write_engines
from tf_mumt.runs.events import EventReader, ProgressEvent
from tf_mumt.runs.folder import RunFolder
from tf_mumt.training.batches.prepared import PreparedData
from tf_mumt.training.reporting.journal import Journal, clock
from tf_mumt.training.reporting.meter import Meter
from tf_mumt.training.reporting.monitor import Monitor
from tf_mumt.training.reporting.summaries import Summaries
from tf_mumt.training.state import averaged_weights, for_resuming, for_translating
from tf_mumt.training.trainer import Trainer

REPORT_SECONDS = 2.0
SAMPLE_SECONDS = 15.0
TRAINING_AN_EVALUATION = 12  # under a budget in minutes, at least this many times its length
EXIT_SECONDS = 3.0  # kept back from a budget in minutes, with the last evaluation's time


class Chief:
    def __init__(
        self, run: RunFolder, trainer: Trainer, data: PreparedData, journal: Journal, started: float
    ) -> None:
        self._run = run
        self._trainer = trainer
        self._state = state = trainer.state
        self._train = trainer.config.train
        self._journal = journal
        self._zero = started - state.seconds  # minutes add up across resumes
        self._monitor = Monitor(run, trainer.config, data)
        self._summaries = Summaries(run)
        self._meter = Meter()
        self._pieces = data.pieces
        self._stage = -1  # of this launch's last update, which the progress may have left behind
        self._evaluation_seconds = 0.0
        self._best: Evaluation | None = None  # of this launch
        self._faulty: set[str] = set()
        self._reported = self._sampled = self._saved = self._evaluated = time.monotonic()
        self._stored_best = self._score_to_beat()
        self._publish()
        weights = sum(int(np.prod(weight.shape)) for weight in trainer.model.named_weights().values())
        journal.inform(
            f"{'Resuming at step ' + format(state.step, ',') if state.step else 'Starting'}: {weights:,} weights, "
            f"{data.vocabulary.size:,} pieces, {trainer.replicas} replica{'s' * (trainer.replicas > 1)}, "
            f"{self._train.precision}."
        )

    def _score_to_beat(self) -> float:
        """After a crash the stored best can be later, and better, than the checkpoint that was resumed."""
        state, path = self._state, best_checkpoint(self._run)
        if state.validation not in (None, self._monitor.fingerprint):
            self._journal.warn("The validation text has changed, so the best checkpoint is chosen afresh.")
            state.evaluations_without_gain = 0
        state.validation = self._monitor.fingerprint
        stored = read_checkpoint(path, ()).state if path.exists() else {}
        if stored.get("validation") == state.validation:
            return stored["best_score"]
        state.best_score = state.best_step = None
        return 0.0

    @property
    def out_of_patience(self) -> bool:
        return self._state.evaluations_without_gain >= (self._train.patience or np.inf)

    def progress_after_next_step(self) -> float:
        state = self._state
        if state.step == 0 and not state.budget.in_steps:
            return 0.0
        kept_back = self._evaluation_seconds + min(EXIT_SECONDS, state.budget.total / 20)
        return max(state.budget.progress(state.step + 1, self._seconds() + kept_back), state.progress)

    def note_step(self, result: StepResult, pieces: int, seconds: float) -> None:
        state = self._state
        if state.step == 1 and not state.budget.in_steps:
            state.budget = replace(state.budget, start=self._seconds())  # stages share what preparing left
            state.rushed = state.budget.start > state.budget.total / 2
            if state.rushed:
                self._journal.warn(
                    f"Preparing took {clock(state.budget.start)} of the {clock(state.budget.total)} that "
                    "train.minutes gives. Raise it and run the same command, and the stages will begin again."
                )
        if not result.applied and state.skipped_in_a_row == 1 and self._train.precision != "float16":
            self._journal.warn(f"Step {state.step:,} was skipped: its loss or gradient was not finite.")
        self._meter.add(result, pieces, seconds)
        stage = self._trainer.schedule.stage_index(state.progress)
        is_new, self._stage = stage != self._stage, stage
        if is_new:
            self._journal.inform(
                f"Stage {stage + 1} of {len(self._train.stages)}: {self._trainer.stage.name}."
            )
        if is_new or time.monotonic() - self._reported >= REPORT_SECONDS:
            self._report()

    def evaluate_and_save_if_due(self) -> None:
        state = self._state
        due = int(state.progress * self._train.evaluations + 1e-9)
        affordable = time.monotonic() - self._evaluated >= TRAINING_AN_EVALUATION * self._evaluation_seconds
        if state.finished or (due > state.evaluations and (affordable or state.budget.in_steps)):
            state.evaluations = due
            self._report()
            self._evaluate()
        elif time.monotonic() - self._sampled >= SAMPLE_SECONDS:
            self._monitor.use(averaged_weights(self._trainer.model))
            self._sample()
        if time.monotonic() - self._saved >= 60 * self._train.checkpoint_minutes:
            self._save()

    def end(self) -> None:
        self._report()
        self._save()
        if self._state.finished:
            early = self._state.progress < 1
            reason = f"{self._train.patience} evaluations in a row brought no gain" if early else None
            if missed := self._train.stages[self._stage + 1 :]:
                self._journal.warn(f"The budget ran out before the stage {missed[0].name} had an update.")
            self._journal.update(state="finished", stage=self._stage_name, seconds_left=None, reason=reason)
            self._journal.inform(
                f"Finished at step {self._state.step:,} after {clock(self._state.seconds)}"
                + (f": {reason}." if early else ".")
            )
        else:
            self._journal.update(state="stopped", seconds_left=None)
            self._journal.inform(f"Stopped and saved at step {self._state.step:,}. The same command resumes.")

    def already_finished(self) -> None:
        stages = [
            each.stage for each in EventReader(self._run).new_events() if isinstance(each, ProgressEvent)
        ]
        stage = stages[-1] if stages else self._trainer.stage.name
        self._journal.update(state="finished", stage=stage, seconds_left=None)
        self._journal.inform("This run has spent its budget. Raise train.minutes or train.steps to go on.")

    @property
    def _stage_name(self) -> str:
        return self._train.stages[self._stage].name

    def _seconds(self) -> float:
        return time.monotonic() - self._zero

    def _publish(self) -> None:
        fields = ("step", "progress", "seconds", "best_score", "best_step", "metric")
        self._journal.update(**{name: getattr(self._state, name) for name in fields})

    def _report(self) -> None:
        state, budget = self._state, self._state.budget
        state.seconds, self._reported = self._seconds(), time.monotonic()
        if (reading := self._meter.read()) is None:
            return
        left = max(budget.total - budget.spent(state.step, state.seconds), 0)
        self._journal.status = self._journal.status.model_copy(
            update={
                "stage": self._stage_name,
                "seconds_left": left * (reading.step_seconds if budget.in_steps else 1),
            }
        )
        self._publish()
        rates = {
            "tokens_per_second": round(reading.tokens_per_second),
            "learning_rate": self._trainer.learning_rate,
        }
        self._journal.record(
            ProgressEvent(
                step=state.step,
                stage=self._stage_name,
                progress=round(state.progress, 5),
                seconds=round(state.seconds, 1),
                losses=dict(reading.losses),
                tokens_per_second=rates["tokens_per_second"],
                learning_rate=rates["learning_rate"],
            )
        )
        self._journal.show_progress(reading.losses, reading.tokens_per_second)
        self._summaries.write(
            state.step, {f"loss/{name}": loss for name, loss in reading.losses.items()} | rates
        )

    def _sample(self) -> None:
        self._journal.record(self._monitor.sample(self._state.step))
        self._sampled = time.monotonic()

    def _evaluate(self) -> None:
        state, began = self._state, time.monotonic()
        self._monitor.use(averaged_weights(self._trainer.model))
        evaluation = self._monitor.evaluate()
        state.metric = evaluation.metric
        best = evaluation.score > (state.best_score or 0.0)
        if best:
            state.best_score, state.best_step = evaluation.score, state.step
            if evaluation.score >= self._stored_best:
                write_checkpoint(
                    best_checkpoint(self._run), _finite(for_translating(self._trainer.model, state))
                )
                self._choose_engines(evaluation)
        elif not best_checkpoint(self._run).exists():  # then the latest weights translate
            self._choose_engines(evaluation)
        in_last_stage = self._stage == len(self._train.stages) - 1
        state.evaluations_without_gain = (
            0 if best or not in_last_stage else state.evaluations_without_gain + 1
        )
        self._publish()
        self._journal.record(evaluation.to_event(state.step, best))
        self._journal.inform(f"Step {state.step:,}: {evaluation.describe()}{' (best so far)' * best}")
        self._summaries.write(state.step, evaluation.scalars())
        self._sample()
        if best:
            self._best = evaluation
        if state.finished:
            self._give_verdict(self._best or evaluation)
        elif in_last_stage:
            self._warn_of(evaluation)
        self._evaluated = time.monotonic()
        self._evaluation_seconds = self._evaluated - began

    def _choose_engines(self, evaluation: Evaluation) -> None:
        if self._run.phrases.exists():
            write_engines(self._run, evaluation.choice)

    def _warn_of(self, evaluation: Evaluation) -> None:
        """When the directions at fault change."""
        faulty = {direction.name for direction in evaluation.directions if direction.warnings()}
        if faulty != self._faulty:
            for warning in evaluation.warnings():
                self._journal.warn(warning)
        self._faulty = faulty

    def _give_verdict(self, evaluation: Evaluation) -> None:
        if not self._best and self._state.best_step is not None:
            self._journal.inform(
                f"The checkpoint of step {self._state.best_step:,} is still the best, so it goes on translating. "
                "What follows is of the last weights."
            )
        if self._run.phrases.exists():  # an earlier launch's weights may still be the best
            evaluation = evaluation.following(read_engines(self._run))
        passes = self._state.step * (self._train.batch_tokens or 0) / self._pieces
        for message in filter(None, [evaluation.describe_engines(), *remarks(evaluation, passes)]):
            self._journal.inform(message)
        found = shortcomings(evaluation, passes)
        for message in found:
            self._journal.warn(message)
        self._journal.update(shortcomings=tuple(found))

    def _save(self) -> None:
        state = self._state
        state.seconds = self._seconds()
        write_checkpoint(
            checkpoint_at(self._run, state.step), _finite(for_resuming(self._trainer.model, state))
        )
        prune_checkpoints(self._run, self._train.keep_checkpoints)
        self._saved = time.monotonic()


def _finite(checkpoint: Checkpoint) -> Checkpoint:
    if not all(np.isfinite(array).all() for array in checkpoint.arrays.values()):
        raise TrainingError("The weights have overflowed, so they were not saved. Lower train.learning_rate.")
    return checkpoint
