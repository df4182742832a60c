"""Scores of the averaged weights, and what follows from them: the best checkpoint, the engines, the verdict."""

import time

from tf_mumt.evaluation.selection import Evaluation
from tf_mumt.evaluation.verdict import remarks, shortcomings
from tf_mumt.runs.checkpoints import best_checkpoint, read_checkpoint, write_checkpoint
from tf_mumt.runs.engines import read_engines, write_engines
from tf_mumt.runs.folder import RunFolder
from tf_mumt.training.batches.prepared import PreparedData
from tf_mumt.training.callbacks.callback import Callback, Update
from tf_mumt.training.callbacks.timing import Timing
from tf_mumt.training.handover import earned_shares
from tf_mumt.training.reporting.em_gain import describe_em
from tf_mumt.training.reporting.journal import Journal
from tf_mumt.training.reporting.monitor import Monitor
from tf_mumt.training.reporting.summaries import Summaries
from tf_mumt.training.state import averaged_weights, for_translating
from tf_mumt.training.trainer import Trainer

SAMPLE_SECONDS = 15.0
TRAINING_AN_EVALUATION = 12  # under a budget in minutes, at least this many times its length
THOROUGH_COST = 4  # of the last evaluation, which tunes the guided search, against the others
FIRST_COST = 2.5  # of the first, which traces the searches


class Evaluating(Callback):
    def __init__(
        self,
        run: RunFolder,
        trainer: Trainer,
        data: PreparedData,
        journal: Journal,
        summaries: Summaries,
        timing: Timing,
    ) -> None:
        self._run, self._journal, self._summaries, self._timing = run, journal, summaries, timing
        self._model, self._state, self._train = trainer.model, trainer.state, trainer.config.train
        self._trainer = trainer
        self._monitor = Monitor(run, trainer.config, data)
        self._tunes = bool(trainer.config.model.lexicon_bias) and run.phrases.exists()
        self._pieces = data.pieces
        self._best: Evaluation | None = None  # of this launch
        self._faulty: set[str] = set()
        self._sampled = self._evaluated = time.monotonic()
        self._seconds = 0.0  # that the last evaluation took
        self._stored_best = self._score_to_beat()

    def after_update(self, update: Update) -> None:
        state, began = self._state, time.monotonic()
        due = int(state.progress * self._train.evaluations + 1e-9)
        affordable = began - self._evaluated >= TRAINING_AN_EVALUATION * self._seconds
        # One that was put off until just before the last would score nearly the same weights.
        affordable &= round(state.progress * self._train.evaluations) < self._train.evaluations
        lacks_evidence = self._trainer.stage.hand_over and state.earned is None
        if (
            state.finished
            or lacks_evidence
            or (due > state.evaluations and (affordable or state.budget.in_steps))
        ):
            state.evaluations = due
            self._evaluate(in_last_stage=update.stage == len(self._train.stages) - 1)
            self._evaluated = time.monotonic()
            cost = THOROUGH_COST if self._seconds else THOROUGH_COST / FIRST_COST
            self._seconds = self._evaluated - began
            self._timing.evaluation_seconds = self._seconds * (cost if self._tunes else 1)
        elif began - self._sampled >= SAMPLE_SECONDS:
            self._monitor.use(averaged_weights(self._model))
            self._sample()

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

    def _sample(self) -> None:
        self._journal.record(self._monitor.sample(self._state.step))
        self._sampled = time.monotonic()

    def _evaluate(self, in_last_stage: bool) -> None:
        state = self._state
        self._monitor.use(averaged_weights(self._model))
        evaluation = self._monitor.evaluate(thorough=state.finished)
        if state.metric not in (None, evaluation.metric):  # the scores so far are on another scale
            state.best_score, self._stored_best = None, 0.0
        state.metric = evaluation.metric
        best = evaluation.score > (state.best_score or 0.0)
        if best:
            self._best, state.best_score, state.best_step = evaluation, evaluation.score, state.step
            if evaluation.score >= self._stored_best:
                write_checkpoint(best_checkpoint(self._run), for_translating(self._model, state))
                self._choose_engines(evaluation)
        elif not best_checkpoint(self._run).exists():  # then the latest weights translate
            self._choose_engines(evaluation)
        state.evaluations_without_gain = (
            0 if best or not in_last_stage else state.evaluations_without_gain + 1
        )
        state.earned = earned_shares(
            evaluation, self._trainer.config.languages, state.evaluations_without_gain
        )
        self._journal.update(**state.for_status())
        self._journal.record(evaluation.to_event(state.step, best))
        self._journal.inform(f"Step {state.step:,}: {evaluation.describe()}{' (best so far)' * best}")
        self._summaries.write(state.step, evaluation.scalars())
        self._sample()
        if state.finished:
            if not self._best and state.best_step is not None:
                self._journal.inform(
                    f"The checkpoint of step {state.best_step:,} is still the best, so it goes on translating."
                    + " What follows is of the last weights." * (not self._tunes)
                )
            if self._tunes and not best and best_checkpoint(self._run).exists():
                self._tune_best()
            self._give_verdict(self._best or evaluation)
        elif in_last_stage:
            self._warn_of(evaluation)

    def _tune_best(self) -> None:
        checkpoint = read_checkpoint(best_checkpoint(self._run))
        self._monitor.use(checkpoint.arrays)
        self._best = self._monitor.evaluate(thorough=True)
        self._choose_engines(self._best)
        self._journal.record(self._best.to_event(checkpoint.state["step"], best=True))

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
        if self._run.phrases.exists():  # an earlier launch's weights may still be the best
            evaluation = evaluation.following(read_engines(self._run))
        passes = self._state.step * (self._train.batch_tokens or 0) / self._pieces
        reports = describe_em(self._run), evaluation.describe_engines()
        for message in filter(None, [*reports, *remarks(evaluation, passes)]):
            self._journal.inform(message)
        self._journal.forecast()
        found = shortcomings(evaluation, passes)
        for message in found:
            self._journal.warn(message)
        self._journal.update(shortcomings=tuple(found))
