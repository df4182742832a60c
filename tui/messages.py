"""What a screen may ask of the app: to open another screen, or to do work that outlasts the screen."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textual.message import Message

from tui.backend import Launch, MumtError, RunSummary, Settings


@dataclass
class OpenRun(Message):
    run: Path


@dataclass
class OpenForm(Message):
    settings: Settings
    cloned_from: str | None = None


@dataclass
class OpenCheck(Message):
    config: str  # YAML
    run: Path
    then: Callable[[Path | MumtError | None], None]  # takes the started run, or the refusal


@dataclass
class OpenComparison(Message):
    first: Path


@dataclass
class OpenExport(Message):
    run: RunSummary


@dataclass
class OpenTranslator(Message):
    model: Path | None  # None asks which


@dataclass
class OpenFileTranslator(Message):
    model: Path
    languages: list[str]
    to: str
    options: dict[str, Any]  # beam, engine, source and terms


@dataclass
class OpenReview(Message):
    sheet: Path | None  # None asks which
    model: Path | None  # that is likely to have made the drafts


@dataclass
class OpenImprovement(Message):
    model: Path | None
    sheet: Path | None = None


@dataclass
class ChoosePath(Message):
    start: str
    then: Callable[[Path], None]


@dataclass
class ChooseModel(Message):
    then: Callable[[Path], None]
    first: Path | None = None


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
