"""Places to type. Pasted control characters become visible ones, so they never reach the terminal."""

from dataclasses import dataclass

from textual import events
from textual.message import Message
from textual.widgets import Input, TextArea
from textual.widgets.text_area import Edit, EditResult

from tui.backend import printable


class LineInput(Input):
    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(printable(value), placeholder, id=id, compact=True)
        self.cursor_blink = False

    def validate_value(self, value: str) -> str:
        return printable(value)


def one_line(text: str) -> str:
    return printable(" ".join(text.replace("\r", "\n").replace("\n\n", "\n").split("\n")))


class SentenceArea(TextArea):
    """One line, wrapped. Enter keeps it; Up and Down at its edges go through the history."""

    class Kept(Message):
        pass

    @dataclass
    class Recalled(Message):
        offset: int

    def on_mount(self) -> None:
        self.cursor_blink = False
        self.highlight_cursor_line = False

    def edit(self, edit: Edit) -> EditResult:
        edit.text = one_line(edit.text)
        return super().edit(edit)

    def fill(self, text: str) -> None:
        self.replace(text, (0, 0), self.document.end, maintain_selection_offset=False)

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            self.post_message(self.Kept())
        elif event.key == "up" and self.navigator.is_first_wrapped_line(self.cursor_location):
            self.post_message(self.Recalled(1))
        elif event.key == "down" and self.navigator.is_last_wrapped_line(self.cursor_location):
            self.post_message(self.Recalled(-1))
        else:
            return
        event.prevent_default()
        event.stop()
