"""The form's list of files: adding to it, and showing what each is taken for."""

import asyncio
import os
from dataclasses import replace
from pathlib import Path

from rich.cells import cell_len
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, OptionList, Static

from tui import backend
from tui.backend import Guess, MumtError, error_text
from tui.form_words import KINDS, in_form_words
from tui.labels import MUTED, paragraphs, plain, short_path, side_by_side, stacked
from tui.notices import say
from tui.screens.new_run.file_set import FileSet
from tui.screens.new_run.file_use import FileUse
from tui.screens.new_run.first_rows import first_rows, format_title
from tui.widgets.field import Field
from tui.widgets.path_input import PathInput

EMPTY = (
    "Give the folder that holds your texts, translations, spreadsheets and dictionaries. "
    "Each file is listed here with a guess at what it is, which you can correct."
)
KIND_WIDTH, LANGUAGES_WIDTH = 21, 24
ROOMY = 72  # in a narrower list, the languages take only the room that they need


class Files(OptionList):
    """Up and Down lead out of it at its ends, as they do out of any field."""

    def action_cursor_down(self) -> None:
        if self.highlighted == self.option_count - 1:
            self.screen.focus_next()
        else:
            super().action_cursor_down()

    def action_cursor_up(self) -> None:
        if self.highlighted:
            super().action_cursor_up()
        else:
            self.screen.focus_previous()


class FileList(VerticalGroup):
    BINDINGS = [Binding("delete,backspace", "leave_out", show=False)]

    class Changed(Message):
        pass

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = "Your files"
        self.files = FileSet()
        hint = "Enter adds it. A pattern such as stories/*.docx adds many files as one."
        self._add = Field("Add", PathInput("", "a folder, or one file", "add", submits=True), "add", hint)
        self._list, self._rows = Files(compact=True), Static(id="first-rows")
        self._complaint = Static(id="complaint")
        self._blamed: tuple[int, str] | None = None
        self._drawn_width = -1

    def compose(self) -> ComposeResult:
        yield from (self._add, self._list, self._rows, self._complaint)

    def on_resize(self) -> None:
        if self.size.width != self._drawn_width:
            self.show()

    @on(Input.Submitted)
    async def add_typed(self, event: Input.Submitted) -> None:
        if self._add.value:
            event.stop()
            if await self.add():
                self._list.focus()

    async def add(self) -> bool:
        """What is typed, if anything is. Gives whether all is well."""
        if not self._add.value:
            return True
        path, wanted = Path(os.path.abspath(self._add.path)), self.files.wanted  # noqa: PTH100 (resolves ..)
        self.border_subtitle = "◌ looking at the files…"
        try:
            if os.path.isdir(path):  # noqa: PTH112 (never raises)
                found = await asyncio.to_thread(backend.guess_folder, path, wanted)
            else:
                found = [await asyncio.to_thread(backend.guess_file, path, wanted)]
        except (MumtError, OSError) as error:
            found, complaint = [], in_form_words(error_text(error))
        else:
            complaint = f"{short_path(path)} holds no files of text."
        if len(found) >= backend.MOST_FILES:
            notice = f"Only the first {len(found)} files are listed. A pattern with * adds any number."
            say(self.app, notice, error=True)
        first = len(self.files.guesses)
        self.files.add(found)
        self.changed(first)
        if found:
            self._add.control.value = ""
        else:
            self._add.complain(complaint)
        return bool(found)

    def changed(self, highlighted: int | None = None) -> None:
        self._blamed = None
        self.show(highlighted)
        self.post_message(self.Changed())

    def show(self, highlighted: int | None = None) -> None:
        guesses, self._drawn_width = self.files.guesses, self.size.width
        highlighted = self._list.highlighted or 0 if highlighted is None else highlighted
        folders = {guess.path.parent for guess in guesses}
        root = Path(os.path.commonpath(folders)) if len({each.anchor for each in folders}) == 1 else None
        states = self.files.states()
        lines = list(zip(guesses, states, strict=True))
        needed = max((cell_len(why or _languages(guess)) for guess, (_, why) in lines), default=0)
        width = min(needed, LANGUAGES_WIDTH) if self.size.width < ROOMY else LANGUAGES_WIDTH
        self._list.set_options(self._line(*each, root, width) for each in lines)
        self._list.highlighted = min(highlighted, len(guesses) - 1) if guesses else None
        self._list.display = bool(guesses)
        self._complaint.display = bool(self._blamed)
        unready = sum(must for must, _ in states)
        keys = f"! {unready} to correct · " * bool(unready) + "enter Correct  del Leave out"
        self.border_subtitle = keys if guesses else ""
        self.show_rows()

    def _line(
        self, guess: Guess, state: tuple[bool, str], root: Path | None, languages_width: int
    ) -> Content:
        must, why = state
        style = MUTED if not must and (why or not guess.kind) else ""
        sign = ("! ", "$text-warning") if must else ("· ", MUTED) if style else ("✓ ", "$text-success")
        name = str(guess.path.relative_to(root) if root else guess.path)
        room = max(8, self.size.width - KIND_WIDTH - languages_width - 5)
        kind = plain(KINDS[guess.kind] if guess.kind else "left out", style or "$text-primary")
        languages = plain(why or _languages(guess), "$text-warning" if must else style)
        columns = [(plain(*sign), 2, 0), (plain(name, style), room, 1), (kind, KIND_WIDTH, 0)]
        return stacked(side_by_side([*columns, (languages, max(languages_width, 2), 0)]))

    @on(OptionList.OptionHighlighted)
    @work(exclusive=True)
    async def show_rows(self) -> None:
        if (index := self._list.highlighted) is None:
            self._rows.update(plain(EMPTY, MUTED))
            return
        guess = await self._read(index)
        self._rows.border_title = plain(" · ".join(filter(None, (guess.path.name, format_title(guess)))))
        self._rows.update(first_rows(guess, self.size.width, 6 if self.screen.has_class("-tall") else 3))

    async def _read(self, index: int) -> Guess:
        """A config's files are read only when they are looked at."""
        guess = self.files.guesses[index]
        if guess.format:
            return guess
        try:
            encoding = guess.options.get("encoding")
            seen = await asyncio.to_thread(backend.guess_file, guess.path, self.files.wanted, encoding)
        except (MumtError, OSError) as error:
            return replace(guess, problem=error_text(error))
        problem = None if seen.rows else seen.problem
        read = replace(guess, format=seen.format, choices=seen.choices, rows=seen.rows, problem=problem)
        if is_news := not guess.languages and bool(seen.languages):
            read = replace(read, kind=seen.kind, languages=seen.languages, columns=seen.columns)
        if self.files.guesses[index : index + 1] == [guess]:
            self.files.guesses[index] = read
            if is_news:
                self.changed()
        return read

    @on(OptionList.OptionSelected)
    async def correct(self, event: OptionList.OptionSelected) -> None:
        index = event.option_index
        await self._read(index)
        complaint = self._blamed[1] if self._blamed and self._blamed[0] == index else ""
        FileUse(self.files, index, complaint).open(lambda _: self.changed())

    def action_leave_out(self) -> None:
        if (index := self._list.highlighted) is not None:
            self.files.correct(index, replace(self.files.guesses[index], kind=None))
            self.changed()

    def blame(self, index: int, message: str) -> None:
        self._blamed = index, message
        self._complaint.update(paragraphs(f"✗ {message}", "$text-error"))
        self.show(index)
        self._list.focus()


def _languages(guess: Guess) -> str:
    return " ".join(guess.languages) + "".join(f" ↔ {path.name}" for path in guess.partners)
