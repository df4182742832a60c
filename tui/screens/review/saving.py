"""The questions that keep corrections, and the sheet that they go into, from being lost."""

import os
from pathlib import Path

from textual.containers import HorizontalGroup
from textual.widgets import Button, Static

from tui.backend import MumtError
from tui.dialogs import BETWEEN_BUTTONS, Ask
from tui.labels import plain, short_path
from tui.screens.review.open_sheet import OpenSheet
from tui.widgets.field import Field
from tui.widgets.frames import Dialog
from tui.widgets.path_input import PathInput


class Unsaved(Dialog[bool]):
    """Gives whether to save."""

    AUTO_FOCUS = "#accept"
    BINDINGS = [*BETWEEN_BUTTONS]

    def __init__(self, sheet: OpenSheet) -> None:
        text = plain(f"Lines changed since {sheet.path.name} was saved: {len(sheet.unsaved)}.")
        answers = HorizontalGroup(
            Button("Discard them", "error", compact=True, action="screen.dismiss(False)"),
            Button("Stay", compact=True, action="screen.dismiss"),
            Button("Save", "primary", id="accept", compact=True, action="screen.dismiss(True)"),
            classes="buttons",
        )
        super().__init__("Save your corrections?", Static(text), answers)


class SaveAs(Ask[str]):
    """Saves the sheet, and gives the notice of a backup, if one was made."""

    def __init__(self, sheet: OpenSheet, why: str, suggested: Path) -> None:
        field = Field("Save as", PathInput(short_path(suggested), ".xlsx or .csv"))
        super().__init__("Save the sheet", why, field, "Save")
        self._sheet = sheet

    def answer(self) -> str:
        path = Path(self.field.path)
        if os.path.lexists(path) and os.path.realpath(path) != os.path.realpath(self._sheet.path):
            raise MumtError(f"{path} exists. Choose another name.")
        return self._sheet.save(path)
