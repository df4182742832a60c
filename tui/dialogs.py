"""Questions, and the help."""

import os
from contextlib import suppress

from textual import on
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Input, Static

from tui.backend import MumtError
from tui.labels import MUTED, cell, plain, stacked
from tui.notices import errors_to
from tui.widgets.field import Field
from tui.widgets.frames import Dialog, Result, buttons
from tui.widgets.key_hints import shown_key
from tui.widgets.path_input import PathInput
from tui.widgets.text_entry import LineInput

BETWEEN_BUTTONS = [Binding("left", "app.focus_previous"), Binding("right", "app.focus_next")]


class Confirm(Dialog[bool]):
    BINDINGS = [Binding("n", "dismiss"), Binding("y", "accept"), *BETWEEN_BUTTONS]

    def __init__(self, title: str, text: Content, accept: str, decline: str, dangerous: bool = True) -> None:
        super().__init__(title, Static(text), buttons(accept, decline, dangerous), subtitle="y / n")
        self._default = "#decline" if dangerous else "#accept"

    def on_mount(self) -> None:
        self.query_one(self._default).focus()

    def action_accept(self) -> None:
        self.dismiss(True)


class Ask(Dialog[Result]):
    """A question with one field."""

    def __init__(self, title: str, about: str, field: Field, accept: str) -> None:
        super().__init__(title, Static(plain(about) + "\n"), field, buttons(accept))
        self.field = field

    def answer(self) -> Result:
        """Raises what is wrong with the field."""
        raise NotImplementedError

    @on(Input.Submitted)
    def action_accept(self) -> None:
        with errors_to(self.field.complain):
            self.dismiss(self.answer())


class MoreBudget(Ask[str]):
    """Gives the override with which a finished run goes on."""

    def __init__(self, name: str, unit: str, spent: float) -> None:
        about = f"This run has finished. Its budget was {spent:,.12g} {unit}."
        field = Field(f"{unit.capitalize()} in all", LineInput(f"{2 * spent:.12g}"))
        super().__init__(f"Train {name} further", about, field, "Resume")
        self._unit, self._spent = unit, spent

    def answer(self) -> str:
        with suppress(ValueError):
            if (budget := (int if self._unit == "steps" else float)(self.field.value)) > self._spent:
                return f"train.{self._unit}={budget}"
        raise MumtError(f"Give a number above {self._spent:.12g}.")


class AskFile(Ask[str]):
    """Gives the path of a file, or "" if the field was left empty."""

    def __init__(self, title: str, about: str, accept: str, path: str = "") -> None:
        super().__init__(title, about, Field("File", PathInput(path, submits=True)), accept)

    def answer(self) -> str:
        if (path := self.field.path) and not os.path.isfile(path):  # noqa: PTH113 (never raises)
            raise MumtError(f"{path} is not a file.")
        return path


def described_bindings(screen: Screen[object]) -> list[Binding]:
    return [binding for binding in screen.BINDINGS if isinstance(binding, Binding) and binding.tooltip]


class Help(Dialog[None]):
    BINDINGS = [Binding("question_mark,f1,q", "dismiss")]
    FRAME = VerticalScroll

    def __init__(self, about: str, bindings: list[Binding]) -> None:
        rows = [(shown_key(self.app, binding), binding.tooltip) for binding in bindings]
        rows += [("^p", "All commands, and the themes"), ("^q", "Quit; training goes on")]
        lines = []
        for key, tooltip in rows:
            what, _, command = tooltip.partition(" $ ")
            told = cell(what, 34) + plain(command, MUTED) if command else plain(what)
            lines.append(cell(key, 6, "bold $text-accent") + told)
        close = "[@click=screen.dismiss]esc Close[/]"
        super().__init__("Help", Static(plain(about) + "\n"), Static(stacked(lines)), subtitle=close)
