"""Questions, and the help."""

import os

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen, Screen
from textual.widgets import Button, Static

from tui.labels import MUTED, cell, plain, stacked
from tui.widgets.field import Field
from tui.widgets.text_entry import LineInput, PathInput

CANCEL = Binding("escape", "dismiss", "Cancel")


def dialog(title: str) -> VerticalGroup:
    frame = VerticalGroup(classes="dialog")
    frame.border_title = plain(title)
    return frame


def buttons(accept: str, decline: str = "Cancel", dangerous: bool = False) -> HorizontalGroup:
    return HorizontalGroup(
        Button(decline, id="decline", compact=True, action="screen.dismiss"),
        Button(
            accept, "error" if dangerous else "primary", id="accept", compact=True, action="screen.accept"
        ),
        classes="buttons",
    )


class Confirm(ModalScreen[bool]):
    BINDINGS = [
        CANCEL,
        Binding("n", "dismiss"),
        Binding("y", "accept"),
        Binding("left", "app.focus_previous"),
        Binding("right", "app.focus_next"),
    ]

    def __init__(self, title: str, text: Content, accept: str, decline: str, dangerous: bool) -> None:
        super().__init__()
        self._parts = title, text, accept, decline, dangerous

    def compose(self) -> ComposeResult:
        title, text, accept, decline, dangerous = self._parts
        with dialog(title) as frame:
            frame.border_subtitle = "y / n"
            yield Static(text)
            yield buttons(accept, decline, dangerous)

    def on_mount(self) -> None:
        self.query_one("#decline" if self._parts[-1] else "#accept").focus()

    def action_accept(self) -> None:
        self.dismiss(True)


class MoreBudget(ModalScreen[str]):
    """Gives the override with which a finished run goes on."""

    BINDINGS = [CANCEL]

    def __init__(self, name: str, unit: str, spent: float) -> None:
        super().__init__()
        self._title, self._unit, self._spent = f"Train {name} further", unit, spent
        self._field = Field(f"{unit.capitalize()} in all", LineInput(f"{2 * spent:.12g}"))

    def compose(self) -> ComposeResult:
        with dialog(self._title):
            yield Static(f"This run has finished. Its budget was {self._spent:,.12g} {self._unit}.\n")
            yield self._field
            yield buttons("Resume")

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        try:
            budget = (int if self._unit == "steps" else float)(self._field.value)
        except ValueError:
            budget = 0
        if budget > self._spent:
            self.dismiss(f"train.{self._unit}={budget}")
        else:
            self._field.complain(f"Give a number above {self._spent:.12g}.")


class AskFile(ModalScreen[str]):
    """Gives the path of a file, or "" if the field was left empty."""

    BINDINGS = [CANCEL]

    def __init__(self, title: str, about: str, accept: str, path: str = "") -> None:
        super().__init__()
        self._parts = title, about, accept
        self._field = Field("File", PathInput(path, submits=True))

    def compose(self) -> ComposeResult:
        title, about, accept = self._parts
        with dialog(title):
            yield Static(plain(about) + "\n")
            yield self._field
            yield buttons(accept)

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        if (path := self._field.path) and not os.path.isfile(path):  # noqa: PTH113 (never raises)
            self._field.complain(f"{path} is not a file.")
        else:
            self.dismiss(path)


def described_bindings(screen: Screen[object]) -> list[Binding]:
    return [binding for binding in screen.BINDINGS if isinstance(binding, Binding) and binding.tooltip]


class Help(ModalScreen[None]):
    BINDINGS = [CANCEL, Binding("question_mark,f1,q", "dismiss")]

    def __init__(self, about: str, bindings: list[Binding]) -> None:
        super().__init__()
        self._about, self._keys = about, bindings

    def compose(self) -> ComposeResult:
        rows = [
            (self.app.get_key_display(binding.with_key(binding.key.split(",")[0])), binding.tooltip)
            for binding in self._keys
        ]
        rows += [
            ("^p", "All commands, and the themes"),
            ("^q", "Quit; training goes on"),
        ]
        lines = []
        for key, tooltip in rows:
            what, _, command = tooltip.partition(" $ ")
            told = cell(what, 34) + plain(command, MUTED) if command else plain(what)
            lines.append(cell(key, 6, "bold $text-accent") + told)
        with VerticalScroll(classes="dialog") as frame:
            frame.border_title, frame.border_subtitle = "Help", "[@click=screen.dismiss]esc Close[/]"
            yield Static(plain(self._about) + "\n")
            yield Static(stacked(lines))
