"""The bar of choices: the languages, the beam and the engine."""

from typing import Any

from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Static

from tui.backend import DEFAULT_BEAM, ENGINES
from tui.labels import ANY_LANGUAGE, language_options
from tui.widgets.field import choice

BEAMS = (1, 2, 4, 8)


class Choices(HorizontalGroup):
    def __init__(self) -> None:
        super().__init__(id="choices")
        self._from = choice([("detect", ANY_LANGUAGE)], id="from")
        self._into = choice([("all others", ANY_LANGUAGE)], id="into")
        self._beam = choice([(str(n), n) for n in BEAMS], DEFAULT_BEAM)
        self._engine = choice([(name, name) for name in ENGINES], id="engine")

    def compose(self) -> ComposeResult:
        selects = {"From": self._from, "Into": self._into, "Beam": self._beam, "Engine": self._engine}
        for label, select in selects.items():
            yield Static(label, classes="choice")
            yield select

    def offer(self, sources: list[str], targets: list[str]) -> None:
        for select, languages, unnamed in (
            (self._from, sources, "detect"),
            (self._into, targets, "all others"),
        ):
            chosen = select.value
            select.set_options(language_options(languages, unnamed))
            select.value = chosen if chosen in languages else ANY_LANGUAGE

    @property
    def source(self) -> str | None:
        return None if self._from.value == ANY_LANGUAGE else str(self._from.value)

    @property
    def into(self) -> str | None:
        return None if self._into.value == ANY_LANGUAGE else str(self._into.value)

    @property
    def search(self) -> dict[str, Any]:
        return {"beam": self._beam.value, "engine": self._engine.value}

    def turn(self, old: str, new: str) -> None:
        """The text's language changes."""
        if self.into == new:
            self._into.value = old
        if self.source:
            self._from.value = new
