"""The lines around the one under review, each whole. Only those in sight are drawn, so a sheet may be of any length."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from tui.backend import Row
from tui.labels import MUTED, plain, side_by_side, stacked

WIDEST_PLACE = 20
MARGINS = 6  # for the signs, and between the columns


def place_of(row: Row) -> str:
    return row.place or str(row.line or "")


class Lines(Widget):
    ALLOW_SELECT = False

    @dataclass
    class Chosen(Message):
        position: int

    def __init__(self, rows: Sequence[Row]) -> None:
        super().__init__(classes="panel")
        self._rows = rows
        self._place_width = min(max(plain(place_of(row)).cell_length for row in rows), WIDEST_PLACE) or 1
        self._indices: Sequence[int] = ()
        self._position = 0
        self._drawn: list[int] = []  # the position of each line of the screen

    def show(self, indices: Sequence[int], position: int) -> None:
        """The rows with these indices, of which the one at `position` is under review."""
        self._indices, self._position = indices, position
        self.refresh()

    def render(self) -> Content:
        if not self._indices:
            return Content()
        shown = {self._position: self._lines(self._position)}
        room = self.size.height - len(shown[self._position])
        steps = [1, -1]  # outwards in turn, as far as whole rows fit
        while steps:
            step = steps.pop(0)
            position = (max if step > 0 else min)(shown) + step
            if 0 <= position < len(self._indices) and len(lines := self._lines(position)) <= room:
                shown[position], room = lines, room - len(lines)
                steps.append(step)
        self._drawn = [position for position in sorted(shown) for _ in shown[position]]
        return stacked([line for position in sorted(shown) for line in shown[position]])

    def _lines(self, position: int) -> list[Content]:
        row, is_current = self._rows[self._indices[position]], position == self._position
        half = max(2, (self.size.width - self._place_width - MARGINS) // 2)
        sign = ("✓", "$text-success") if row.correction else ("?" * row.marked, "$text-warning")
        columns = [
            (plain("▶" * is_current), 1, 0),
            (plain(place_of(row), "$text-primary"), self._place_width, 1),
            (plain(*sign), 1, 1),
            (plain(row.source), half, 2),
            (plain(row.correction or row.draft, "" if row.correction else MUTED), half, 0),
        ]
        lines = side_by_side(columns)
        return [line.stylize_before("on $primary 18%") for line in lines] if is_current else lines

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and offset.y < len(self._drawn):
            self.post_message(self.Chosen(self._drawn[offset.y]))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Chosen(self._position + 1))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Chosen(self._position - 1))
