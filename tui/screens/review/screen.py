"""Step through the doubtful lines of a review sheet, and correct them."""

import asyncio
from bisect import bisect_left
from collections.abc import Callable, Sequence
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static, TextArea

from tui.backend import Row
from tui.dialogs import AskFile
from tui.labels import (
    MUTED,
    cell,
    dotted,
    free_path,
    hanging,
    marked_against,
    paragraphs,
    plain,
    short_path,
    stacked,
    sureness,
    warned,
)
from tui.notices import errors_to, refuses_training, reporting_errors, say
from tui.page import BACK, Page
from tui.screens.improve import Improve
from tui.screens.review.lines import Lines
from tui.screens.review.open_sheet import OpenSheet
from tui.screens.review.saving import SaveAs, Unsaved
from tui.screens.review.search import Find
from tui.widgets.frames import panel
from tui.widgets.text_entry import SentenceArea, one_line
from tui.workspace import Workspace


class Review(Page):
    ABOUT = (
        "Edit the translation, or pick another with ↑ and ↓. Enter takes it as right and moves on. "
        "Codes such as <g1> stand for bold, links and the like: keep them around the same words. "
        "Corrections go into the sheet. To get them into the document, translate it again with the sheet "
        "under Corrections. To teach them to the model, improve it."
    )
    HELP_KEY = "f1"
    AUTO_FOCUS = "SentenceArea"
    BINDINGS = [
        BACK,
        Binding("enter", "accept", "Accept", tooltip="Take the translation as right, and move on"),
        Binding("ctrl+n,pagedown", "step(1)", "Next", priority=True, tooltip="The next line; also PgDn"),
        Binding("ctrl+b,pageup", "step(-1)", "Prev", priority=True, tooltip="The line before; also PgUp"),
        Binding("ctrl+f", "find", "Find", priority=True, tooltip="Go to a place, or search for words"),
        Binding("ctrl+l", "other_lines", "Lines", tooltip="Switch between the doubtful lines and all"),
        Binding("ctrl+r", "reset", "Reset", False, tooltip="Take back this line's correction"),
        Binding("ctrl+s", "save", "Save", tooltip="Save the sheet"),
        Binding("ctrl+t", "improve", "Improve", tooltip="Save, and teach a run $ mumt improve RUN SHEET"),
    ]

    def __init__(self, workspace: Workspace, sheet: OpenSheet, model: Path | None) -> None:
        """`model` is likely to have made the drafts."""
        super().__init__(workspace)
        self._sheet, self._model = sheet, model
        self._doubtful = [index for index, row in enumerate(sheet.rows) if row.marked]
        self._all = range(len(sheet.rows))
        self._indices: Sequence[int] = self._doubtful or self._all
        self._query = ""  # whose lines are shown
        undone = (at for at, index in enumerate(self._indices) if not sheet.rows[index].correction)
        self._position = next(undone, 0)
        self._typed: dict[int, str] = {}  # by index, so that trying an alternative loses no wording
        self._lines, self._editor = Lines(sheet.rows), SentenceArea(compact=True)
        self._source = Static()
        self._options = panel(OptionList(id="options"), "Alternatives", "↑ ↓ Pick")
        self._options.can_focus = False

    def crumbs(self) -> list[str]:
        return [self._sheet.path.name, "review"]

    def body(self) -> ComposeResult:
        target = self._sheet.target_language
        yield self._lines
        with Container(id="reviewing"):
            yield panel(VerticalScroll(self._source, id="source"), "")
            yield panel(Container(self._editor, id="correction"), f"Translation in {target}")
        yield self._options

    def on_mount(self) -> None:
        self._show_row()
        if self._sheet.unsaved:
            say(self.app, f"Unsaved corrections were recovered: {len(self._sheet.unsaved)}.")

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_source)
        self.call_after_refresh(self._show_state)

    def poll(self) -> None:
        self._sheet.mirror()

    def on_unmount(self) -> None:
        self._sheet.mirror()

    @property
    def _index(self) -> int:
        return self._indices[self._position]

    @property
    def _row(self) -> Row:
        return self._sheet.rows[self._index]

    @property
    def _candidates(self) -> list[str]:
        own = filter(None, [self._typed.get(self._index)])
        return list(dict.fromkeys([self._row.draft, *self._row.alternatives, *own]))

    def _show_row(self) -> None:
        self._editor.load_text(one_line(self._row.correction or self._row.draft))
        self._editor.move_cursor(self._editor.document.end)
        self._show_source()
        self._show_state()

    def _show_source(self) -> None:
        warnings = warned(self._row.warnings, self._source.size.width or self.size.width)
        self._source.update(stacked([paragraphs(self._row.source, "bold"), *warnings]))
        sure, frame = sureness(self._row.confidence), self.query_one("#source")
        title = f"Source in {tag}" if (tag := self._sheet.source_language) else "Source"
        frame.border_title = dotted([plain(title), plain(self._row.place)])
        frame.border_subtitle = sure and plain("the draft's confidence ") + sure

    def _show_state(self) -> None:
        row, sheet = self._row, self._sheet
        text = row.correction or row.draft
        if text not in self._candidates:
            self._typed[self._index] = text
        labels = {**dict.fromkeys(row.alternatives, ""), row.draft: "draft"}
        width = (self._options.size.width or self.size.width) - 1  # a scrollbar may come
        rows = [(cell(labels.get(each, "yours"), 7, MUTED), one_line(each)) for each in self._candidates]
        self._options.set_options(
            stacked(hanging(label, marked_against(line, row.draft), width)) for label, line in rows
        )
        self._options.highlighted = self._candidates.index(text)
        state = "✓ accepted" if row.correction == row.draft else "✓ corrected"
        self.query_one("#correction").border_subtitle = (
            plain(state, "$text-success") if row.correction else plain("draft")
        )
        which = "Doubtful lines" if self._indices is self._doubtful else "All lines"
        which = f"Lines with “{self._query}”" if self._query else which
        self._lines.border_title = plain(f"{which}: {self._position + 1:,} of {len(self._indices):,}")
        done = plain(f"{sum(bool(each.correction) for each in sheet.rows):,} done")
        unsaved = plain(f"● {len(sheet.unsaved):,} unsaved", "$text-warning") if sheet.unsaved else Content()
        self._lines.border_subtitle = dotted([done, unsaved])
        self._lines.show(self._indices, self._position)

    @on(TextArea.Changed)
    def take_edit(self) -> None:
        """The editor shows control characters as symbols, so a candidate is taken in its own spelling."""
        typed, row = self._editor.text.strip(), self._row
        if typed != one_line(row.correction or row.draft).strip():
            text = next((each for each in self._candidates if one_line(each).strip() == typed), typed)
            self._sheet.correct(self._index, "" if text == row.draft else text)
            self._show_state()

    @on(SentenceArea.Recalled)
    def pick_neighbour(self, event: SentenceArea.Recalled) -> None:
        self._pick((self._options.highlighted or 0) - event.offset)

    @on(OptionList.OptionSelected)
    def pick_clicked(self, event: OptionList.OptionSelected) -> None:
        self._pick(event.option_index)

    def _pick(self, number: int) -> None:
        self.take_edit()
        if 0 <= number < len(self._candidates):
            self._sheet.correct(self._index, self._candidates[number] if number else "")
            self._show_row()

    def action_reset(self) -> None:
        self._pick(0)

    @on(SentenceArea.Kept)
    def action_accept(self) -> None:
        self.take_edit()
        if not self._editor.text.strip():
            say(self.app, "Write a translation first. Ctrl+R brings back the draft.")
            return
        self._sheet.correct(self._index, self._row.correction or self._row.draft)
        if self._position == len(self._indices) - 1:
            say(self.app, "That was the last line. Ctrl+S saves the sheet.")
        self.action_step(1)

    def action_step(self, by: int) -> None:
        self.go_to(Lines.Chosen(self._position + by))

    @on(Lines.Chosen)
    def go_to(self, event: Lines.Chosen) -> None:
        self.take_edit()
        self._position = max(0, min(event.position, len(self._indices) - 1))
        self._show_row()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "other_lines" or bool(self._doubtful or self._query)

    def action_other_lines(self) -> None:
        self._list(self._doubtful if self._indices is self._all else self._all, self._index)

    def action_find(self) -> None:
        def show(found: tuple[str, list[int], bool]) -> None:
            query, indices, is_place = found
            self._list(self._all if is_place else indices, indices[0], "" if is_place else query)

        Find(self._sheet.rows).open(show)

    def _list(self, indices: Sequence[int], index: int, query: str = "") -> None:
        """These rows, from that of `index` or the next."""
        self.take_edit()
        self._indices, self._query = indices, query
        self._position = min(bisect_left(indices, index), len(indices) - 1)
        self._show_row()

    def action_save(self) -> None:
        self._save(lambda: None)

    def _save(self, then: Callable[[], object]) -> None:
        def go_on(backup: str) -> None:
            self.retitle()
            self._show_state()
            say(self.app, f"Saved {short_path(sheet.path)}. {backup}".strip(), seconds=12 if backup else 4)
            then()

        self.take_edit()
        sheet, path = self._sheet, self._sheet.path
        if sheet.changed_elsewhere:
            why = f"Another program has changed {path.name} since it was opened. Keep both, under a new name."
            SaveAs(sheet, why, free_path(path.parent, path.stem, path.suffix)).open(go_on)
            return
        advice = "Close it in other programs, or choose another name."
        with errors_to(lambda error: SaveAs(sheet, f"{error} {advice}", path).open(go_on)):
            go_on(sheet.save(path))

    def action_improve(self) -> None:
        def improve() -> None:
            if not refuses_training(self.app):
                self.app.push_screen(Improve(self.workspace, self._model, self._sheet.path))

        self.take_edit()
        if not any(row.correction for row in self._sheet.rows):
            say(self.app, "Correct or accept a line first.")
        elif self._sheet.unsaved:
            self._save(improve)
        else:
            improve()

    def leave(self, then: Callable[[], object]) -> None:
        def decide(save: bool) -> None:
            if save:
                self._save(then)
            else:
                self._sheet.forget_unsaved()
                then()

        self.take_edit()
        if not self._sheet.unsaved:
            then()
        elif not isinstance(self.app.screen, Unsaved | SaveAs):
            Unsaved(self._sheet).open(decide)


async def open_review(page: Page, model: Path | None, path: Path | str) -> None:
    with reporting_errors(page.app):
        sheet = await asyncio.to_thread(OpenSheet, Path(path))
        page.app.push_screen(Review(page.workspace, sheet, model))


def ask_for_review(page: Page, model: Path | None) -> None:
    about = "Translating a file writes a sheet beside the translation, as .xlsx or .csv."
    AskFile("Review a sheet", about, "Open").open(lambda path: path and open_review(page, model, path))
