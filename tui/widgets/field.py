"""A labelled control, with room beneath it for what is wrong or for the paths that would fit."""

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widgets import Input, Select, Static

from tui.labels import MUTED, paragraphs, plain
from tui.widgets.text_entry import PathInput

MOST_CHOICES = 12


class Field(VerticalGroup):
    def __init__(self, label: str, control: Input | Select[str], key: str = "", hint: str = "") -> None:
        super().__init__()
        self.control, self.key, self.hint = control, key, hint
        self.error = ""
        self._label = label
        self._note = Static(classes="note")

    def compose(self) -> ComposeResult:
        with HorizontalGroup():
            yield Static(plain(self._label), classes="label")
            yield self.control
        yield self._note

    @property
    def value(self) -> str:
        return str(self.control.value).strip()

    def complain(self, error: str) -> None:
        self.error = error
        self._show_note()

    def on_input_changed(self) -> None:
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
