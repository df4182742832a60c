"""What a trainer tells the world: the status file, the event log and the terminal."""

import sys
import time
from contextlib import suppress
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from tf_mumt.runs.events import append_event
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.printable import printable
from tf_mumt.runs.status import Status, write_status

PLAIN_LINE_SECONDS = 15


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


class Journal:
    """Without a run it only prints, as on workers other than the chief."""

    def __init__(self, run: RunFolder | None, status: Status) -> None:
        self._run = run
        self.status = status
        self._last_line = 0.0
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
        self.status = self.status.model_copy(update={**changes, "updated": time.time()})
        if self._run:
            write_status(self._run, self.status)

    def record(self, kind: str, **fields: Any) -> None:
        if self._run:
            append_event(self._run, kind, self.status.step, **fields)

    def begin(self, activity: str) -> None:
        """A part of preparing."""
        self._bar.update(self._task, description=activity)
        self.inform(activity[0].upper() + activity[1:] + "…")

    def inform(self, message: str) -> None:
        self.record("log", level="info", message=message)
        self.show(message)

    def warn(self, message: str) -> None:
        self.record("log", level="warning", message=message)
        self.show(f"Warning: {message}")

    def fail(self, reason: str) -> None:
        with suppress(OSError):  # the disk may be the cause
            self.update(state="failed", reason=reason, seconds_left=None)
            self.record("log", level="error", message=reason)

    def show(self, message: str) -> None:
        with suppress(OSError):  # a lost terminal must not cost the run its last checkpoint
            print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)

    def show_progress(self, losses: dict[str, float], tokens_per_second: float) -> None:
        status = self.status
        detail = (
            f"{clock(status.seconds_left or 0)} left, step {status.step:,}, {tokens_per_second:,.0f} tokens/s"
        )
        self._bar.update(
            self._task, description=printable(status.stage), completed=status.progress, detail=detail
        )
        if not self._on_terminal and time.monotonic() - self._last_line >= PLAIN_LINE_SECONDS:
            self._last_line = time.monotonic()
            listed = ", ".join(f"{name} {loss:.2f}" for name, loss in losses.items())
            self.show(f"{status.progress:4.0%} {status.stage}: {detail}; {listed}")
