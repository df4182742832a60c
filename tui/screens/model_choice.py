"""Which run or export to translate with."""

from pathlib import Path

from textual.app import ComposeResult
from textual.screen import ModalScreen
from textual.widgets import OptionList

from tui import backend
from tui.backend import MumtError, RunSummary
from tui.dialogs import CANCEL, dialog
from tui.labels import MUTED, badge, cell, plain
from tui.widgets.field import Field
from tui.widgets.text_entry import PathInput


class ModelChoice(ModalScreen[Path]):
    BINDINGS = [CANCEL]

    def __init__(self, runs: list[RunSummary]) -> None:
        super().__init__()
        self._models = {
            run.path: cell(run.name, 30, "bold")
            + badge(run.state).truncate(12, pad=True)
            + cell(" ".join(run.status.languages), 20, MUTED)
            for run in runs
            if not run.damage
        } | {
            path: cell(path.name, 30, "bold") + plain("▲ export", "$text-secondary")
            for path in backend.exports()
        }
        self._elsewhere = Field(
            "Another model", PathInput("", "a run, an export or a .mumt file", submits=True)
        )

    def compose(self) -> ComposeResult:
        with dialog("Translate with"):
            if self._models:
                yield OptionList(*self._models.values(), compact=True)
            yield self._elsewhere

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(list(self._models)[event.option_index])

    def on_input_submitted(self) -> None:
        try:
            self.dismiss(backend.find_model(self._elsewhere.path).path)
        except (MumtError, OSError, RuntimeError) as error:  # RuntimeError: ~nobody
            self._elsewhere.complain(str(error))
