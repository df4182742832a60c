"""The table of runs. Its columns follow the terminal's width, and a poll redraws only what changed."""

from rich.cells import cell_len
from rich.text import Text
from textual.binding import Binding
from textual.widgets import DataTable

from tui.backend import RunSummary, printable
from tui.labels import STATES

Row = tuple[RunSummary, str]  # with the state to show
# The least width of each column.
NARROW = {"Run": 8, "State": 10, "Stage": 8, "Progress": 10, "Left": 7, "Best": 5}
WIDE = {"Run": 8, "State": 10, "Languages": 9, "Stage": 8, "Progress": 10, "Step": 6, "Left": 7, "Best": 9}
LONGEST_BAR = 22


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
        if self._fitting_widths(self._shown) != self._widths:
            self._rebuild(self._shown)

    @property
    def current(self) -> RunSummary | None:
        return self._shown[self.cursor_row][0] if 0 <= self.cursor_row < len(self._shown) else None

    def show(self, rows: list[Row]) -> None:
        if [run.path for run, _ in rows] != [run.path for run, _ in self._shown] or (
            rows != self._shown and self._fitting_widths(rows) != self._widths
        ):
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
        self.clear(columns=self._fitting_widths(rows) != self._widths)
        if not self.columns:
            self._widths = self._fitting_widths(rows)
            for heading, width in self._widths.items():
                label = heading.rjust(width) if heading in ("Step", "Left") else heading
                self.add_column(Text(label), width=width, key=heading)
        for run, state in rows:
            self.add_row(*self._cells(run, state).values(), key=str(run.path))
        self.move_cursor(row=cursor)

    def _fitting_widths(self, rows: list[Row]) -> dict[str, int]:
        """Each column is as wide as its texts. Where they do not all fit, the widest give way."""
        room = self.app.size.width - 5  # the border, its padding and the scroll bar
        widths = dict(NARROW if room < 110 else WIDE)
        for run, _ in rows:
            status = run.status
            texts = {"Run": run.name, "Stage": status.stage, "Left": run.time_left}
            if "Step" in widths:
                texts |= {
                    "Languages": " ".join(status.languages),
                    "Step": f"{status.step:,}",
                    "Best": run.score,
                }
            widths |= {name: max(widths[name], cell_len(printable(text))) for name, text in texts.items()}
        while (spare := room - sum(widths.values()) - 2 * len(widths)) < 0 and max(widths.values()) > 10:
            widths[max(widths, key=widths.__getitem__)] -= 1
        bar = min(max(spare, 0), LONGEST_BAR - widths["Progress"])
        return widths | {"Progress": widths["Progress"] + bar, "Run": widths["Run"] + max(spare - bar, 0)}

    def _cells(self, run: RunSummary, state: str) -> dict[str, Text]:
        status, (sign, variable) = run.status, STATES[state]
        colour = self.app.theme_variables[variable]
        colour = colour[:7] if colour.startswith("#") else ""
        length = self._widths["Progress"] - 5
        done = int(run.done * length)
        figure, _, metric = printable(run.score).strip().partition(" ")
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
            "Best": Text.assemble(figure.rjust(4), (f" {metric}" * (self._widths["Best"] > 5), "dim")),
        }
        for heading, width in self._widths.items():
            if run.damage and heading not in ("Run", "State"):
                cells[heading] = Text()
            cells[heading].truncate(width, overflow="ellipsis")
        return {heading: cells[heading] for heading in self._widths}
