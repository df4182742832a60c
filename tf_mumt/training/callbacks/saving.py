"""Checkpoints to resume from."""

import time

from tf_mumt.runs.checkpoints import checkpoint_at, prune_checkpoints, write_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.training.callbacks.callback import Callback, Update
from tf_mumt.training.callbacks.timing import Timing
from tf_mumt.training.state import for_resuming
from tf_mumt.training.trainer import Trainer


class Saving(Callback):
    def __init__(self, run: RunFolder, trainer: Trainer, timing: Timing) -> None:
        self._run, self._trainer, self._timing = run, trainer, timing
        self._train = trainer.config.train
        self._saved = time.monotonic()

    def after_update(self, update: Update) -> None:
        if time.monotonic() - self._saved >= 60 * self._train.checkpoint_minutes:
            self._save()

    def at_end(self) -> None:
        self._save()

    def _save(self) -> None:
        state = self._trainer.state
        state.seconds = self._timing.seconds()
        write_checkpoint(checkpoint_at(self._run, state.step), for_resuming(self._trainer.model, state))
        prune_checkpoints(self._run, self._train.keep_checkpoints)
        self._saved = time.monotonic()
