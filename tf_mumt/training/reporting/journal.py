"""What a trainer tells the world: the status file, the event log and the terminal."""

import math
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from tf_mumt.printable import printable, printable_lines
from tf_mumt.runs.events import EvaluationEvent, Event, LogEvent, append_event
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.forecasts import describe_forecasts, forecasts_of
from tf_mumt.runs.status import Status, write_status

PLAIN_LINE_SECONDS = 15
STATUS_SECONDS = 1.0  # between writes while preparing
LEAST_TO_EXTRAPOLATE = 0.02  # of preparing


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


class Journal:
    """Without a run it only prints, as on workers other than the chief. Any thread may call it."""

    def __init__(self, run: RunFolder | None, status: Status) -> None:
        self._run = run
        self.status = status
        self._lock = threading.RLock()
        self._activities: set[str] = set()
        self._has_trained = False
        self._first_report: tuple[float, float] | None = None  # its time, and the share then prepared
        self._last_write = self._prepared = 0.0
        self._last_line = -math.inf
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[detail]}", markup=False),
            console=Console(stderr=True),
            transient=True,
            refresh_per_second=2,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("starting", total=1.0, detail="")
        self._on_terminal = sys.stderr.isatty()

    def __enter__(self) -> "Journal":
        if self._on_terminal:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._on_terminal:
            with suppress(OSError):
                self._bar.stop()

    def update(self, **changes: Any) -> None:
        with self._lock:
            self.status = self.status.changed(**changes | {"updated": time.time()})
            if self._run:
                write_status(self._run, self.status)

    def record(self, event: Event) -> None:
        with self._lock:
            if self._run:
                append_event(self._run, event)
            if isinstance(event, EvaluationEvent) and (event.best or not event.step):  # it is what translates
                self.update(forecasts=tuple(forecasts_of(event)))

    def forecast(self) -> None:
        if self.status.forecasts:
            self.inform(describe_forecasts(self.status.forecasts))

    def log(self, level: str, message: str) -> None:
        self.record(LogEvent(step=self.status.step, level=level, message=message))

    def begin(self, activity: str) -> None:
        """An activity whose share of the work is not known."""
        with self._lock:
            self._activities.add(activity)
            self.update(activity=activity)
            self._bar.update(self._task, description=printable(activity), detail="")
            self.inform(activity[0].upper() + activity[1:] + "…")

    def preparing(self, activity: str, done: float) -> None:
        """`done` is the share of all preparing that is finished. Cheap enough to call in a loop."""
        with self._lock:
            now = time.monotonic()
            if self.status.state != "running":  # a thread may outlast the run's stop
                return
            done = self._prepared = max(done, self._prepared)  # threads report out of turn
            if self._first_report is None:
                self._first_report, self._last_line = (now, done), now
            if activity not in self._activities:
                self.begin(activity)
            elif now - self._last_write < STATUS_SECONDS:
                return
            self._last_write = now
            began, done_then = self._first_report
            gain = done - done_then
            can_tell = gain >= LEAST_TO_EXTRAPOLATE and now - began >= STATUS_SECONDS
            left = round((now - began) * (1 - done) / gain, 1) if can_tell else None
            self.update(activity=activity, preparing_progress=round(done, 4), preparing_seconds_left=left)
            detail = "" if left is None else f"{clock(left)} of preparing left"
            self._bar.update(self._task, description=printable(activity), completed=done, detail=detail)
            self._show_now_and_then(f"{done:4.0%} preparing: {activity}" + (detail and f"; {detail}"))

    def inform(self, message: str) -> None:
        self.log("info", message)
        self.show(message)

    def warn(self, message: str) -> None:
        self.log("warning", message)
        self.show(f"Warning: {message}")

    def fail(self, reason: str) -> None:
        with suppress(OSError):  # the disk may be the cause
            self.update(state="failed", reason=reason, seconds_left=None)
            self.log("error", reason)

    def show(self, message: str) -> None:
        with self._lock, suppress(OSError):  # a lost terminal must not cost the run its last checkpoint
            print(printable_lines(message), file=sys.stderr, flush=True)

    def show_progress(self, losses: dict[str, float], tokens_per_second: float) -> None:
        if not self._has_trained:  # the first losses are shown at once
            self._has_trained, self._last_line = True, -math.inf
        status = self.status
        left = "" if status.seconds_left is None else f"{clock(status.seconds_left)} left, "
        detail = f"{left}step {status.step:,}, {tokens_per_second:,.0f} tokens/s"
        self._bar.update(
            self._task, description=printable(status.stage), completed=status.progress, detail=detail
        )
        listed = ", ".join(f"{name} {loss:.2f}" for name, loss in losses.items())
        self._show_now_and_then(f"{status.progress:4.0%} {status.stage}: {detail}; {listed}")

    def _show_now_and_then(self, line: str) -> None:
        """What stands for the bar in a pipe or a file."""
        if not self._on_terminal and time.monotonic() - self._last_line >= PLAIN_LINE_SECONDS:
            self._last_line = time.monotonic()
            self.show(line)
