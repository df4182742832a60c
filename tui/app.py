"""The app: what its screens share, and the ways between them."""

import asyncio
import gc
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from tui import backend
from tui.backend import Launch, MumtError, RunFolder, RunListing, RunSummary, error_text, printable
from tui.children import TranslationProcess
from tui.dialogs import Help, described_bindings
from tui.history import History
from tui.labels import SYNTHETIC
from tui.page import Page
from tui.screens.run import Run
from tui.screens.runs import Runs
from tui.themes import DARK, LIGHT

MOST_HISTORIES = 12


class MumtApp(App[None]):
    TITLE = "mumt"
    CSS_PATH = "styles.tcss"
    BINDINGS = [Binding("question_mark,f1", "help", show=False)]

    def __init__(self, runs: Path, demo: Path | None = None) -> None:
        super().__init__()
        self.listing = RunListing(runs)
        self.translator = TranslationProcess()
        self.kept_translations: list[tuple[str, str, str]] = []  # language, text, translation; newest first
        self.animation_level = "none"
        self._demo = demo
        self._changing: dict[Path, str] = {}
        self._histories: dict[tuple[Path, float], History] = {}
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        if self.theme == "textual-dark":  # TEXTUAL_THEME may have chosen another
            self.theme = DARK.name

    def get_default_screen(self) -> Runs:
        return Runs()

    def on_mount(self) -> None:
        if self._demo:
            self.action_demo()

    async def on_unmount(self) -> None:
        await self.translator.close()

    def state_of(self, run: RunSummary) -> str:
        return self._changing.get(run.path, run.state)

    def history_of(self, run: RunSummary) -> History:
        key = (run.path, run.created)  # a run made anew under an old name has a new history
        known = key in self._histories
        self._histories[key] = self._histories.pop(key) if known else History(RunFolder(run.path))
        if len(self._histories) > MOST_HISTORIES:
            del self._histories[next(iter(self._histories))]
        return self._histories[key]

    def change(self, run: Path, state: str, job: Awaitable[None], then_open: bool = False) -> None:
        """Show the run in a passing state, such as "stopping", until the job is done."""

        async def see_through() -> None:
            with self.reporting_errors():
                await job
                if then_open:
                    self.open_run(run)
            self._changing.pop(run, None)
            self._poll()

        self._changing[run] = state
        self._poll()
        self.run_worker(see_through())

    def launch(self, run: Path, start: Callable[[], Launch], then_open: bool = False) -> None:
        """Start a trainer, and show its refusal if one comes."""

        async def watch(launch: Launch) -> None:
            with self.reporting_errors():
                while launch.is_checking():  # not in a thread, which would keep the app from quitting
                    await asyncio.sleep(0.2)

        async def job() -> None:
            self.run_worker(watch(await asyncio.to_thread(start)))

        self.change(run, "starting", job(), then_open)

    def say(self, message: str, error: bool = False) -> None:
        text = "\n".join(map(printable, message.split("\n")))
        self.notify(
            text, severity="error" if error else "information", timeout=12 if error else 4, markup=False
        )

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except (MumtError, OSError) as error:
            self.say(error_text(error), error=True)

    def open_run(self, path: Path) -> None:
        self.push_screen(Run(path, leads_to_translating=path == self._demo))
        if path == self._demo:
            self._demo = None
            self.notify(SYNTHETIC, timeout=12)

    def open_translator(self, model: Path | None) -> None:
        from tui.screens.translate import Translate

        if model:
            self.push_screen(Translate(model))
        else:
            self.choose_model(self.open_translator)

    def choose_model(self, then: Callable[[Path], None], first: Path | None = None) -> None:
        from tui.screens.model_choice import ModelChoice

        with self.reporting_errors():
            runs = sorted(self.listing.refresh(), key=lambda run: run.path != first)
            self.push_screen(ModelChoice(runs), lambda chosen: then(chosen) if chosen else None)

    def action_demo(self) -> None:
        demo = self._demo = self._demo or self.listing.folder / "demo"
        if backend.summarize(demo).state in ("running", "finished"):
            self.open_run(demo)
        elif demo not in self._changing:
            self.launch(demo, partial(backend.launch_demo, demo), then_open=True)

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
