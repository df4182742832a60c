"""A run's scores on a text whose translation is known."""

import os
from pathlib import Path
from typing import Any

from textual import on, work
from textual.containers import VerticalScroll
from textual.widgets import Input, Static

from tui.backend import MumtError, error_text
from tui.children import run_child
from tui.labels import MUTED, language_options, paragraphs, plain
from tui.widgets.field import BETWEEN_FIELDS, Field, choice
from tui.widgets.frames import Dialog, buttons
from tui.widgets.path_input import PathInput

ABOUT = (
    "Give a text that the run has not learnt, and a person's translation of it. Each book gets its own score."
)


class Evaluate(Dialog[None]):
    BINDINGS = [*BETWEEN_FIELDS]

    def __init__(self, model: Path, languages: list[str]) -> None:
        self._model = model
        self._source = Field("Source", PathInput("", "lines, a book, a document or a folder"))
        self._reference = Field("Translation", PathInput("", "the same, in the target language"))
        self._to = Field("Into", choice(language_options(languages), languages[-1]))
        self._state = Static(plain("$ mumt evaluate RUN --to LANG SOURCE REFERENCE", MUTED))
        parts = Static(f"{ABOUT}\n"), self._source, self._reference, self._to
        result = VerticalScroll(self._state, classes="state")
        super().__init__(f"Evaluate {model.name}", *parts, result, buttons("Evaluate", "Close"))

    @on(Input.Submitted)
    def action_accept(self) -> None:
        for field in (self._source, self._reference):
            if not os.path.lexists(field.path):
                field.complain(f"{field.path} does not exist." if field.path else "Name a file or a folder.")
                return
        self.evaluate()

    @work(exclusive=True)
    async def evaluate(self) -> None:
        self._state.update(plain("◌ Translating, and scoring…", "$text-accent"))
        job: dict[str, Any] = {
            "model": self._model,
            "source": self._source.path,
            "reference": self._reference.path,
        }
        try:
            self._state.update(paragraphs(await run_child("evaluate", to=self._to.value, **job)))
        except (MumtError, OSError) as error:
            self._state.update(paragraphs(f"✗ {error_text(error)}", "$text-error"))
