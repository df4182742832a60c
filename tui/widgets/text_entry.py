"""Places to type. Pasted control characters become visible ones, so they never reach the terminal."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.suggester import Suggester
from textual.widgets import Input, TextArea
from textual.widgets.text_area import Edit, EditResult

from tui.backend import printable
from tui.labels import short_path
from tui.messages import ChoosePath


class LineInput(Input):
    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(printable(value), placeholder, id=id, compact=True)
        self.cursor_blink = False

    def validate_value(self, value: str) -> str:
        return printable(value)


def completions(value: str) -> tuple[str, list[str]]:
    """What of `value` stays, and the names that could end the path."""
    folder, start = os.path.split(value)
    try:
        with os.scandir(Path(folder).expanduser()) as entries:
            names = [
                entry.name + "/" * entry.is_dir()
                for entry in entries
                if entry.name.startswith(start) and (start or not entry.name.startswith("."))
            ]
    except (OSError, RuntimeError):  # RuntimeError: ~nobody
        names = []
    return value.removesuffix(start), sorted(names)


def completed(value: str) -> str:
    kept, names = completions(value)
    return kept + os.path.commonprefix(names) if value and names else value


class PathSuggester(Suggester):
    async def get_suggestion(self, value: str) -> str | None:
        return completed(value)


class PathInput(LineInput):
    """Tab completes the path as far as it is certain, and otherwise moves on."""

    BINDINGS = [Binding("tab", "complete", show=False), Binding("ctrl+f", "browse", show=False)]

    def __init__(
        self, value: str = "", placeholder: str = "", id: str | None = None, submits: bool = False
    ) -> None:
        """With `submits`, a path that is picked counts as entered."""
        super().__init__(value, placeholder, id)
        self.suggester = PathSuggester(use_cache=False, case_sensitive=True)
        self._submits = submits

    @property
    def path(self) -> str:
        """A terminal quotes or escapes the path of a file that is dropped on it."""
        typed = self.value.strip()
        if not os.path.lexists(typed) and (typed.startswith(("'", '"')) or "\\ " in typed):
            with suppress(ValueError):
                (typed,) = shlex.split(typed)
        return os.path.expanduser(typed)  # noqa: PTH111 (Path's own fails on ~draft)

    def action_browse(self) -> None:
        def take(path: Path) -> None:
            self.value = short_path(path)
            self.cursor_position = len(self.value)
            self.focus()
            if self._submits:
                self.post_message(self.Submitted(self, self.value))

        self.post_message(ChoosePath(self.path, take))

    def action_complete(self) -> None:
        longer = completed(self.value)
        if longer == self.value or not self.selection.is_empty:
            self.screen.focus_next()
        else:
            self.value = longer
            self.cursor_position = len(longer)

    def choices(self) -> list[str]:
        names = completions(self.value)[1] if self.value else []
        return names if len(names) > 1 else []


def one_line(text: str) -> str:
    return printable(" ".join(text.replace("\r", "\n").replace("\n\n", "\n").split("\n")))


class SentenceArea(TextArea):
    """One line, wrapped. Enter keeps it; Up and Down at its edges go through the history."""

    class Kept(Message):
        pass

    class Recalled(Message):
        def __init__(self, offset: int) -> None:
            super().__init__()
            self.offset = offset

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
