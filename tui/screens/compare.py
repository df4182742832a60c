"""The curves of several runs, one over another."""

from pathlib import Path

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import SelectionList, Tab, Tabs

from tui.backend import OBJECTIVES, RunSummary
from tui.history import METRICS, Curve, History
from tui.labels import MUTED, cell, plain
from tui.notices import reporting_errors
from tui.page import BACK, Page
from tui.themes import SERIES
from tui.widgets.chart import Chart
from tui.widgets.frames import panel
from tui.workspace import Workspace

SPEED = "speed"
MEASURES = [*METRICS.values(), *(objective.replace("_", "-") for objective in OBJECTIVES), SPEED]


def _curve(history: History, measure: str) -> Curve:
    if measure == SPEED:
        return history.speed
    return history.scores.get(measure) or history.losses.get(measure) or Curve()


class Compare(Page):
    ABOUT = (
        "Scores are means over a run's directions, so they compare only runs with the same validation text."
    )
    BINDINGS = [
        BACK,
        Binding("space", "toggle_run", "Add or remove", priority=True, tooltip="Add or remove the run"),
        Binding("left", "turn(-1)", "Previous curve", priority=True, tooltip="Show the previous curve"),
        Binding("right", "turn(1)", "Next curve", priority=True, tooltip="Show the next curve"),
        Binding("q", "app.quit", show=False),
    ]
    AUTO_FOCUS = "SelectionList"

    def __init__(self, workspace: Workspace, first: Path) -> None:
        super().__init__(workspace)
        self._first = first
        self._runs: list[RunSummary] = []
        self._chart = Chart("", "None of the chosen runs has this curve.", id="overlay")

    def crumbs(self) -> list[str]:
        return ["compare"]

    def body(self) -> ComposeResult:
        with reporting_errors(self.app):
            self._runs = [run for run in self.workspace.runs(self._first) if not run.damage]
        choices = [(_label(run), index, index < 2) for index, run in enumerate(self._runs)]
        with Container(id="comparison"):
            yield panel(SelectionList[int](*choices), "Runs", f"up to {len(SERIES)} at once")
            with Vertical():
                yield Tabs(*(Tab(measure, id=f"measure-{index}") for index, measure in enumerate(MEASURES)))
                yield self._chart

    @on(Tabs.TabActivated)
    @on(SelectionList.SelectedChanged)
    def poll(self) -> None:
        self.overlay()

    @on(SelectionList.SelectionToggled)
    def keep_to_the_colours(self) -> None:
        runs = self.query_one(SelectionList)
        for oldest in runs.selected[: -len(SERIES)]:
            runs.deselect(oldest)

    @work(exclusive=True)
    async def overlay(self) -> None:
        chosen = [self._runs[index] for index in self.query_one(SelectionList).selected]
        histories = {run.name: self.workspace.history_of(run) for run in chosen}
        for history in histories.values():
            await history.catch_up()
        tabs = self.query_one(Tabs)
        had = [any(_curve(history, measure).points for history in histories.values()) for measure in MEASURES]
        for index, tab in enumerate(tabs.query(Tab)):
            if any(had) and tab.display != had[index]:
                (tabs.show if had[index] else tabs.hide)(f"measure-{index}")
        if tabs.active:
            measure = MEASURES[int(tabs.active.removeprefix("measure-"))]
            kind = "Validation {}" if measure in METRICS.values() else "Loss of {}"
            self._chart.border_title = "Tokens a second" if measure == SPEED else kind.format(measure)
            self._chart.show({name: _curve(history, measure) for name, history in histories.items()})

    def action_toggle_run(self) -> None:
        self.query_one(SelectionList).action_select()

    def action_turn(self, by: int) -> None:
        tabs = self.query_one(Tabs)
        (tabs.action_next_tab if by > 0 else tabs.action_previous_tab)()


def _label(run: RunSummary) -> Content:
    return cell(run.name, 22) + plain(f" {run.score}", MUTED)
