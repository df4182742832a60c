"""The questions that keep corrections, and the sheet that they go into, from being lost."""

import os
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.screen import ModalScreen
from textual.widgets import Button, Static

from tui.backend import MumtError, error_text
from tui.dialogs import CANCEL, buttons, dialog
from tui.labels import plain, short_path
from tui.screens.review.open_sheet import OpenSheet
from tui.widgets.field import Field
from tui.widgets.text_entry import PathInput


class Unsaved(ModalScreen[bool]):
    """Gives whether to save; None to stay."""

    AUTO_FOCUS = "#accept"
    BINDINGS = [CANCEL, Binding("left", "app.focus_previous"), Binding("right", "app.focus_next")]

    def __init__(self, sheet: OpenSheet) -> None:
        super().__init__()
        self._sheet = sheet

    def compose(self) -> ComposeResult:
        with dialog("Save your corrections?"):
            yield Static(
                plain(f"Lines changed since {self._sheet.path.name} was saved: {len(self._sheet.unsaved)}.")
            )
            with HorizontalGroup(classes="buttons"):
                yield Button("Discard them", "error", compact=True, action="screen.dismiss(False)")
                yield Button("Stay", compact=True, action="screen.dismiss")
                yield Button("Save", "primary", id="accept", compact=True, action="screen.dismiss(True)")


class SaveAs(ModalScreen[bool]):
    """Saves the sheet, and gives whether it did."""

    BINDINGS = [CANCEL]

    def __init__(self, sheet: OpenSheet, why: str, suggested: Path) -> None:
        super().__init__()
        self._sheet, self._why = sheet, why
        self._path = Field("Save as", PathInput(short_path(suggested), ".xlsx or .csv"))

    def compose(self) -> ComposeResult:
        with dialog("Save the sheet"):
            yield Static(plain(self._why) + "\n")
            yield self._path
            yield buttons("Save")

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        path = Path(self._path.path)
        if os.path.lexists(path) and os.path.realpath(path) != os.path.realpath(self._sheet.path):
            self._path.complain(f"{path} exists. Choose another name.")
            return
        try:
            self._sheet.save(path)
        except (MumtError, OSError) as error:
            self._path.complain(error_text(error))
        else:
            self.dismiss(True)
