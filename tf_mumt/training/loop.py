"""The training loop. Every worker updates; the chief alone reads the clock and has callbacks."""

import signal
import textwrap
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tf_mumt.config.settings import Config
from tf_mumt.errors import TrainingError, is_out_of_memory
from tf_mumt.runs.events import EventReader, ProgressEvent
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.settings import read_config, write_config
from tf_mumt.runs.status import STARTING
from tf_mumt.training.batches.prepared import PreparedData, open_prepared
from tf_mumt.training.callbacks.callback import Callback, Update
from tf_mumt.training.callbacks.evaluating import Evaluating
from tf_mumt.training.callbacks.reporting import Reporting
from tf_mumt.training.callbacks.saving import Saving
from tf_mumt.training.callbacks.timing import Timing
from tf_mumt.training.distribute.cluster import Cluster
from tf_mumt.training.distribute.gpus import why_no_gpu
from tf_mumt.training.distribute.interruptions import STOP_FILE_SIGNAL, Interruptions, Watchdog
from tf_mumt.training.distribute.precision import multiplies_bfloat16
from tf_mumt.training.distribute.strategy import default_replicas, gpu_count, make_strategy
from tf_mumt.training.initial_model import initial_model
from tf_mumt.training.preparing.sizing import sized_from_data
from tf_mumt.training.reporting.journal import Journal
from tf_mumt.training.reporting.summaries import Summaries
from tf_mumt.training.trainer import Trainer

MOST_SKIPPED_IN_A_ROW = 25  # float16 may need 15 to find its loss scale
START_GRACE_SECONDS = 120  # for importing, restoring and tracing, on top of the timeout


class SyncFlags(NamedTuple):
    """What workers tell each other with each step. It is summed, so all but the chief send zero progress."""

    progress: float = 0.0
    out_of_patience: float = 0.0
    asked_to_stop: float = 0.0
    signalled: float = 0.0


def run_updates(
    run: RunFolder,
    config: Config,
    cluster: Cluster,
    journal: Journal,
    interruptions: Interruptions,
    started: float,
) -> None:
    def give_up(reason: str) -> None:
        journal.fail(reason)
        journal.show(f"mumt: {reason}")

    watchdog = Watchdog(config.distribute.timeout_seconds if cluster.workers > 1 else None, give_up)
    try:
        with watchdog.waiting(START_GRACE_SECONDS):
            trainer, data = _start(run, config, cluster, journal, interruptions)
        if not _take_budget(trainer):
            _report_spent_budget(run, trainer, journal)
            return
        timing, callbacks = None, []
        if cluster.is_chief:
            timing, summaries = Timing(trainer.state, journal, started), Summaries(run)
            evaluating = Evaluating(run, trainer, data, journal, summaries, timing)
            reporting = Reporting(trainer, data, journal, summaries, timing)
            callbacks = [timing, reporting, evaluating, Saving(run, trainer, timing)]
        _Loop(trainer, timing, callbacks, cluster, interruptions, watchdog).run()
    except tf.errors.OpError as error:
        if cluster.workers == 1 or is_out_of_memory(error):
            raise
        raise TrainingError(
            "Contact with another worker was lost, or a step failed. Start all workers again to resume. "
            f"TensorFlow's {type(error).__name__} says: {textwrap.shorten(error.message[-4000:], 600)}"
        ) from None


def sized_for_devices(config: Config, data: PreparedData, cluster: Cluster) -> Config:
    """For the replicas that will train, which may be fewer than the machine has room for."""
    replicas = config.distribute.replicas or default_replicas(config, cluster)
    return sized_from_data(config, data, replicas, min(replicas, gpu_count()) * cluster.workers)


def _start(
    run: RunFolder,
    config: Config,
    cluster: Cluster,
    journal: Journal,
    interruptions: Interruptions,
) -> tuple[Trainer, PreparedData]:
    if not gpu_count() and (cause := why_no_gpu(tf.test.is_built_with_cuda())):
        journal.warn(f"The network trains on the CPU. {cause}")
    if cluster.is_chief:
        config = sized_for_devices(config, open_prepared(run), cluster)
        write_config(run, config)
        if config.train.precision != "float32" and not (gpu_count() or multiplies_bfloat16()):
            journal.warn(
                f"{config.train.precision} may be slow on this CPU. Try --set train.precision=float32."
            )
        journal.update(stage=STARTING)  # the other workers wait for this
    journal.begin("building the model")
    strategy = make_strategy(read_config(run).distribute.replicas or 1, cluster)
    interruptions.reclaim_sigterm()
    # Only now that all have met is it certain that the chief has written this launch's settings.
    config, data = read_config(run), open_prepared(run)
    with strategy.scope():
        model, checkpoint = initial_model(run, config, data)
    return Trainer(model, data, cluster, checkpoint), data


def _take_budget(trainer: Trainer) -> bool:
    """Whether there is any left. A finished run goes on if this launch gives it more."""
    state = trainer.state
    reached = 0.0 if state.rushed else state.progress
    budget = trainer.schedule.continued(state.budget, state.step, state.seconds, reached)
    if budget != state.budget and budget.spent(state.step, state.seconds) < budget.total:
        state.finished, state.rushed, state.evaluations_without_gain = False, False, 0
        state.progress = budget.start_progress
        state.evaluations = int(state.progress * trainer.config.train.evaluations)
    state.budget = budget
    return not state.finished


def _report_spent_budget(run: RunFolder, trainer: Trainer, journal: Journal) -> None:
    stages = [each.stage for each in EventReader(run).new_events() if isinstance(each, ProgressEvent)]
    stage = stages[-1] if stages else trainer.stage.name
    journal.update(state="finished", stage=stage, seconds_left=None, **trainer.state.for_status())
    journal.inform("This run has spent its budget. Raise train.minutes or train.steps to go on.")


@dataclass
class _Loop:
    trainer: Trainer
    timing: Timing | None
    callbacks: Sequence[Callback]
    cluster: Cluster
    interruptions: Interruptions
    watchdog: Watchdog

    def run(self) -> None:
        state, interruptions = self.trainer.state, self.interruptions
        grace, flags = START_GRACE_SECONDS, SyncFlags()
        while not (self.cluster.workers == 1 and interruptions.signal):
            with self.watchdog.waiting(grace):
                update, flags = self._update()
            grace, state.progress = 0, flags.progress
            state.finished = state.progress >= 1 or bool(flags.out_of_patience)
            for callback in self.callbacks:
                callback.after_update(update)
            if state.finished or flags.asked_to_stop:
                break
        if state.finished:
            interruptions.signal = 0
        elif flags.signalled:
            interruptions.signal = interruptions.signal or signal.SIGTERM
        for callback in reversed(self.callbacks):
            callback.at_end()

    def _update(self) -> tuple[Update, SyncFlags]:
        trainer, state, received = self.trainer, self.trainer.state, self.interruptions.signal
        patience = trainer.config.train.patience or np.inf
        mine = SyncFlags(
            progress=self.timing.progress_after_next_step() if self.timing else 0.0,
            out_of_patience=self.cluster.is_chief and state.evaluations_without_gain >= patience,
            asked_to_stop=bool(received),
            signalled=received not in (0, STOP_FILE_SIGNAL),
        )
        began, stage = time.monotonic(), trainer.schedule.stage_index(state.progress)
        result, pieces, summed = trainer.update(np.array(mine, np.float64))
        state.skipped_in_a_row = 0 if result.applied else state.skipped_in_a_row + 1
        if state.skipped_in_a_row >= MOST_SKIPPED_IN_A_ROW:
            raise TrainingError(
                f"The loss or its gradient was not finite in {state.skipped_in_a_row} steps in a row, up to step "
                f"{state.step:,}. None of them changed the weights. Lower train.learning_rate, or set "
                "train.precision to float32."
            )
        return Update(result, pieces, time.monotonic() - began, stage), SyncFlags(*summed.tolist())
