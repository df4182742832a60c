"""Line charts in Braille dots. Plotext takes 50 ms for one, too long to draw three between two keys."""

import math
from collections.abc import Mapping
from itertools import cycle, groupby, pairwise

from textual.content import Content
from textual.widget import Widget

from tui.history import Curve
from tui.labels import FAINT, MUTED, plain, short_number, stacked, wrapped
from tui.themes import SERIES

Points = list[tuple[float, float]]
BRAILLE = 0x2800
DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # [row][column] within a character
MARKS = "●▲■◆▼○"  # end each curve, and tell curves apart where there is no colour


def round_step(span: float, most_steps: float) -> float:
    """The least of 1, 2 and 5 times a power of ten that covers `span` in so many steps."""
    least = span / max(1, most_steps)
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def value_axis(low: float, high: float, rows: int) -> tuple[float, float, int]:
    """For values from 0 up: the bottom row's value, a round step, and the rows that a step takes."""
    span = max(high - low, abs(high) / 20) if max(abs(high), abs(low)) > 1e-9 else 1.0
    fits = []
    for rows_a_step in range(2 if rows > 5 else 1, min(rows, 6)):
        steps = (rows - 1) / rows_a_step
        step = round_step(span, steps)
        while (math.floor(low / step) + steps) * step < high:
            step = round_step(step * 1.5, 1)
        fits.append((math.floor(low / step) * step, step, rows_a_step))
    return min(fits, key=lambda fit: fit[1] / fit[2])


class Chart(Widget):
    """Curves against the training step."""

    def __init__(self, title: str, empty: str, id: str, from_zero: bool = False) -> None:
        super().__init__(id=id, classes="panel")
        self.border_title = title
        self._empty = empty
        self._from_zero = from_zero
        self._curves: dict[str, Points] = {}

    def show(self, curves: Mapping[str, Curve], while_empty: str = "") -> None:
        """A curve's colour follows its position, even while an earlier one is empty."""
        points = {name: list(curve.points) for name, curve in curves.items()}
        if points != self._curves or (while_empty and while_empty != self._empty):
            self._curves, self._empty = points, while_empty or self._empty
            self.refresh()

    def render(self) -> Content:
        width, height = self.size
        legend = self._legend(width)[: height // 3]
        rows = height - len(legend) - 1
        if not any(self._curves.values()) or rows < 2 or width < 16:
            lines = [line.center(width) for line in wrapped(plain(self._empty, MUTED), max(width, 2))]
            return stacked([Content()] * ((height - len(lines)) // 2) + lines)
        return stacked(legend + self._plot(width, rows))

    def _legend(self, width: int) -> list[Content]:
        lines: list[Content] = []
        for (name, points), colour, mark in zip(self._curves.items(), cycle(SERIES), cycle(MARKS)):
            if not points:
                continue
            value = short_number(float(f"{points[-1][1]:.3g}"))
            entry = Content.assemble((f"{mark} ", colour), plain(name, MUTED), f" {value}")
            if lines and lines[-1].cell_length + 2 + entry.cell_length <= width:
                lines[-1] += Content("  ") + entry
            else:
                lines.append(entry.truncate(width, ellipsis=True))
        return lines

    def _plot(self, width: int, rows: int) -> list[Content]:
        steps, values = zip(*(point for points in self._curves.values() for point in points), strict=True)
        low, tick, rows_a_tick = value_axis(0 if self._from_zero else min(values), max(values), rows)
        last_step = max(1, *steps)

        def dot_row(value: float) -> int:
            return max(0, 4 * rows - 2 - round(4 * rows_a_tick * (value - low) / tick))

        labels = {
            row: short_number(low + number * tick)
            for number, row in enumerate(range(rows - 1, -1, -rows_a_tick))
        }
        margin = max(map(len, labels.values()))
        columns = max(1, width - margin - 1)
        cells = [[(" ", "")] * columns for _ in range(rows)]
        for points, colour, mark in zip(self._curves.values(), cycle(SERIES), cycle(MARKS)):
            dots = [(round(step / last_step * (2 * columns - 1)), dot_row(value)) for step, value in points]
            _draw(cells, dots, colour, mark)
        lines = [
            Content.assemble(
                (labels.get(row, "").rjust(margin), MUTED),
                ("┤" if row in labels else "│", FAINT),
                *(("".join(sign for sign, _ in run), style) for style, run in groupby(line, lambda c: c[1])),
            )
            for row, line in enumerate(cells)
        ]
        return [*lines, plain(" " * (margin + 1) + _step_axis(last_step, columns), MUTED)]


def _draw(cells: list[list[tuple[str, str]]], dots: list[tuple[int, int]], colour: str, mark: str) -> None:
    # Readings that fall in one column are averaged, or a long run would be a solid band.
    columns = [(x, [y for _, y in same]) for x, same in groupby(dots, lambda dot: dot[0])]
    corners = [(x, sum(ys) // len(ys)) for x, ys in columns]
    bits: dict[tuple[int, int], int] = {}
    for (x0, y0), (x1, y1) in pairwise(corners):
        length = max(abs(x1 - x0), abs(y1 - y0))
        for along in range(length + 1):
            x, y = round(x0 + (x1 - x0) * along / length), round(y0 + (y1 - y0) * along / length)
            bits[y // 4, x // 2] = bits.get((y // 4, x // 2), 0) | DOTS[y % 4][x % 2]
    for (row, column), pattern in bits.items():
        cells[row][column] = (chr(BRAILLE + pattern), colour)
    if corners:
        x, y = corners[-1]
        cells[y // 4][x // 2] = (mark, colour)


def _step_axis(last_step: float, columns: int) -> str:
    step = max(1, round_step(last_step, columns // 8))
    axis = "step"
    for index in range(1, int(last_step / step) + 1):
        label = short_number(index * step)
        start = min(round(index * step / last_step * columns) - len(label) // 2, columns - len(label))
        if start > len(axis):
            axis = axis.ljust(start) + label
    return axis
