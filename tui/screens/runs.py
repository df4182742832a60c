"""The first screen: every run, live."""

import asyncio
from collections import Counter

from textual import on, work
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, HorizontalGroup, Vertical
from textual.content import Content
from textual.widgets import Button, Input, Static

from tui.backend import RunSummary, can_train
from tui.labels import MUTED, NO_TRAINING, dotted, plain, short_path, stacked
from tui.messages import OpenRun
from tui.notices import refuses_training
from tui.screens.new_run.screen import NewRun
from tui.screens.run_page import RUN_BINDINGS, RunPage
from tui.widgets.chart import Chart
from tui.widgets.run_facts import facts, trouble
from tui.widgets.run_table import RunTable
from tui.widgets.score_grid import ScoreGrid
from tui.widgets.text_entry import LineInput
from tui.workspace import Workspace

LOGO = """\
┏┳┓ ╻ ╻ ┏┳┓ ╺┳╸
┃┃┃ ┃ ┃ ┃┃┃  ┃\N{NO-BREAK SPACE}
╹ ╹ ┗━┛ ╹ ╹  ╹\N{NO-BREAK SPACE}"""
PREVIEW_DELAY = 0.3  # seconds the cursor rests on a run before its log is read


class Runs(RunPage):
    ABOUT = (
        "Each run trains in a process of its own, which goes on when you quit. "
        "A run is dead when that process vanished without saving its state: resume it."
    )
    BINDINGS = [
        Binding("enter", "open", "Open", show=False, tooltip="Open the run $ mumt runs --json"),
        Binding("n", "new", "New", tooltip="Start a new run $ mumt train CONFIG --detach"),
        *RUN_BINDINGS,
        # With priority, or letters typed right after it would reach the table as commands.
        Binding("slash", "filter", "Filter", priority=True, tooltip="Filter by name, state or language"),
        Binding("D", "app.demo", "Demo", show=False, tooltip="Train on the built-in sample $ mumt demo"),
        Binding("escape", "back", show=False),
        Binding("down", "to_table", show=False),
        Binding("left,right", "other_button", show=False),
        Binding("q", "app.quit", show=False),
    ]
    AUTO_FOCUS = ""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._table = RunTable()
        self._filter = LineInput(placeholder="Filter by name, state, stage or language")
        self._runs: list[RunSummary] = []
        self._described: object = None
        self._can_train = can_train()

    def crumbs(self) -> list[str]:
        return [short_path(self.workspace.folder)]

    def body(self) -> ComposeResult:
        with Vertical(id="welcome"):
            yield Static(LOGO, id="logo")
            yield Static("Translation for languages that have little or no parallel text.")
            yield Static(id="no-runs")
            with HorizontalGroup():
                if self._can_train:
                    yield Button("Try the demo", "primary", action="app.demo")
                    yield Button("Use my own text", action="screen.new")
                else:
                    yield Button("Translate", "primary", action="screen.translate")
                    yield Button("Review a sheet", action="screen.review")
        with Vertical(id="listing"):
            with HorizontalGroup(classes="search", id="filter"):
                yield Static("/", classes="slash")
                yield self._filter
            yield self._table
            yield Static(id="details", classes="panel")
            with Horizontal(id="preview"):
                yield Chart("Loss", "No steps yet.", id="loss")
                yield Chart("Validation", "No network scores yet.", id="scores", from_zero=True)
                yield ScoreGrid("grid")

    @property
    def run(self) -> RunSummary | None:
        return self._table.current

    def on_mount(self) -> None:
        self.poll()

    def poll(self) -> None:
        note = "There are no runs here yet.\nThe demo learns three languages from synthetic text, offline."
        note = note if self._can_train else NO_TRAINING.replace(". ", ".\n")
        try:
            self._runs = self.workspace.runs()
        except OSError as error:
            self._runs, note = [], f"This folder of runs cannot be read: {error.strerror}."
        welcome, listing = self.query_one("#welcome"), self.query_one("#listing")
        if not (listing if self._runs else welcome).display:
            welcome.display, listing.display = not self._runs, bool(self._runs)
            self.query_one("#no-runs", Static).update(Content.styled(note, MUTED))
            (self._table if self._runs else self.query_one(Button)).focus()
        self.show_runs()

    @on(Input.Changed)
    def show_runs(self) -> None:
        words = self._filter.value.casefold().split()
        rows = [(run, self.workspace.state_of(run)) for run in self._runs]
        counts = Counter(state for _, state in rows)
        rows = [row for row in rows if all(_matches(word, *row) for word in words)]
        self._table.show(rows)
        tally = " · ".join(f"{count} {state}" for state, count in counts.items())
        tally = f"{len(rows)} of {len(self._runs)} match" if words else tally
        if tally != self._table.border_subtitle:
            self._table.border_subtitle = tally
        self.describe()

    @on(RunTable.RowHighlighted)
    def describe(self) -> None:
        self.refresh_bindings()
        run = self.run
        described = (run, run and self.workspace.state_of(run), self.has_class("-tall"))
        if described == self._described:
            return
        self._described = described
        details = self.query_one("#details", Static)
        details.border_title = plain(run.name if run else "")
        lines = [dotted(facts(run)), trouble(run, self.workspace.state_of(run))] if run else []
        details.update(
            stacked([line for line in lines if line] or [plain("No run matches.", MUTED)]), layout=False
        )
        if run and self.has_class("-tall"):
            self.preview(run)

    @work(exclusive=True)
    async def preview(self, run: RunSummary) -> None:
        await asyncio.sleep(PREVIEW_DELAY)
        history = self.workspace.history_of(run)
        await history.catch_up()
        self.query_one("#loss", Chart).show(history.losses)
        self.query_one("#scores", Chart).show(history.headline_scores())
        self.query_one(ScoreGrid).show(history.evaluation)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self._runs) if action == "filter" else super().check_action(action, parameters)

    @on(RunTable.RowSelected)
    def action_open(self) -> None:
        if self.run:
            self.post_message(OpenRun(self.run.path))

    def action_new(self) -> None:
        if not refuses_training(self.app):
            self.app.push_screen(NewRun(self.workspace, {}))

    def action_other_button(self) -> None:
        if not self._runs:
            self.focus_next(Button)

    def action_filter(self) -> None:
        if self.focused is self._filter:
            raise SkipAction
        self.query_one("#filter").display = True
        self.set_focus(self._filter)

    @on(Input.Submitted)
    def action_to_table(self) -> None:
        if self._runs:
            self._table.focus()

    def action_back(self) -> None:
        self._filter.value = ""
        self.query_one("#filter").display = False
        self.action_to_table()


def _matches(word: str, run: RunSummary, state: str) -> bool:
    if word in run.name.casefold() or word in run.status.languages or word == run.status.stage.casefold():
        return True
    return len(word) > 2 and state.startswith(word)  # "de" is German before it is "dead"
