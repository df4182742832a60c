"""What the training loop tells its callbacks."""

from typing import NamedTuple

from tf_mumt.model.batch import StepResult


class Update(NamedTuple):
    result: StepResult
    pieces: int
    seconds: float
    stage: int  # its place in train.stages; the run's progress may already be in the next


class Callback:
    def after_update(self, update: Update) -> None:
        pass

    def at_end(self) -> None:
        """The run has finished or was asked to stop. Callbacks end in reverse order."""
