"""What the screens show of a run's event log, kept up as the log grows and bounded in size."""

import asyncio
import time
from collections import defaultdict, deque
from contextlib import suppress
from statistics import fmean
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from tui.backend import EventReader, RunFolder

SLICE_SECONDS = 0.004
MOST_POINTS = 600
MOST_SAMPLES = 30
MOST_LOG_LINES = 100_000
LARGEST = 1e15  # a value beyond this, like one that is not a number, has no place on a chart

Figure = Annotated[float, Field(ge=0, le=LARGEST)]


class Event(BaseModel):
    step: int = Field(ge=0, le=LARGEST)


class LogLine(Event):
    kind: Literal["log"]
    time: float = Field(ge=0, le=1e11)
    level: str = "info"
    message: str


class Progress(Event):
    kind: Literal["progress"]
    losses: dict[str, float | None] = {}
    tokens_per_second: float | None = None


class Direction(BaseModel):
    source: str
    target: str
    bleu: Figure | None = None
    chrf: Figure | None = None
    round_trip: Figure | None = None
    copy_rate: Figure | None = None
    wrong_language: Figure | None = None
    length_ratio: Figure | None = None
    warnings: list[str] = []


class Evaluation(Event):
    kind: Literal["evaluation"]
    directions: list[Direction] = []


class Sample(Event):
    kind: Literal["sample"]
    language: str
    via: str
    text: str
    latent: str
    reconstruction: str


KNOWN_EVENT: TypeAdapter[LogLine | Progress | Evaluation | Sample] = TypeAdapter(
    Annotated[LogLine | Progress | Evaluation | Sample, Field(discriminator="kind")]
)
METRICS = {"bleu": "BLEU", "chrf": "chrF", "round_trip": "round trip"}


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
        self.scores: defaultdict[str, Curve] = defaultdict(Curve)  # each the mean over the directions
        self.speed = Curve()
        self.evaluation: Evaluation | None = None
        self.samples: deque[Sample] = deque(maxlen=MOST_SAMPLES)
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
            for fields in self._reader.new_events():
                with suppress(ValidationError):  # damaged, or from a later version
                    self._take(KNOWN_EVENT.validate_python(fields))
                if time.monotonic() > deadline:
                    return True
        except OSError:  # the run is gone, which its screen will say
            pass
        return False

    def _take(self, event: LogLine | Progress | Evaluation | Sample) -> None:
        self.events_read += 1
        match event:
            case LogLine():
                self.log.append((event.time, event.step, event.level, event.message))
            case Sample():
                self.samples.append(event)
            case Progress():
                if event.step <= self._step:  # resumed from a checkpoint: what came after it was lost
                    for curve in (*self.losses.values(), *self.scores.values(), self.speed):
                        curve.forget_after(event.step - 1)
                self._step = event.step
                for objective, loss in event.losses.items():
                    self.losses[objective.replace("_", "-")].add(event.step, loss)
                self.speed.add(event.step, event.tokens_per_second)
            case Evaluation():
                self.evaluation = event
                for metric, name in METRICS.items():
                    values = [getattr(direction, metric) for direction in event.directions]
                    if known := [value for value in values if value is not None]:
                        self.scores[name].add(event.step, fmean(known))
