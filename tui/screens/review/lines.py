"""The lines around the one under review. Only those in sight are drawn, so a sheet may be of any length."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from tui.backend import Row
from tui.labels import MUTED, cell, plain, stacked


class Lines(Widget):
    ALLOW_SELECT = False

    @dataclass
    class Chosen(Message):
        place: int

    def __init__(self, rows: Sequence[Row]) -> None:
        super().__init__(classes="panel")
        self._rows = rows
        self._indices: Sequence[int] = ()
        self._place = 0

    def show(self, indices: Sequence[int], place: int) -> None:
        """The rows with these indices, of which the one at `place` is under review."""
        self._indices, self._place = indices, place
        self.refresh()

    @property
    def _first(self) -> int:
        return max(0, min(self._place - self.size.height // 2, len(self._indices) - self.size.height))

    def render(self) -> Content:
        places = range(self._first, min(self._first + self.size.height, len(self._indices)))
        return stacked([self._line(place) for place in places])

    def _line(self, place: int) -> Content:
        row, half = self._rows[self._indices[place]], max(1, (self.size.width - 12) // 2)
        sign = ("✓", "$text-success") if row.correction else ("?" if row.marked else " ", "$text-warning")
        line = Content.assemble(
            "▶" if place == self._place else " ",
            plain(f"{row.line or '':>5} ", MUTED),
            sign,
            " ",
            cell(row.source, half),
            "  ",
            cell(row.correction or row.draft, half, "" if row.correction else MUTED),
        )
        return line.stylize_before("on $primary 18%") if place == self._place else line

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self.post_message(self.Chosen(self._first + offset.y))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Chosen(self._place + 1))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Chosen(self._place - 1))
