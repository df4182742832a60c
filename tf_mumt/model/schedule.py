"""From the budget spent to the stage and the learning rate."""

from dataclasses import dataclass
from itertools import accumulate

from tf_mumt.config.train import DEFAULT_MINUTES, Stage, TrainConfig

FINAL_RATES = {"adam": 0.1, "muon": 0.02}  # of the peak


@dataclass(frozen=True)
class Budget:
    """Progress runs from `start_progress` at `start` to 1 at `total`, in steps or in seconds."""

    in_steps: bool
    total: float
    start: float = 0.0
    start_progress: float = 0.0

    @classmethod
    def of(cls, train: TrainConfig) -> "Budget":
        return cls(train.steps is not None, train.steps or 60 * (train.minutes or DEFAULT_MINUTES))

    def spent(self, step: int, seconds: float) -> float:
        return step if self.in_steps else seconds

    def seconds_left(self, step: int, seconds: float, since: tuple[int, float]) -> float | None:
        """Steps go at the clock's pace `since` a step and its time, so that evaluating and saving count too."""
        left = max(self.total - self.spent(step, seconds), 0)
        if not self.in_steps:
            return left
        return left * (seconds - since[1]) / (step - since[0]) if step > since[0] else None

    def progress(self, step: int, seconds: float) -> float:
        spent = self.spent(step, seconds)
        if spent >= self.total:
            return 1.0
        done = max(spent - self.start, 0) / (self.total - self.start)
        return self.start_progress + (1 - self.start_progress) * done


class Schedule:
    def __init__(self, train: TrainConfig) -> None:
        self._train = train
        self.stages = stages = train.stages
        total = sum(stage.share for stage in stages)
        self._starts = [share / total for share in accumulate((s.share for s in stages[:-1]), initial=0.0)]

    def stage_index(self, progress: float) -> int:
        return sum(progress >= start for start in self._starts) - 1

    def stage(self, progress: float) -> Stage:
        return self.stages[self.stage_index(progress)]

    def stage_start(self, progress: float) -> float:
        return self._starts[self.stage_index(progress)]

    def learning_rate(self, step: int, progress: float) -> float:
        """A linear warm-up, then level, then down over the last stage."""
        warm = min((step + 1) / max(self._train.warmup_steps, 1), 1.0)
        falling = max(progress - self._starts[-1], 0) / (1 - self._starts[-1])
        peak = (self._train.learning_rate or 0.0) * self.stage(progress).rate
        return peak * warm * (1 - (1 - FINAL_RATES[self._train.optimizer or "adam"]) * falling)

    def continued(self, old: Budget, step: int, seconds: float, progress: float) -> Budget:
        """The budget from here on. If it was changed, the run still never goes back to an earlier stage."""
        new = Budget.of(self._train)
        if (new.in_steps, new.total) == (old.in_steps, old.total):
            return old
        spent = new.spent(step, seconds)
        restart = max(self.stage_start(progress), min(progress, spent / new.total))
        return Budget(new.in_steps, new.total, spent, restart)
