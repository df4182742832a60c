"""Borders with titles: panels, and the dialogs that stand over a screen."""

from collections.abc import Callable
from typing import Any, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button
from textual.widgets.button import ButtonVariant

from tui.labels import plain

Frame = TypeVar("Frame", bound=Widget)
Result = TypeVar("Result")


def panel(frame: Frame, title: str, subtitle: str = "") -> Frame:
    """The subtitle is markup."""
    frame.border_title, frame.border_subtitle = plain(title), subtitle
    return frame.add_class("panel")


def buttons(accept: str, decline: str = "Cancel", dangerous: bool = False) -> HorizontalGroup:
    variant: ButtonVariant = "error" if dangerous else "primary"
    return HorizontalGroup(
        Button(decline, id="decline", compact=True, action="screen.dismiss"),
        Button(accept, variant, id="accept", compact=True, action="screen.accept"),
        classes="buttons",
    )


class Dialog(ModalScreen[Result]):
    BINDINGS = [Binding("escape", "dismiss", "Cancel")]
    FRAME: type[Widget] = VerticalGroup

    def __init__(self, title: str, *parts: Widget, subtitle: str = "") -> None:
        super().__init__()
        self.frame = self.FRAME(*parts, classes="dialog")
        self.frame.border_title, self.frame.border_subtitle = plain(title), subtitle

    def compose(self) -> ComposeResult:
        yield self.frame

    def open(self, then: Callable[[Result], Any]) -> None:
        """`then` takes the result, unless the dialog is cancelled."""
        self.app.push_screen(self, lambda result: None if result is None else then(result))
