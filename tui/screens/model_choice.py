"""Which run or export to translate with."""

from pathlib import Path

from textual.widgets import OptionList

from tui import backend
from tui.backend import MumtError, RunSummary
from tui.labels import MUTED, badge, cell, plain
from tui.widgets.field import Field
from tui.widgets.frames import Dialog
from tui.widgets.path_input import PathInput


class ModelChoice(Dialog[Path]):
    def __init__(self, runs: list[RunSummary]) -> None:
        self._models = {
            run.path: cell(run.name, 30, "bold")
            + badge(run.state).truncate(12, pad=True)
            + plain(" ".join(run.status.languages), MUTED)
            for run in runs
            if not run.damage
        } | {
            path: cell(path.name, 30, "bold") + plain("▲ export", "$text-secondary")
            for path in backend.exports()
        }
        self._elsewhere = Field(
            "Another model", PathInput("", "a run, an export or a .mumt file", submits=True)
        )
        listing = [OptionList(*self._models.values(), compact=True)] if self._models else []
        super().__init__("Translate with", *listing, self._elsewhere)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(list(self._models)[event.option_index])

    def on_input_submitted(self) -> None:
        try:
            self.dismiss(backend.find_model(self._elsewhere.path).path)
        except (MumtError, OSError, RuntimeError) as error:  # RuntimeError: ~nobody
            self._elsewhere.complain(str(error))
