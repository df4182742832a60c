"""What a screen may ask of the app: to show a run, or to do work that outlasts the screen."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from textual.message import Message

from tui.backend import Launch


@dataclass
class OpenRun(Message):
    run: Path


@dataclass
class ChangeRun(Message):
    """Show the run in a passing state, such as "stopping", until the job is done."""

    run: Path
    state: str
    job: Callable[[], Awaitable[str | None]]  # may give a notice


@dataclass
class LaunchRun(Message):
    run: Path
    start: Callable[[], Launch]
