"""A run's present state, small enough to poll."""

from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from tf_mumt.errors import ModelError
from tf_mumt.files.atomic import write_text
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.forecasts import Forecast
from tf_mumt.runs.lock import is_locked

State = Literal["running", "stopped", "finished", "failed", "dead"]
# What `stage` says before the first update.
CHECKING, PREPARING, STARTING = "checking", "preparing", "starting"
_OF_PREPARING = ("activity", "preparing_progress", "preparing_seconds_left")


class Status(BaseModel):
    state: State = "running"
    languages: tuple[str, ...] = ()
    stage: str = CHECKING
    step: int = 0
    progress: float = 0.0  # of the budget, 0 to 1
    seconds: float = 0.0
    seconds_left: float | None = None
    best_score: float | None = None
    best_step: int | None = None
    metric: str | None = None  # what best_score measures
    forecasts: tuple[Forecast, ...] = ()
    reason: str | None = None  # why the run failed or ended early
    shortcomings: tuple[str, ...] = ()  # of a finished run that has learnt little
    updated: float = 0.0
    # Only while the run is preparing:
    activity: str | None = None  # such as "aligning de and hsb"
    preparing_progress: float | None = None  # 0 to 1
    preparing_seconds_left: float | None = None

    @property
    def is_preparing(self) -> bool:
        return self.state == "running" and self.stage == PREPARING

    def changed(self, **changes: Any) -> "Status":
        """What it says of preparing lasts no longer than preparing does."""
        status = self.model_copy(update=changes)
        return status if status.is_preparing else status.model_copy(update=dict.fromkeys(_OF_PREPARING))


def write_status(run: RunFolder, status: Status) -> None:
    write_text(run.status, status.model_dump_json(indent=1) + "\n")


def read_status(run: RunFolder) -> Status:
    """The stored status; `dead` if it says running while no trainer holds the run."""
    alive = is_locked(run)  # asked first: a trainer writes its last status before it lets go
    try:
        status = Status.model_validate(run.read_json(run.status)) if run.status.exists() else Status()
    except ValidationError as error:
        raise ModelError(f"{run.status} is damaged: {error.errors()[0]['msg']}.", file=run.status) from None
    if status.state == "running" and not alive and not is_locked(run):
        return status.changed(state="dead", seconds_left=None)
    return status
