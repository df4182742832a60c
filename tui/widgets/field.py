"""A labelled control, with room beneath it for what is wrong or for the paths that would fit."""

from collections.abc import Iterable
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Select, Static

from tui.backend import printable
from tui.labels import MUTED, paragraphs, plain
from tui.widgets.key_hints import KeyHints, key_hints
from tui.widgets.path_input import PathInput

MOST_CHOICES = 12
BETWEEN_FIELDS = [
    Binding("down", "app.focus_next", show=False),
    Binding("up", "app.focus_previous", show=False),
]


class Field(VerticalGroup):
    def __init__(self, label: str, control: Input | Select[str], key: str = "", hint: str = "") -> None:
        super().__init__()
        self.control, self.key, self.hint = control, key, hint
        self.error = ""
        self._faulted = ""  # the value that the error is about
        self._label = label
        self._note = Static(classes="note")

    def compose(self) -> ComposeResult:
        with HorizontalGroup():
            yield Static(plain(self._label), classes="label")
            yield self.control
            if isinstance(self.control, PathInput):
                yield Browse(self.control)
        yield self._note

    @property
    def value(self) -> str:
        return str(self.control.value).strip()

    @property
    def path(self) -> str:
        assert isinstance(self.control, PathInput)
        return self.control.path

    def suggest(self, value: str) -> None:
        """Shows what an empty field stands for."""
        assert isinstance(self.control, Input)
        self.control.placeholder = printable(value)

    def complain(self, error: str) -> None:
        self.error, self._faulted = error, self.value
        self._show_note()

    @on(Input.Changed)
    @on(Select.Changed)
    def follow_value(self) -> None:
        if self.value != self._faulted:
            self.error = ""
        self._show_note()

    def on_descendant_focus(self) -> None:
        self.add_class("focused")

    def on_descendant_blur(self) -> None:
        self.remove_class("focused")
        # Not at once: the rows below would move from under a click that is still going on.
        self.set_timer(0.2, self._show_note)

    def _show_note(self) -> None:
        note = Content()
        if self.error:
            note = paragraphs(f"✗ {self.error}", "$text-error")
        elif isinstance(self.control, PathInput) and self.control.has_focus:
            choices = self.control.choices()
            note = plain("  ".join(choices[:MOST_CHOICES]) + "  …" * (len(choices) > MOST_CHOICES), MUTED)
        if note or self._note.display:
            self._note.update(note)
            self._note.display = bool(note)


class Browse(KeyHints):
    def __init__(self, control: PathInput) -> None:
        super().__init__(key_hints([("^f", "Browse", "browse")]))
        self.action_browse = control.action_browse


class Hint(Static):
    """That of the field which has the focus."""

    def on_mount(self) -> None:
        self.watch(self.screen, "focused", self._follow)

    def _follow(self, focused: Widget | None) -> None:
        hints = (node.hint for node in (focused.ancestors if focused else ()) if isinstance(node, Field))
        self.update(plain(next(hints, ""), MUTED))


class Form(VerticalScroll, inherit_bindings=False, can_focus=False):
    """Leaves Up and Down to the screen, which moves between fields with them."""


def choice(
    options: Iterable[tuple[str | Content, Any]], value: Any = Select.NULL, id: str | None = None
) -> Select[Any]:
    """Without a value, the first is chosen."""
    return Select(options, value=value, allow_blank=False, compact=True, id=id)
