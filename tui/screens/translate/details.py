"""Beneath the translations: the alternatives, the heat map and the history, as tabs where they do not all fit."""

from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import Container, ScrollableContainer, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static, Tab, Tabs

from tui.labels import MUTED, hanging, marked_against, paragraphs, plain, stacked
from tui.widgets.frames import panel
from tui.widgets.heat_map import heat_map
from tui.workspace import Kept

TITLES = {"alternatives": "Alternatives", "attention": "Attention", "history": "History"}
NO_MAP = "A map needs a run. The network also needs full cross-attention, and a text not too long."


class Details(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._hypotheses, self._map = Static(), Static(id="map")

    def compose(self) -> ComposeResult:
        tabs = Tabs(*(Tab(title, id=f"to-{id}") for id, title in TITLES.items()))
        tabs.can_focus = False
        yield tabs
        with Container(id="translation-details"):
            yield panel(VerticalScroll(self._hypotheses, id="alternatives"), TITLES["alternatives"])
            yield panel(OptionList(id="history"), TITLES["history"], "enter keeps a text")
            yield panel(ScrollableContainer(self._map, id="attention"), TITLES["attention"])

    @on(Tabs.TabActivated)
    def open_tab(self, event: Tabs.TabActivated) -> None:
        for id in TITLES:
            self.query_one(f"#{id}").set_class(event.tab.id == f"to-{id}", "open")

    def show_nothing(self) -> None:
        self._hypotheses.update(plain("Other translations and their scores appear here.", MUTED))
        self._map.update(plain("A map of where each word looked appears here.", MUTED))

    def show_error(self, error: str) -> None:
        self._hypotheses.update(paragraphs(error, "$text-error"))

    def show_alternatives(self, found: list[tuple[str, float]], translation: str) -> None:
        width = self.screen.size.width // (2 if self.screen.has_class("-wide", "-tall") else 1) - 6
        rows = [(plain(f"{score:6.2f}  ", MUTED), marked_against(one, translation)) for one, score in found]
        self._hypotheses.update(stacked([line for row in rows for line in hanging(*row, width)]))

    def show_links(self, links: dict[str, Any] | None) -> None:
        width = self.screen.size.width - 6
        self._map.update(heat_map(**links, width=width) if links else plain(NO_MAP, MUTED))

    def show_history(self, kept: list[Kept]) -> None:
        self.query_one("#history", OptionList).set_options(
            Content.assemble(
                plain(f"{language}  ", "$text-primary"), plain(text), plain(f"  {translation}", MUTED)
            )
            for language, text, translation in kept
        )
