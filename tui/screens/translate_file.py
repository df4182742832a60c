"""A document, a folder or a file of lines."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Button, Input, Select, Static

from tui.backend import MumtError, error_text, is_document
from tui.children import run_child
from tui.dialogs import Confirm
from tui.labels import (
    ANY_LANGUAGE,
    MUTED,
    TERMS,
    bar,
    free_path,
    language_options,
    model_name,
    paragraphs,
    plain,
    short_path,
    stacked,
    warned,
)
from tui.page import BACK, Page
from tui.screens.review.screen import open_review
from tui.widgets.field import BETWEEN_FIELDS, Field, Hint, choice
from tui.widgets.frames import panel
from tui.widgets.path_input import PathInput
from tui.workspace import Workspace

FORMATS = "Word, Markdown, HTML, PO, XLIFF, JSON, USFM, verse tables, subtitles, text."
BOOKS = (".usfm", ".sfm", ".csv", ".tsv")  # a book is corrected where it is, since it keeps its verses
SHEETS = [("as a workbook (.xlsx)", ".xlsx"), ("as .csv", ".csv"), ("none", "")]
READINGS = [("what its extension says", ""), ("plain lines", "text")]
EXISTING = [("keep, and draft the rest", ""), ("draft again", "redraft")]
MOST_UNPLACED_SHOWN = 200


class TranslateFile(Page):
    ABOUT = (
        "Only the text changes: markup, timings and verse numbers stay. A folder translates to a folder. "
        "A file that is there and differs is kept as a numbered backup, and catalogues and books keep their work."
    )
    HELP_KEY = "f1"
    AUTO_FOCUS = "Input"
    BINDINGS = [
        BACK,
        Binding("ctrl+s", "translate", "Translate", tooltip="Translate $ mumt translate MODEL FILE -o OUT"),
        Binding("ctrl+b", "review", "Review", tooltip="Correct the drafts $ mumt translate --review SHEET"),
        *BETWEEN_FIELDS,
    ]

    def __init__(
        self,
        workspace: Workspace,
        model: Path,
        sources: list[str],
        targets: list[str],
        to: str,
        options: dict[str, Any],
    ) -> None:
        """`options` are the beam, the engine, the source language and the terms."""
        super().__init__(workspace)
        self._model, self._options = model, options
        offered, source = language_options(sources, "detect"), options["source"]
        self._source = Field("Translate", PathInput("", "a document or a folder"), hint=FORMATS)
        self._from = Field("From", choice(offered, source or ANY_LANGUAGE), hint="Name it if you know it.")
        self._to = Field("Into", choice(language_options(targets), to))
        self._output = Field("Write to", PathInput(), hint="A file that is there is kept as a backup.")
        hint = "Those that the book or the catalogue to write to has already."
        self._existing = Field("Translations", choice(EXISTING), hint=hint)
        self._terms = Field("Terms", PathInput(self._options["terms"] or "", "optional"), hint=TERMS)
        hint = "A corrected review sheet. Its lines take the place of the drafts."
        self._corrections = Field("Corrections", PathInput("", "optional"), hint=hint)
        hint = "The drafts, to correct here or in a spreadsheet."
        self._sheet = Field("Review sheet", choice(SHEETS), hint=hint)
        self._reading = Field("Read it as", choice(READINGS), hint="Plain lines keep no markup.")
        self._outcome = Static(plain("Name a file, then press Enter.", MUTED))
        self._written_sheet: Path | None = None
        self._busy = False

    def crumbs(self) -> list[str]:
        return [model_name(self._model), "a file"]

    def body(self) -> ComposeResult:
        with panel(VerticalGroup(), "Translate a document or a folder"):
            yield from (self._source, self._from, self._to, self._output, self._existing)
            yield from (self._terms, self._corrections, self._sheet, self._reading)
        yield VerticalScroll(self._outcome, id="outcome", classes="panel")
        with HorizontalGroup(id="form-foot"):
            yield Hint()
            yield Button("Review", "success", id="review", compact=True, action="screen.review")
            yield Button("Translate", "primary", id="start", compact=True, action="screen.translate")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "review":
            return self._written_sheet is not None
        return action != "translate" or not self._busy

    def _suggested_output(self) -> str:
        """A document keeps its extension: book.docx gives book.de.docx."""
        if not self._source.path:
            return ""
        source, to = Path(os.path.abspath(self._source.path)), self._to.value  # noqa: PTH100 (resolves ..)
        has_format = is_document(source) or source.suffix.lower() in (".txt", *BOOKS)
        keeps_suffix = has_format and not os.path.isdir(source)  # noqa: PTH112
        stem, suffix = (f"{source.stem}.{to}", source.suffix) if keeps_suffix else (f"{source.name}.{to}", "")
        is_there = os.path.lexists(source.parent / f"{stem}{suffix}")
        if self._corrections.path and is_there and source.suffix.lower() not in BOOKS:
            stem += ".corrected"
        return short_path(source.parent / f"{stem}{suffix}")

    @on(Input.Changed)
    @on(Select.Changed)
    def suggest_output(self) -> None:
        self._output.suggest(self._suggested_output())

    @on(Input.Submitted)
    def action_translate(self) -> None:
        if self._busy:
            return
        source, output = self._source.path, Path(self._output.path or self._suggested_output())
        if not os.path.lexists(source):
            self._source.complain(f"{source} does not exist." if source else "Name the file to translate.")
        elif self._from.value == self._to.value:
            self._to.complain("Choose another language than that of From.")
        else:
            for field in (self._source, self._output, self._to):
                field.complain("")
            self._set_busy(True)
            self.translate(Path(source), output)

    @work
    async def translate(self, source: Path, output: Path) -> None:
        sheet = free_path(output.parent, f"{output.name}.review", self._sheet.value)
        job = self._options | {
            "model": str(self._model),
            "path": str(source),
            "output": str(output),
            "to": self._to.value,
            "source": None if self._from.value == ANY_LANGUAGE else self._from.value,
            "terms": self._terms.path or None,
            "corrections": self._corrections.path or None,
            "sheet": str(sheet) if self._sheet.value else None,
            "redraft": bool(self._existing.value),
            "as_lines": bool(self._reading.value),
        }
        self._outcome.update(plain("◌ Checking the text, and loading the model…", "$text-accent"))
        try:
            result = await run_child("translate_file", self._show_progress, **job)
        except (MumtError, OSError) as error:
            text = error_text(error).replace("`--format text` reads", 'Read it as "plain lines" takes')
            self._outcome.update(paragraphs(f"✗ {text}", "$text-error"))
        else:
            self._written_sheet = sheet if result["rows"] else None
            self._outcome.update(self._report(result, output))
        self._set_busy(False)

    def _show_progress(self, done: int, total: int) -> None:
        self._outcome.update(bar(done / max(1, total), 40) + f"  {done:,} of {total:,} segments")

    def _report(self, result: dict[str, Any], output: Path) -> Content:
        width, unplaced = self.size.width - 6, result["unplaced"]
        lines = [plain(f"✓ Wrote {short_path(output)}: {result['texts']:,} segments.", "$text-success")]
        if sheet := self._written_sheet:
            doubts = f"Doubtful lines to review: {result['doubtful']:,}."
            lines += [plain(f"✓ Wrote {short_path(sheet)}.", "$text-success") + plain(f" {doubts}")]
        lines += warned(result["notices"], width)
        if unplaced:
            lines += [Content(), plain(f"Segments that lack a term: {len(unplaced):,}", "bold")]
            lines += warned(unplaced[:MOST_UNPLACED_SHOWN], width)
        return stacked(lines)

    def _set_busy(self, busy: bool) -> None:
        if busy:
            self._written_sheet = None
        self._busy = self.query_one("#start").disabled = busy
        review = self.query_one("#review")
        review.display = self._written_sheet is not None
        if review.display:
            review.focus()
        self.refresh_bindings()

    async def action_review(self) -> None:
        """Back from the review, translating again puts its corrections into the document."""
        assert self._written_sheet is not None
        self._corrections.control.value = short_path(self._written_sheet)
        await open_review(self, self._model, self._written_sheet)

    def leave(self, then: Callable[[], object]) -> None:
        if not self._busy:
            then()
        elif not isinstance(self.app.screen, Confirm):
            text = plain("The file that is being translated will not be written.")
            Confirm("Stop translating?", text, "Stop", "Go on").open(lambda _: then())
