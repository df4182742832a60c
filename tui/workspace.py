"""What all screens share: the folder of runs, and the process that translates."""

import os
from pathlib import Path

from tui.backend import ConfigError, RunFolder, RunListing, RunSummary
from tui.children import Child
from tui.history import History

MOST_HISTORIES = 12
Kept = tuple[str, str, str]  # a language, a text in it, and its translation


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.changing: dict[Path, str] = {}  # runs in a passing state, such as "stopping"
        self.translator = Child()
        self.kept: list[Kept] = []  # the history of typed texts, newest first
        self._listing = RunListing(folder)
        self._histories: dict[tuple[Path, float], History] = {}

    def runs(self, first: Path | None = None) -> list[RunSummary]:
        return sorted(self._listing.refresh(), key=lambda run: run.path != first)

    def new_run(self, name: str) -> Path:
        if "/" in name or name.startswith(".") or len(name.encode()) > 200:
            raise ConfigError("Give a short folder name, with no / and no dot in front.", "name")
        if os.path.lexists(self.folder / name):
            raise ConfigError(f"{name} exists. Choose another name, or resume that run.", "name")
        return self.folder / name

    def state_of(self, run: RunSummary) -> str:
        return self.changing.get(run.path, run.state)

    def history_of(self, run: RunSummary) -> History:
        key = (run.path, run.created)  # a run made anew under an old name has a new history
        known = key in self._histories
        self._histories[key] = self._histories.pop(key) if known else History(RunFolder(run.path))
        if len(self._histories) > MOST_HISTORIES:
            del self._histories[next(iter(self._histories))]
        return self._histories[key]
