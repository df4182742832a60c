"""The app: what its screens share, and the ways between them."""

import asyncio
import gc
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from textual import on
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from tui import backend, messages
from tui.backend import Launch
from tui.children import TranslationProcess
from tui.dialogs import AskFile, Help, described_bindings
from tui.labels import SYNTHETIC
from tui.notices import refuses_training, reporting_errors, say
from tui.page import Page
from tui.screens.run import Run
from tui.screens.runs import Runs
from tui.themes import DARK, LIGHT
from tui.workspace import Workspace


class MumtApp(App[None]):
    """Most screens are imported when first opened, to keep the start quick."""

    TITLE = "mumt"
    CSS_PATH = "styles.tcss"
    BINDINGS = [Binding("question_mark,f1", "help", show=False)]

    def __init__(self, runs: Path, demo: Path | None = None) -> None:
        super().__init__()
        self.workspace = Workspace(runs)
        self.translator = TranslationProcess()
        self._kept_translations: list[tuple[str, str, str]] = []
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
        await self.translator.close()

    @on(messages.ChangeRun)
    def change(self, request: messages.ChangeRun) -> None:
        async def see_through() -> None:
            with reporting_errors(self):
                if notice := await request.job():
                    say(self, notice, seconds=12)
            self.workspace.changing.pop(request.run, None)
            self._poll()

        self.workspace.changing[request.run] = request.state
        self._poll()
        self.run_worker(see_through())

    @on(messages.LaunchRun)
    def launch(self, request: messages.LaunchRun) -> None:
        """Start a trainer, and show its refusal if one comes. The demo opens once it has started."""

        async def watch(launch: Launch) -> None:
            with reporting_errors(self):
                while launch.is_checking():  # not in a thread, which would keep the app from quitting
                    await asyncio.sleep(0.2)

        async def job() -> None:
            self.run_worker(watch(await asyncio.to_thread(request.start)))
            if request.run == self._demo:
                self.open_run(messages.OpenRun(request.run))

        if not refuses_training(self):
            self.change(messages.ChangeRun(request.run, "starting", job))

    @on(messages.OpenRun)
    def open_run(self, request: messages.OpenRun) -> None:
        is_demo = request.run == self._demo
        self.push_screen(Run(self.workspace, request.run, leads_to_translating=is_demo))
        if is_demo:
            self._demo = None
            self.notify(SYNTHETIC, timeout=12)

    @on(messages.OpenForm)
    def open_form(self, request: messages.OpenForm) -> None:
        from tui.screens.new_run.screen import NewRun

        if not refuses_training(self):
            self.push_screen(NewRun(self.workspace, request.settings, request.cloned_from))

    @on(messages.OpenCheck)
    def open_check(self, request: messages.OpenCheck) -> None:
        from tui.screens.check import Check

        self.push_screen(Check(request.config, request.run), request.then)

    @on(messages.OpenReview)
    def open_review(self, request: messages.OpenReview) -> None:
        from tui.screens.review.open_sheet import OpenSheet
        from tui.screens.review.screen import Review

        async def show(path: Path | str | None) -> None:
            if path:
                with reporting_errors(self):
                    sheet = await asyncio.to_thread(OpenSheet, Path(path))
                    self.push_screen(Review(sheet, request.model))

        if request.sheet:
            self.call_next(show, request.sheet)
        else:
            about = "Translating a file writes a sheet beside the translation, as .xlsx or .csv."
            self.push_screen(AskFile("Review a sheet", about, "Open"), show)

    @on(messages.OpenImprovement)
    def open_improvement(self, request: messages.OpenImprovement) -> None:
        from tui.screens.improve import Improve

        if not refuses_training(self):
            dialog = Improve(self.workspace, request.model, request.sheet)
            self.push_screen(dialog, lambda run: self.open_run(messages.OpenRun(run)) if run else None)

    @on(messages.ChoosePath)
    def choose_path(self, request: messages.ChoosePath) -> None:
        from tui.screens.path_choice import PathChoice

        self.push_screen(PathChoice(request.start), lambda path: request.then(path) if path else None)

    @on(messages.OpenComparison)
    def open_comparison(self, request: messages.OpenComparison) -> None:
        from tui.screens.compare import Compare

        self.push_screen(Compare(self.workspace, request.first))

    @on(messages.OpenExport)
    def open_export(self, request: messages.OpenExport) -> None:
        from tui.screens.export import Export

        if not refuses_training(self):
            self.push_screen(Export(request.run))

    @on(messages.OpenTranslator)
    def open_translator(self, request: messages.OpenTranslator) -> None:
        from tui.screens.translate.screen import Translate

        def show(model: Path) -> None:
            self.push_screen(Translate(self.translator, model, self._kept_translations))

        if request.model:
            show(request.model)
        else:
            self.choose_model(messages.ChooseModel(show))

    @on(messages.OpenFileTranslator)
    def open_file_translator(self, request: messages.OpenFileTranslator) -> None:
        from tui.screens.translate_file import TranslateFile

        self.push_screen(TranslateFile(request))

    @on(messages.ChooseModel)
    def choose_model(self, request: messages.ChooseModel) -> None:
        from tui.screens.model_choice import ModelChoice

        with reporting_errors(self):
            runs = sorted(self.workspace.runs(), key=lambda run: run.path != request.first)
            self.push_screen(ModelChoice(runs), lambda chosen: request.then(chosen) if chosen else None)

    def action_demo(self) -> None:
        demo = self._demo = self._demo or self.workspace.folder / "demo"
        if backend.summarize(demo).state in ("running", "finished"):
            self.open_run(messages.OpenRun(demo))
        elif demo not in self.workspace.changing:
            self.launch(messages.LaunchRun(demo, partial(backend.launch_demo, demo)))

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
    gc.set_threshold(50_000)  # opening a screen makes tens of thousands of objects, nearly all of which last
    MumtApp(runs, demo).run()
