"""Picking a file or a folder, for those who would rather not type its path."""

import os
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import ModalScreen
from textual.widgets import OptionList

from tui.dialogs import CANCEL, dialog
from tui.labels import MUTED, plain, short_path
from tui.widgets.text_entry import completions

MOST_NAMES = 2000


class PathChoice(ModalScreen[Path]):
    BINDINGS = [CANCEL, Binding("backspace,left", "up")]

    def __init__(self, start: str) -> None:
        super().__init__()
        path = Path(os.path.abspath(start))  # noqa: PTH100 (resolves ..)
        self._folder = next(filter(os.path.isdir, (path, *path.parents)))
        self._names: list[str] = []

    def compose(self) -> ComposeResult:
        with dialog("") as frame:
            frame.border_subtitle = "enter Open  ← Up  esc Cancel"
            yield OptionList(compact=True)

    def on_mount(self) -> None:
        self._enter(self._folder)

    def _enter(self, folder: Path) -> None:
        self._folder = folder
        names = sorted(completions(f"{folder}/")[1], key=lambda name: (name[-1] != "/", name.casefold()))
        self._names = names[:MOST_NAMES]
        shown = short_path(folder)
        self.query_one(".dialog").border_title = plain("The working folder" if shown == "." else shown)
        listing = self.query_one(OptionList)
        listing.set_options(
            [
                plain("✓ Take this folder", "$text-success"),
                plain("↑ Up one folder", MUTED),
                *(plain(name, "bold $text-primary" * name.endswith("/")) for name in self._names),
            ]
        )
        listing.highlighted = 0

    def action_up(self) -> None:
        self._enter(self._folder.parent)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_index == 0:
            self.dismiss(self._folder)
        elif event.option_index == 1:
            self.action_up()
        elif (name := self._names[event.option_index - 2]).endswith("/"):
            self._enter(self._folder / name)
        else:
            self.dismiss(self._folder / name)
