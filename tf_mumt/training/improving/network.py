"""The network is tuned on the corrections with its old data replayed, and kept as far as no direction suffers."""

import time
from collections.abc import Mapping
from dataclasses import asdict, replace

import numpy as np

from tf_mumt.config.settings import Config
from tf_mumt.config.train import Stage
from tf_mumt.languages import Direction
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.model.loading import assign_weights, load_model
from tf_mumt.runs.checkpoints import (
    AVERAGE,
    Checkpoint,
    DamagedCheckpoint,
    best_checkpoint,
    checkpoint_at,
    chosen_checkpoint,
    newest_first,
    prune_checkpoints,
    read_checkpoint,
    write_checkpoint,
)
from tf_mumt.runs.engines import read_engines
from tf_mumt.runs.events import ProgressEvent
from tf_mumt.runs.folder import RunFolder
from tf_mumt.smt.system import Rows
from tf_mumt.training.batches.prepared import PreparedData
from tf_mumt.training.chief import EXIT_SECONDS, REPORT_SECONDS
from tf_mumt.training.distribute.cluster import Cluster
from tf_mumt.training.distribute.interruptions import Interruptions
from tf_mumt.training.distribute.precision import multiplies_bfloat16
from tf_mumt.training.distribute.strategy import default_replicas, gpu_count, make_strategy
from tf_mumt.training.improving.guard import Guard, describe
from tf_mumt.training.improving.record import Record
from tf_mumt.training.improving.replay import Replay, encode_corrections
from tf_mumt.training.initial_model import new_model
from tf_mumt.training.preparing.shortlist import learn_shortlist
from tf_mumt.training.reporting.journal import Journal
from tf_mumt.training.reporting.meter import Meter
from tf_mumt.training.reporting.monitor import Monitor
from tf_mumt.training.state import WEIGHT, averaged_weights, for_resuming
from tf_mumt.training.trainer import Trainer
from tf_mumt.translation.translator import Translator

STAGE = "tuning"
RATE = 0.3  # of the last stage's
SHARES = (1.0, 0.5, 0.25)  # of the way from the old weights to the tuned ones, in turn (Wortsman et al. 2022)
LEAST_STEPS = 3  # so that the corrections are seen, however short the budget


class Tuning:
    """Until `keep` has checked the tuned weights, the run's best checkpoint has the old ones."""

    def __init__(
        self,
        run: RunFolder,
        config: Config,
        old: PreparedData,
        pairs: Mapping[Direction, Rows],
        journal: Journal,
    ) -> None:
        self._run, self._config, self._journal = run, config, journal
        self._before = chosen_checkpoint(run)
        old = replace(old, vocabulary_mask=old.vocabulary_mask | self._before.arrays["writable"])
        corrections = encode_corrections(run, config, old, pairs)
        self._data = replace(corrections, corpora=[*old.corpora, *corrections.corpora])

        journal.begin("building the model")
        config, resumed = _for_tuning(config), _newest(run)
        with make_strategy(default_replicas(config, Cluster()), Cluster()).scope():
            model = new_model(config, self._data)
            assign_weights(model, *((resumed.arrays, WEIGHT) if resumed else (self._before.arrays, AVERAGE)))
        self._trainer = Trainer(model, self._data, Cluster(), resumed)
        self._trainer.batches = self._replay = Replay(old, corrections, config)
        self.state, self._meter = self._trainer.state, Meter()
        self._first_step = self._before.state["step"]

        journal.begin("scoring the network on the old text")
        began = time.monotonic()
        # Rescoring all these lines twice would take the whole budget, so the engines share what `both` may lose.
        both = read_engines(run).both
        spent = {(a, b): loss for a, b, loss in Record.read(run).phrase_losses if (a, b) in both}
        self._guard = Guard(run, Translator.from_model(*load_model(run)[:3]), 1, spent=spent)
        self._kept_back = 2 * (time.monotonic() - began) + EXIT_SECONDS

    def tune(self, seconds: float, started: float, interruptions: Interruptions) -> None:
        """Until `seconds` have been spent over all launches, or it is asked to stop."""
        state, zero = self.state, started - self.state.seconds
        first, reached = time.monotonic() - zero, 0.0 if state.finished else state.progress
        left = max(seconds - self._kept_back - first, 1e-9)
        state.finished, state.progress = False, reached
        reported = saved = time.monotonic()
        while not interruptions.signal and (state.progress < 1 or state.step < LEAST_STEPS):
            began, self._replay.progress = time.monotonic(), state.progress
            result, pieces, _ = self._trainer.update(np.zeros(1))
            now = time.monotonic()
            self._meter.add(result, pieces, now - began)
            state.seconds = now - zero
            state.progress = min(reached + (1 - reached) * (state.seconds - first) / left, 1.0)
            if now - reported >= REPORT_SECONDS or state.progress == 1:
                self._report(max(seconds - state.seconds, 0))
                reported = now
            if now - saved >= 60 * self._config.train.checkpoint_minutes:
                self.save()
                saved = now
        self.save()

    def keep(self) -> None:
        run, journal, data = self._run, self._journal, self._data
        if data.shortlist:
            data = replace(data, shortlist=learn_shortlist(data.corpora, data.vocabulary_mask))
        journal.begin("checking the tuned network on the old text")
        model = EncoderDecoder(self._config.model, data.vocabulary_mask)
        model.shortlist = data.shortlist
        translator = Translator.from_model(model, data.vocabulary, self._config)
        tuned, old = averaged_weights(self._trainer.model), self._before.arrays
        for share in SHARES:
            weights = {name: old[name] + share * (array - old[name]) for name, array in tuned.items()}
            assign_weights(model, weights, AVERAGE)
            if self._guard.holds(changes := self._guard.changes(translator)):
                break
        else:
            journal.warn(f"The network stays as it was, since tuning harmed it. {describe(changes)}")
            return
        monitor, step = Monitor(run, self._config, data), self._first_step + self.state.step
        monitor.use(weights)
        evaluation = monitor.evaluate()
        if run.phrases.exists():  # each direction keeps its engine
            evaluation = evaluation.following(read_engines(run))
        if data.shortlist:
            data.shortlist.save(run.shortlist)
        state = asdict(replace(self.state, step=step, best_score=evaluation.score, best_step=step))
        write_checkpoint(
            best_checkpoint(run), Checkpoint({"writable": data.vocabulary_mask, **weights}, state)
        )
        journal.record(evaluation.to_event(step, best=True))
        journal.update(best_score=evaluation.score, best_step=step, metric=evaluation.metric)
        journal.inform(f"The network was tuned for {self.state.step:,} updates. {describe(changes)}")

    def save(self) -> None:
        write_checkpoint(
            checkpoint_at(self._run, self.state.step), for_resuming(self._trainer.model, self.state)
        )
        prune_checkpoints(self._run, 1)

    def _report(self, seconds_left: float) -> None:
        state, reading = self.state, self._meter.read()
        assert reading is not None
        where = {"step": self._first_step + state.step, "stage": STAGE, "progress": round(state.progress, 5)}
        self._journal.update(**where, seconds=state.seconds, seconds_left=seconds_left)
        self._journal.record(
            ProgressEvent(
                **where,
                seconds=round(state.seconds, 1),
                losses=dict(reading.losses),
                tokens_per_second=round(reading.tokens_per_second),
                learning_rate=self._trainer.learning_rate,
            )
        )
        self._journal.show_progress(reading.losses, reading.tokens_per_second)


def _for_tuning(config: Config) -> Config:
    """One stage like the last, for this machine, which need not be the one that trained the run."""
    last = config.train.stages[-1]
    objectives = last.objectives | {"supervised": last.objectives.get("supervised") or 0.4}
    changes: dict[str, object] = {
        "stages": (Stage(name=STAGE, objectives=objectives, rate=RATE * last.rate),)
    }
    if not gpu_count():
        changes["precision"] = "bfloat16" if multiplies_bfloat16() else "float32"
    return config.model_copy(update={"train": config.train.model_copy(update=changes)})


def _newest(run: RunFolder) -> Checkpoint | None:
    try:
        return next(map(read_checkpoint, newest_first(run)), None)
    except DamagedCheckpoint:  # tuning is short, and can begin again
        for path in newest_first(run):
            path.unlink()
        return None
