"""A path, typed with completion or picked from a list."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from textual.binding import Binding
from textual.suggester import Suggester
from textual.widgets import OptionList

from tui.labels import MUTED, plain, short_path
from tui.widgets.frames import Dialog
from tui.widgets.text_entry import LineInput

MOST_NAMES = 2000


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

        PathChoice(self.path).open(take)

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


class PathChoice(Dialog[Path]):
    BINDINGS = [Binding("backspace,left", "up")]

    def __init__(self, start: str) -> None:
        self._listing = OptionList(compact=True)
        super().__init__("", self._listing, subtitle="enter Open  ← Up  esc Cancel")
        path = Path(os.path.abspath(start))  # noqa: PTH100 (resolves ..)
        self._folder = next(filter(os.path.isdir, (path, *path.parents)))
        self._names: list[str] = []

    def on_mount(self) -> None:
        self._enter(self._folder)

    def _enter(self, folder: Path) -> None:
        self._folder = folder
        names = sorted(completions(f"{folder}/")[1], key=lambda name: (name[-1] != "/", name.casefold()))
        self._names = names[:MOST_NAMES]
        shown = short_path(folder)
        self.frame.border_title = plain("The working folder" if shown == "." else shown)
        moves = [plain("✓ Take this folder", "$text-success"), plain("↑ Up one folder", MUTED)]
        entries = [plain(name, "bold $text-primary" * name.endswith("/")) for name in self._names]
        self._listing.set_options(moves + entries).highlighted = 0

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
