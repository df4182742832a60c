"""The event log: one JSON object a line, only ever appended to.

The classes' fields are the JSON's. Their bounds are checked on reading alone, so that no figure ends a run.
After a crash, training resumes from a checkpoint, so `step` can go back.
"""

import json
import os
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from tf_mumt.runs.engines import Engine
from tf_mumt.runs.folder import RunFolder

LARGEST = 1e15  # a figure beyond this is damage
Figure = Annotated[float, Field(ge=0, le=LARGEST)]


@dataclass(frozen=True, kw_only=True)
class _Stamped:
    time: Annotated[float, Field(ge=0, le=1e11)] = field(default_factory=lambda: round(time.time(), 3))
    step: Annotated[int, Field(ge=0, le=LARGEST)]


@dataclass(frozen=True, kw_only=True)
class LogEvent(_Stamped):
    kind: Literal["log"] = "log"
    level: str = "info"  # or warning, or error
    message: str


@dataclass(frozen=True, kw_only=True)
class ProgressEvent(_Stamped):
    kind: Literal["progress"] = "progress"
    stage: str | None = None
    progress: float | None = None
    seconds: float | None = None
    losses: dict[str, float | None] = field(default_factory=dict)  # by objective
    tokens_per_second: float | None = None
    learning_rate: float | None = None


@dataclass(frozen=True, kw_only=True)
class HeldOutScores:
    """The chrF of each engine, and of copying the source, on the same held-out lines."""

    kind: Literal["validation", "pairs", "synthetic"]  # the last: real lines, back-translated by each engine
    lines: int
    books: tuple[str, ...] = ()  # that the lines are from, if those were held out whole
    copy: Figure
    phrases: Figure | None = None
    network: Figure | None = None
    both: Figure | None = (
        None  # the phrases', plus what the network adds; None if the network is not fit for it
    )


@dataclass(frozen=True, kw_only=True)
class DirectionScores:
    source: str
    target: str
    bleu: Figure | None = None  # this and chrF need references
    chrf: Figure | None = None
    round_trip: Figure | None = None
    copy_rate: Figure | None = None
    wrong_language: Figure | None = None
    distinct: Figure | None = None
    length_ratio: Figure | None = None
    looping: Figure | None = None
    warnings: tuple[str, ...] = ()  # of `engine`, which need not be the one that the figures measure
    engine: Engine | None = None  # the one that `auto` takes
    held_out: HeldOutScores | None = None


@dataclass(frozen=True, kw_only=True)
class EvaluationEvent(_Stamped):
    """Its figures are the phrase-based translator's at step 0, and the network's at every later step."""

    kind: Literal["evaluation"] = "evaluation"
    best: bool = False
    metric: str | None = None
    score: float | None = None
    directions: tuple[DirectionScores, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SampleEvent(_Stamped):
    """The E-step's view of one sentence."""

    kind: Literal["sample"] = "sample"
    language: str
    via: str
    text: str
    latent: str
    reconstruction: str


Event = LogEvent | ProgressEvent | EvaluationEvent | SampleEvent


@cache
def _validator() -> TypeAdapter[Event]:
    return TypeAdapter(Annotated[Event, Field(discriminator="kind")])


def append_event(run: RunFolder, event: Event) -> None:
    line = json.dumps(asdict(event)) + "\n"
    with run.events.open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # a crash cut the last line short
                line = "\n" + line
        file.write(line.encode())


class EventReader:
    """Follows a log as it grows, passing over damaged lines and the kinds and fields of later versions."""

    def __init__(self, run: RunFolder) -> None:
        self._path = run.events
        self._offset = 0

    def new_events(self) -> Iterator[Event]:
        """Those not yet yielded; a caller may stop early and come back."""
        if not self._path.is_file():
            return
        with self._path.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                self._offset += len(line)
                try:
                    event = _validator().validate_python(json.loads(line))
                except (ValueError, RecursionError):
                    continue
                yield event
