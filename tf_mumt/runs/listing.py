"""The runs in a folder, cheap enough to ask for every second."""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from tf_mumt.errors import MumtError
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import Status, read_status


@dataclass(frozen=True)
class RunSummary:
    """A run's status, or `damage`: why that cannot be read."""

    path: Path
    name: str
    created: float = 0.0
    status: Status = field(default_factory=Status)
    damage: str | None = None

    @property
    def state(self) -> str:
        return "broken" if self.damage else self.status.state

    @property
    def done(self) -> float:
        """The share of preparing while that lasts, then of the budget."""
        status = self.status
        share = status.progress if status.preparing_progress is None else status.preparing_progress
        return min(1.0, max(0.0, share))

    @property
    def time_left(self) -> str:
        """Of preparing while that lasts, then of the budget."""
        status = self.status
        left = status.preparing_seconds_left if status.is_preparing else status.seconds_left
        return duration(left) if self.state == "running" and left is not None else ""

    @property
    def score(self) -> str:
        """The mean forecast; without real pairs, the network's best, unless that has failed."""
        status = self.status
        if status.forecasts:
            return f"{fmean(each.chrf for each in status.forecasts):4.1f} chrF"
        return f"{status.best_score:4.1f} {status.metric or ''}".rstrip() if status.best_score else ""

    def to_json(self) -> dict[str, Any]:
        known = {"name": self.name, "path": str(self.path), "created": self.created}
        if self.damage:
            return {**known, "state": self.state, "reason": self.damage}
        return {**known, **self.status.model_dump(mode="json")}


def duration(seconds: float) -> str:
    minutes, rest = divmod(max(0, round(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{days}d {hours:02}h"
    if hours:
        return f"{hours}h {minutes:02}m"
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"


def summarize(path: Path) -> RunSummary:
    name = RunFolder(path).name
    try:
        run = RunFolder.open(path)
        created = run.read_json(run.marker).get("created")
        status = read_status(run)
    except MumtError as error:
        return RunSummary(path, name, damage=str(error))
    except OSError as error:
        return RunSummary(path, name, damage=f"{error.filename or path}: {error.strerror}.")
    for key, value in status:
        if isinstance(value, float) and not math.isfinite(value):
            status = status.model_copy(update={key: Status.model_fields[key].default})
    status.progress = min(1.0, max(0.0, status.progress))
    return RunSummary(path, name, created if isinstance(created, int | float) else 0.0, status)


class RunListing:
    """A folder's runs, newest first. Of those at rest it reads only the ones that changed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._known: dict[str, tuple[tuple[int, int], RunSummary]] = {}

    def refresh(self) -> list[RunSummary]:
        known = {}
        for path in self._subfolders():
            try:
                stat = os.stat(f"{path}/status.json")  # noqa: PTH116
                stamp = (stat.st_ino, stat.st_mtime_ns)
            except OSError:
                stamp = (0, 0)
            old = self._known.get(path)
            if old and old[0] == stamp and old[1].state not in ("running", "broken"):
                known[path] = old
            elif os.path.isfile(RunFolder(Path(path)).marker):  # noqa: PTH113 (False where access is denied)
                known[path] = (stamp, summarize(Path(path)))
        self._known = known
        return sorted((run for _, run in known.values()), key=lambda run: (-run.created, run.name))

    def _subfolders(self) -> list[str]:
        if RunFolder(self.folder).exists():
            return [str(self.folder)]
        try:
            with os.scandir(self.folder) as entries:
                return [entry.path for entry in entries]
        except FileNotFoundError:
            return []
