"""A new run from an old one and a translator's corrections."""

import asyncio
import math
import os
import re
from pathlib import Path

from textual import on, work
from textual.widgets import Input, Static

from tui import backend
from tui.backend import IMPROVING_MINUTES, MumtError, error_text
from tui.labels import MUTED, free_path, paragraphs, plain, short_path
from tui.messages import OpenRun
from tui.widgets.field import BETWEEN_FIELDS, Field
from tui.widgets.frames import Dialog, buttons
from tui.widgets.path_input import PathInput
from tui.widgets.text_entry import LineInput
from tui.workspace import Workspace

ABOUT = (
    "The new run gives the corrected sentences exactly as you wrote them, and its phrase tables learn from them "
    "for others. The network and the old run stay as they are."
)
NEEDS_A_RUN = "An export or a lite file cannot learn: name the run that it was made from."


class Improve(Dialog[None]):
    """Opens the new run, once its trainer has accepted the corrections."""

    BINDINGS = [*BETWEEN_FIELDS]

    def __init__(self, workspace: Workspace, model: Path | None, sheet: Path | None = None) -> None:
        self._workspace = workspace
        run = short_path(model) if model and backend.is_run(model) else ""
        self._old = Field("Run", PathInput(run, "the run that made the drafts"))
        kinds = "a sheet, book, document or pairs"
        self._sheet = Field("Corrections", PathInput(short_path(sheet) if sheet else "", kinds))
        self._source = Field("Source", PathInput("", "what a corrected book translates"))
        self._new = Field("New name", LineInput())
        self._minutes = Field(
            "Minutes", LineInput("", f"{IMPROVING_MINUTES:g}; it ends as soon as it is done")
        )
        self._state = Static(
            plain("$ mumt improve RUN CORRECTED --source ORIGINAL --run NEW", MUTED), classes="state"
        )
        parts = (
            Static(f"{ABOUT}\n"),
            self._old,
            self._sheet,
            self._source,
            self._new,
            self._minutes,
            self._state,
        )
        super().__init__("Improve a run with corrections", *parts, buttons("Improve"))

    def on_mount(self) -> None:
        self.suggest_name()
        next(field for field in (self._old, self._sheet, self._new) if not field.value).control.focus()

    def _free_name(self) -> str:
        stem = re.sub(r"-improved(-\d+)?$", "", Path(self._old.path).name) or "run"
        return free_path(self._workspace.folder, f"{stem}-improved").name

    @on(Input.Changed)
    def suggest_name(self) -> None:
        self._new.suggest(self._free_name())

    @on(Input.Submitted)
    def action_accept(self) -> None:
        try:
            minutes = float(self._minutes.value or IMPROVING_MINUTES)
        except ValueError:
            minutes = 0
        try:
            new = self._workspace.new_run(self._new.value or self._free_name())
        except MumtError as error:
            self._new.complain(str(error))
            return
        if not backend.is_run(self._old.path):
            self._old.complain(f"This is not a run. {NEEDS_A_RUN}")
        elif not os.path.lexists(self._sheet.path):
            lacking = f"There is no file {self._sheet.path}. " * bool(self._sheet.path)
            self._sheet.complain(f"{lacking}Name the file that holds the corrections.")
        elif self._source.path and not os.path.lexists(self._source.path):
            self._source.complain(f"There is no file {self._source.path}.")
        elif not 0 < minutes < math.inf:
            self._minutes.complain("Give a number above 0.")
        elif not self.query_one("#accept").disabled:
            self.query_one("#accept").disabled = True
            self.start(Path(self._old.path), Path(self._sheet.path), new, minutes)

    @work
    async def start(self, old: Path, sheet: Path, new: Path, minutes: float) -> None:
        self._state.update(
            plain("◌ Reading the corrections… Closing this does not stop the run.", "$text-accent")
        )
        try:
            source = Path(self._source.path) if self._source.path else None
            launch = await asyncio.to_thread(backend.launch_improvement, old, sheet, new, minutes, source)
            while launch.is_checking():
                await asyncio.sleep(0.2)
        except (MumtError, OSError) as error:
            self._state.update(paragraphs(f"✗ {error_text(error)}", "$text-error"))
            self.query_one("#accept").disabled = False
        else:
            while not self.is_active:  # a path is being picked
                await asyncio.sleep(0.1)
            self.dismiss()
            self.app.post_message(OpenRun(new))  # nothing bubbles up from a closed screen
