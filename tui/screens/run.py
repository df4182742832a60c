"""One run, live."""

import asyncio
from pathlib import Path

from rich.syntax import Syntax
from textual import work
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.widget import Widget
from textual.widgets import Input, Static

from tui import backend
from tui.backend import RunFolder, RunSummary
from tui.dialogs import Confirm
from tui.history import History
from tui.labels import MUTED, SYNTHETIC, dotted, plain, short_path, stacked
from tui.notices import say
from tui.page import BACK
from tui.screens.run_page import RUN_BINDINGS, RunPage
from tui.widgets.chart import Chart
from tui.widgets.e_step import EStep
from tui.widgets.engine_table import CHOSEN, engine_table
from tui.widgets.frames import panel
from tui.widgets.ranking_table import ranking_table
from tui.widgets.run_facts import facts, progress_line, shortcomings, trouble
from tui.widgets.score_grid import ScoreGrid, health_table, whose_figures
from tui.widgets.searchable import LexiconView, LogView, Searchable
from tui.widgets.tab_bar import TabBar
from tui.workspace import Workspace

TABS = {  # each one's title, and its line in the help
    "charts": ("Charts", "Losses, scores and speed $ tensorboard --logdir RUN"),
    "directions": ("Scores", "Each direction's scores $ mumt evaluate RUN"),
    "e-step": ("E-step", "The E-step at work"),
    "lexicon": ("Lexicon", "The induced lexicon $ mumt lexicon RUN"),
    "log": ("Log", "The log $ less RUN/events.jsonl"),
    "config": ("Config", "The config $ less RUN/config.yaml"),
}
RANKED_BY = "the phrases' chrF, on the same held-out lines"


def _contents(tab: str) -> Widget:
    if tab == "directions":
        grid = panel(ScoreGrid("grid"), "", "[@click=screen.metric][b $text-accent]m[/] Next metric[/]")
        legend = f"both: the network, guided by the phrases · {CHOSEN} translates by default"
        engines = panel(Static(id="engines"), "Engines, by chrF", legend)
        verdict = panel(Static(id="shortcomings"), "Shortcomings")
        rankings = panel(Static(id="rankings"), "The best language to translate from", RANKED_BY)
        return VerticalScroll(verdict, rankings, grid, engines, Static(id="health", classes="panel"))
    if tab == "e-step":
        return VerticalScroll(EStep("samples"))
    if tab == "config":
        return VerticalScroll(Static(id="yaml"))
    return LexiconView() if tab == "lexicon" else LogView()


class Run(RunPage):
    ABOUT = (
        "In the E-step the model translates a sentence into a latent one, then learns to get the sentence "
        "back; words that came back changed are underlined. A ! among the scores marks a warning."
    )
    BINDINGS = [
        BACK,
        *RUN_BINDINGS,
        *(
            Binding(str(number), f"tab('{tab}')", title, False, tooltip=tooltip)
            for number, (tab, (title, tooltip)) in enumerate(TABS.items(), 1)
        ),
        Binding(
            "slash", "search", "Search", False, priority=True, tooltip="Search the log, or the open lexicon"
        ),
        Binding("m", "metric", "Metric", False, tooltip="Show the next metric in the grid"),
        Binding("left", "turn(-1)", show=False),
        Binding("right", "turn(1)", show=False),
        Binding("q", "app.quit", show=False),
    ]
    AUTO_FOCUS = ""

    def __init__(self, workspace: Workspace, path: Path, leads_to_translating: bool = False) -> None:
        super().__init__(workspace)
        self._run = backend.summarize(path)
        self._folder = RunFolder(path)
        self._leads_on = leads_to_translating
        self._metric = 0
        self._tabs = TabBar({tab: title for tab, (title, _) in TABS.items()})
        self._panes: dict[str, Widget] = {"charts": Container(id="dashboard")}
        self._drawn: dict[str, object] = {}

    @property
    def run(self) -> RunSummary:
        return self._run

    def crumbs(self) -> list[str]:
        return [short_path(self._run.path.parent), self._run.name]

    def body(self) -> ComposeResult:
        yield Static(id="status")
        yield self._tabs
        with self._panes["charts"]:
            yield Chart("Loss", "No steps yet.", id="loss")
            yield Chart("Validation", "No network scores yet.", id="scores", from_zero=True)
            yield Chart("Speed", "No steps yet.", id="speed", from_zero=True)
            yield ScoreGrid("small-grid", "roomy")
            yield panel(Container(EStep("latest-samples"), id="latest", classes="roomy"), "E-step")

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.poll())

    def on_resize(self) -> None:
        self._show_status()

    def poll(self) -> None:
        if not self._run.path.is_dir():
            if self.is_active:
                say(self.app, f"{self._run.name} was deleted.")
                self.app.pop_screen()
            return
        self._run = backend.summarize(self._run.path)
        self.refresh_bindings()
        self._show_status()
        self.follow()
        if self._leads_on and self.is_active and self.workspace.state_of(self._run) == "finished":
            self._leads_on = False
            question = plain("Try it on sentences of your own?")
            text = stacked([dotted(facts(self._run)), plain(SYNTHETIC, MUTED), plain(""), question])
            offer = Confirm("The demo has finished", text, "Translate", "Look around", dangerous=False)
            offer.open(lambda _: self.action_translate())

    def _is_news(self, what: str, value: object) -> bool:
        """Whether `what` was last drawn from something else."""
        old, self._drawn[what] = self._drawn.get(what), value
        return old != value

    def _show_status(self) -> None:
        run, state, width = self._run, self.workspace.state_of(self._run), self.app.size.width - 2
        if self._is_news("status", (run, state, width)):
            lines = [progress_line(run, state, width), dotted(facts(run)), trouble(run, state)]
            if shortcomings(run):
                lines.append(plain("! It has shortcomings, which the Scores tab lists.", "$text-warning"))
            self.query_one("#status", Static).update(stacked([line for line in lines if line]))

    @work(exclusive=True)
    async def follow(self) -> None:
        """Bring the open tab up to date. The others wait until they are opened."""
        tab = self._tabs.active
        if tab == "config":
            text = backend.config_text(self._folder)
            if self._is_news(tab, (text, self.app.theme)):
                theme = "ansi_dark" if self.app.current_theme.dark else "ansi_light"
                self.query_one("#yaml", Static).update(Syntax(text, "yaml", theme=theme, word_wrap=True))
        elif tab == "lexicon":
            lexicon = self.query_one(LexiconView)
            if not lexicon.entries:
                lexicon.show(await asyncio.to_thread(backend.lexicon_of, self._folder))
        else:
            history = self.workspace.history_of(self._run)
            if not history.events_read:
                await self.wait_for_refresh()  # reading a long log would hold up the first picture
            await history.catch_up()
            shown = (history, history.events_read, self._metric, self.size, self._run.state)
            if self._is_news(tab, shown):
                self._draw(tab, history)

    def _draw(self, tab: str, history: History) -> None:
        samples = list(reversed(history.samples))
        if tab == "charts":
            waiting_for = history.log[-1][3] if history.log and not history.losses else ""
            self.query_one("#loss", Chart).show(history.losses, waiting_for)
            self.query_one("#scores", Chart).show(history.headline_scores())
            self.query_one("#speed", Chart).show({"tokens a second": history.speed})
            self.query_one("#latest-samples", EStep).show(samples[:3])
            self._draw_grid("#small-grid", history)
        elif tab == "directions":
            self._draw_grid("#grid", history)
            evaluation = history.evaluation
            for id, content in {
                "shortcomings": shortcomings(self._run),
                "rankings": ranking_table(backend.rankings_of(self._folder)),
                "engines": engine_table(evaluation),
            }.items():
                shown = self.query_one(f"#{id}", Static)
                shown.update(content)
                shown.display = bool(content)
            health = self.query_one("#health", Static)
            health.border_title = "Each direction" + (f", {whose_figures(evaluation)}" if evaluation else "")
            health.update(health_table(evaluation))
        elif tab == "e-step":
            self.query_one("#samples", EStep).show(samples)
        elif tab == "log":
            self.query_one(LogView).show(history.log)

    def _draw_grid(self, frame: str, history: History) -> None:
        if self._is_news(frame, (history.evaluation, self._metric, self.has_class("-tall"))):
            self.query_one(frame, ScoreGrid).show(history.evaluation, self._metric)

    async def action_tab(self, tab: str) -> None:
        """A tab gets its widgets when first opened, so that the screen itself opens sooner."""
        with self.app.batch_update():
            if tab not in self._panes:
                self._panes[tab] = _contents(tab)
                await self.mount(self._panes[tab])
            for id, pane in self._panes.items():
                pane.display = id == tab
            self._tabs.activate(tab)
        pane = self._panes[tab]
        self.set_focus(pane.rows if isinstance(pane, Searchable) else pane if pane.can_focus else None)
        self.follow()

    async def action_turn(self, by: int) -> None:
        tabs = list(TABS)
        await self.action_tab(tabs[(tabs.index(self._tabs.active) + by) % len(tabs)])

    def action_metric(self) -> None:
        self._metric += 1
        self.follow()

    async def action_search(self) -> None:
        if isinstance(self.focused, Input):
            raise SkipAction
        await self.action_tab("lexicon" if self._tabs.active == "lexicon" else "log")
        self.set_focus(self._panes[self._tabs.active].query_one(Input))

    def action_back(self) -> None:
        view = self._panes[self._tabs.active]
        if isinstance(view, Searchable) and (view.search.has_focus or view.search.value):
            view.search.value = ""
            view.rows.focus()
        else:
            super().action_back()
