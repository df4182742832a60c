"""The app: its commands, and the work on runs that outlasts a screen."""

import asyncio
import gc
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from textual import on
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from tui import backend
from tui.backend import Launch
from tui.cell_widths import measure_as_terminals_do
from tui.dialogs import Help, described_bindings
from tui.labels import SYNTHETIC
from tui.messages import ChangeRun, LaunchRun, OpenRun
from tui.notices import refuses_training, reporting_errors, say
from tui.page import Page
from tui.screens.run import Run
from tui.screens.runs import Runs
from tui.themes import DARK, LIGHT
from tui.workspace import Workspace


class MumtApp(App[None]):
    TITLE = "mumt"
    CSS_PATH = "styles.tcss"
    BINDINGS = [Binding("question_mark,f1", "help", show=False)]

    def __init__(self, runs: Path, demo: Path | None = None) -> None:
        super().__init__()
        measure_as_terminals_do()
        self.workspace = Workspace(runs)
        self.animation_level = "none"
        self._demo = demo
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        if self.theme == "textual-dark":  # TEXTUAL_THEME may have chosen another
            self.theme = DARK.name

    def get_default_screen(self) -> Runs:
        return Runs(self.workspace)

    def on_mount(self) -> None:
        if self._demo:
            self.action_demo()

    async def on_unmount(self) -> None:
        await self.workspace.translator.close()

    @on(ChangeRun)
    def change(self, request: ChangeRun) -> None:
        async def see_through() -> None:
            with reporting_errors(self):
                if notice := await request.job():
                    say(self, notice, seconds=12)
            self.workspace.changing.pop(request.run, None)
            self._poll()

        self.workspace.changing[request.run] = request.state
        self._poll()
        self.run_worker(see_through())

    @on(LaunchRun)
    def launch(self, request: LaunchRun) -> None:
        """Start a trainer, and show its refusal if one comes. The demo opens once it has started."""

        async def watch(launch: Launch) -> None:
            with reporting_errors(self):
                while launch.is_checking():  # not in a thread, which would keep the app from quitting
                    await asyncio.sleep(0.2)

        async def job() -> None:
            self.run_worker(watch(await asyncio.to_thread(request.start)))
            if request.run == self._demo:
                self.open_run(OpenRun(request.run))

        if not refuses_training(self):
            self.change(ChangeRun(request.run, "starting", job))

    @on(OpenRun)
    def open_run(self, request: OpenRun) -> None:
        is_demo = request.run == self._demo
        self.push_screen(Run(self.workspace, request.run, leads_to_translating=is_demo))
        if is_demo:
            self._demo = None
            self.notify(SYNTHETIC, timeout=12)

    def action_demo(self) -> None:
        demo = self._demo = self._demo or self.workspace.folder / "demo"
        if backend.summarize(demo).state in ("running", "finished"):
            self.open_run(OpenRun(demo))
        elif demo not in self.workspace.changing:
            self.launch(LaunchRun(demo, partial(backend.launch_demo, demo)))

    async def action_quit(self) -> None:
        go_on: Callable[[], object] = self.exit
        for screen in self.screen_stack:
            if isinstance(screen, Page):
                go_on = partial(screen.leave, go_on)
        go_on()

    def action_help(self) -> None:
        if isinstance(self.screen, Page):
            self.push_screen(Help(self.screen.ABOUT, described_bindings(self.screen)))

    def action_toggle_dark(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for binding in described_bindings(screen):
            if screen.check_action(binding.action.partition("(")[0], ()):
                what = binding.tooltip.partition(" $ ")[0]
                yield SystemCommand(binding.description, what, partial(screen.run_action, binding.action))
        yield SystemCommand(
            "Light or dark", "Switch between the light and the dark theme", self.action_toggle_dark
        )
        yield SystemCommand("Theme", "Choose among all themes", self.action_change_theme)
        yield SystemCommand("Help", "Show this screen's keys", self.action_help)
        yield SystemCommand("Quit", "Leave the app; training goes on", self.action_quit)

    def _poll(self) -> None:
        if isinstance(self.screen, Page) and self.screen.is_mounted:
            self.screen.poll()


def run_app(runs: Path, demo: Path | None = None) -> None:
    """With `demo`, train the demo into that folder unless that is under way or done, and open on it."""
    gc.freeze()  # or each full collection would go through every module again, in the middle of a key
    MumtApp(runs, demo).run()
