"""What the screens show of a run's event log, kept up as the log grows and bounded in size."""

import asyncio
import time
from collections import defaultdict, deque
from statistics import fmean

from tui.backend import (
    LARGEST,
    DirectionScores,
    EvaluationEvent,
    Event,
    EventReader,
    LogEvent,
    ProgressEvent,
    RunFolder,
    SampleEvent,
)

SLICE_SECONDS = 0.004
MOST_POINTS = 600
MOST_SAMPLES = 30
MOST_LOG_LINES = 100_000
METRICS = {"bleu": "BLEU", "chrf": "chrF", "round_trip": "round trip"}


def measure(direction: DirectionScores, metric: str, step: int) -> float | None:
    """Held-out pairs stand in for validation ones."""
    value: float | None = getattr(direction, metric)
    if metric == "chrf" and value is None and (scores := direction.held_out) and scores.kind == "pairs":
        return scores.network if step else scores.phrases
    return value


class Curve:
    """(step, value) points. Once there are too many, each becomes the mean of twice as many readings."""

    def __init__(self) -> None:
        self.points: list[tuple[float, float]] = []
        self._readings_a_point = 1
        self._readings_in_last = 1

    def add(self, step: int, value: float | None) -> None:
        if value is None or not 0 <= value <= LARGEST:
            return
        if self.points and self._readings_in_last < self._readings_a_point:
            self._readings_in_last += 1
            mean = self.points[-1][1]
            self.points[-1] = (step, mean + (value - mean) / self._readings_in_last)
            return
        if len(self.points) == MOST_POINTS:
            pairs = zip(self.points[::2], self.points[1::2], strict=True)
            self.points = [(last, (a + b) / 2) for (_, a), (last, b) in pairs]
            self._readings_a_point *= 2
        self.points.append((step, value))
        self._readings_in_last = 1

    def forget_after(self, step: int) -> None:
        while self.points and self.points[-1][0] > step:
            self.points.pop()
            self._readings_in_last = self._readings_a_point


class History:
    def __init__(self, run: RunFolder) -> None:
        self.losses: defaultdict[str, Curve] = defaultdict(Curve)
        self.scores: defaultdict[str, Curve] = defaultdict(Curve)  # the network's, over all directions
        self.speed = Curve()
        self.evaluation: EvaluationEvent | None = None
        self.samples: deque[SampleEvent] = deque(maxlen=MOST_SAMPLES)
        self.log: deque[tuple[float, int, str, str]] = deque(maxlen=MOST_LOG_LINES)  # time, step, level, text
        self.events_read = 0
        self._step = 0
        self._reader = EventReader(run)

    async def catch_up(self) -> None:
        """Read what is new, in slices so short that keys are answered in between."""
        while self._read_slice():
            await asyncio.sleep(SLICE_SECONDS)

    def headline_scores(self) -> dict[str, Curve]:
        """BLEU and chrF, or the round trip where there are no references."""
        scored = {name: self.scores[name] for name in ("BLEU", "chrF") if name in self.scores}
        return scored or dict(self.scores)

    def _read_slice(self) -> bool:
        deadline = time.monotonic() + SLICE_SECONDS
        try:
            for event in self._reader.new_events():
                self._take(event)
                if time.monotonic() > deadline:
                    return True
        except OSError:  # the run is gone, which its screen will say
            pass
        return False

    def _go_back_before(self, step: int) -> None:
        """Training has resumed from an earlier point: what came after it was lost."""
        for curve in (*self.losses.values(), *self.scores.values(), self.speed):
            curve.forget_after(step - 1)

    def _take(self, event: Event) -> None:
        self.events_read += 1
        match event:
            case LogEvent():
                self.log.append((event.time, event.step, event.level, event.message))
            case SampleEvent():
                self.samples.append(event)
            case ProgressEvent():
                if event.step <= self._step:
                    self._go_back_before(event.step)
                self._step = event.step
                for objective, loss in event.losses.items():
                    self.losses[objective.replace("_", "-")].add(event.step, loss)
                self.speed.add(event.step, event.tokens_per_second)
            case EvaluationEvent():
                self.evaluation = event
                if event.step == 0:  # of the phrases: the network starts, or starts over, after it
                    self._go_back_before(0)
                    return
                for metric, name in METRICS.items():
                    values = [measure(direction, metric, event.step) for direction in event.directions]
                    if known := [value for value in values if value is not None]:
                        self.scores[name].add(event.step, fmean(known))
