"""The table of runs. Its columns follow the terminal's width, and a poll redraws only what changed."""

from rich.text import Text
from textual.binding import Binding
from textual.widgets import DataTable

from tui.backend import RunSummary, printable
from tui.labels import STATES

Row = tuple[RunSummary, str]  # with the state to show
NARROW = {"State": 10, "Stage": 10, "Progress": 13, "Left": 7, "Best": 5}
WIDE = {"State": 10, "Languages": 14, "Stage": 12, "Progress": 22, "Step": 8, "Left": 7, "Best": 15}


class RunTable(DataTable[Text]):
    BINDINGS = [
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
        Binding("home", "scroll_top", show=False),
        Binding("end", "scroll_bottom", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(cursor_type="row", cursor_foreground_priority="renderable", classes="panel")
        self.border_title = "Runs"
        self._shown: list[Row] = []
        self._widths: dict[str, int] = {}

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._rebuild(self._shown))

    def on_resize(self) -> None:
        if self._fitting_widths() != self._widths:
            self._rebuild(self._shown)

    @property
    def current(self) -> RunSummary | None:
        return self._shown[self.cursor_row][0] if 0 <= self.cursor_row < len(self._shown) else None

    def show(self, rows: list[Row]) -> None:
        if [run.path for run, _ in rows] != [run.path for run, _ in self._shown]:
            self._rebuild(rows)
            return
        for old, new in zip(self._shown, rows, strict=True):
            if old != new:
                for column, text in self._cells(*new).items():
                    self.update_cell(str(new[0].path), column, text)
        self._shown = rows

    def _rebuild(self, rows: list[Row]) -> None:
        paths = [run.path for run, _ in rows]
        current = self.current
        cursor = paths.index(current.path) if current and current.path in paths else self.cursor_row
        self._shown = rows
        self.clear(columns=self._fitting_widths() != self._widths)
        if not self.columns:
            self._widths = self._fitting_widths()
            for heading, width in self._widths.items():
                label = heading.rjust(width) if heading in ("Step", "Left") else heading
                self.add_column(Text(label), width=width, key=heading)
        for run, state in rows:
            self.add_row(*self._cells(run, state).values(), key=str(run.path))
        self.move_cursor(row=cursor)

    def _fitting_widths(self) -> dict[str, int]:
        room = self.app.size.width - 5  # the border, its padding and the scroll bar
        widths = NARROW if room < 110 else WIDE
        return {"Run": max(8, room - sum(widths.values()) - 2 * len(widths) - 2), **widths}

    def _cells(self, run: RunSummary, state: str) -> dict[str, Text]:
        status, (sign, variable) = run.status, STATES[state]
        colour = self.app.theme_variables[variable]
        colour = colour[:7] if colour.startswith("#") else ""
        length = self._widths["Progress"] - 5
        done = int(run.done * length)
        best = "" if status.best_score is None else f"{status.best_score:4.1f}"
        metric = f" {printable(status.metric or '')}" if best and self._widths["Best"] > 5 else ""
        cells = {
            "Run": Text(printable(run.name), "bold"),
            "State": Text(f"{sign} {state}", colour),
            "Languages": Text(printable(" ".join(status.languages))),
            "Stage": Text(printable(status.stage)),
            "Progress": Text.assemble(
                ("━" * done, colour), ("─" * (length - done), "dim"), f"{run.done:5.0%}"
            ),
            "Step": Text(f"{status.step:,}", justify="right"),
            "Left": Text(run.time_left, justify="right"),
            "Best": Text.assemble(best, (metric, "dim")),
        }
        for heading, width in self._widths.items():
            if run.damage and heading not in ("Run", "State"):
                cells[heading] = Text()
            cells[heading].truncate(width, overflow="ellipsis")
        return {heading: cells[heading] for heading in self._widths}
