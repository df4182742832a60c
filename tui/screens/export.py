"""From a run to a SavedModel or a lite file, and the commands that use it."""

from pathlib import Path
from typing import NamedTuple

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Button, Input, Select, Static

from tui.backend import (
    DEFAULT_EXPORTS,
    ENGINES,
    FORMAT_NAMES,
    KERAS,
    LITE,
    LITE_SUFFIX,
    SAVED_MODEL,
    MumtError,
    RunSummary,
    error_text,
    format_of,
)
from tui.children import run_child
from tui.labels import MUTED, hanging, plain, shell_equal, short_path, stacked, warned
from tui.notices import say
from tui.page import BACK, Page
from tui.screens.translate.screen import Translate
from tui.widgets.field import Field, choice
from tui.widgets.frames import panel
from tui.widgets.path_input import PathInput
from tui.workspace import Workspace


class Format(NamedTuple):
    title: str
    written: str
    commands: tuple[str, str] = ("Translate with it", "Serve it")


FORMATS = {
    SAVED_MODEL: Format("Export for TF Serving", "the folder's next version", ("Serve it", "Call it")),
    LITE: Format("Export as a lite file", "one file, which translates without TensorFlow"),
    KERAS: Format("Export for Keras", "one file, with the network alone"),
}
ABOUT_ENGINES = "The auto engine takes each direction's best."
CORRECTIONS = [("left out", False), ("put in, for anyone who has the export to read", True)]


class Export(Page):
    ABOUT = (
        "Each export is the next numbered version in its folder. It is published only after a fresh process "
        "has loaded it and matched the run's translations. A name that ends in .mumt gives a lite file instead, "
        "which translates without TensorFlow, and .keras gives the network for Keras. "
        "Going back cancels an export under way."
    )
    HELP_KEY = "f1"
    BINDINGS = [
        BACK,
        Binding(
            "ctrl+s", "export", "Export", tooltip="Export the run $ mumt export RUN --out DIR --engine E"
        ),
        Binding(
            "ctrl+l",
            "switch_format",
            "Lite file",
            tooltip="Switch between a folder and a lite file $ mumt export RUN --format lite",
        ),
        Binding("1", "copy(0)", "Copy first", tooltip="Copy the first command"),
        Binding("2", "copy(1)", "Copy second", tooltip="Copy the second command"),
        Binding("t", "translate", "Translate", tooltip="Translate with the export $ mumt translate DIR"),
    ]
    AUTO_FOCUS = "Input"

    def __init__(self, workspace: Workspace, run: RunSummary) -> None:
        super().__init__(workspace)
        self._run = run
        self._out_path = PathInput(str(DEFAULT_EXPORTS / run.name))
        self._out = Field("Save as", self._out_path)
        self._engine = Field("Engine", choice([(name, name) for name in ENGINES])).add_class("engine")
        self._corrections = choice(CORRECTIONS)
        languages = [("any", ""), *((tag, tag) for tag in run.status.languages)]
        self._from, self._into = choice(languages), choice(languages)
        self._busy = False
        self._commands: list[str] = []
        self.exported: Path | None = None

    def crumbs(self) -> list[str]:
        return [self._run.name, "export"]

    def body(self) -> ComposeResult:
        with panel(VerticalGroup(id="destination"), FORMATS[SAVED_MODEL].title):
            start = Button("Export", "primary", compact=True, action="screen.export")
            yield HorizontalGroup(self._out, self._engine, start)
            yield Field("Corrections", self._corrections)
            yield Field("From", self._from)
            yield Field("Into", self._into)
        with VerticalScroll():
            yield Static(self._note(), id="checks", classes="panel")
            for number in (1, 2):
                copy = f"[@click=screen.copy({number - 1})][b $text-accent]{number}[/] Copy[/]"
                yield panel(Static(classes="command"), "", copy)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("copy", "translate"):
            return self.exported is not None
        return action != "export" or not self._busy

    @property
    def _kind(self) -> str:
        return format_of(Path(self._out.value))

    def _note(self) -> Content:
        kind = self._kind
        other = (
            "a folder for TF Serving" if kind == LITE else "a lite file, which translates without TensorFlow"
        )
        lines = [f"Enter writes {FORMATS[kind].written}.", f"Ctrl+L switches to {other}.", ABOUT_ENGINES]
        options = ("--format", kind) * (kind != SAVED_MODEL) + ("--with-corrections",) * bool(
            self._corrections.value
        )
        for flag, language in (("--from", self._from.value), ("--to", self._into.value)):
            options += (flag, str(language)) * bool(language)
        return stacked([*map(plain, lines), shell_equal("export", self._run.path, *options)])

    def action_switch_format(self) -> None:
        name, kind = self._out.value, self._kind
        stem = name.rstrip("/") if kind == SAVED_MODEL else name.rpartition(".")[0]
        self._out_path.value = stem + LITE_SUFFIX * (kind != LITE)
        self._out_path.select_all()  # so that a typed name replaces the extension too

    @on(Input.Changed)
    @on(Select.Changed)
    def follow_choices(self) -> None:
        self.query_one("#destination").border_title = FORMATS[self._kind].title
        if not (self._busy or self.exported):
            self.query_one("#checks", Static).update(self._note())

    def on_input_submitted(self) -> None:
        if not self._busy:
            self.action_export()

    @work
    async def action_export(self) -> None:
        checks = self.query_one("#checks", Static)
        kind = self._kind
        checks.update(plain(f"◌ Writing the {FORMAT_NAMES[kind]}…", "$text-accent"))
        self._set_busy(True)
        try:
            out = self._out.path
            export = await run_child(
                "export",
                run=self._run.path.absolute(),
                out=out,
                engine=self._engine.value,
                with_corrections=self._corrections.value,
                sources=[self._from.value] * bool(self._from.value),
                targets=[self._into.value] * bool(self._into.value),
            )
        except (MumtError, OSError) as error:
            checks.update(plain("Nothing was exported.", MUTED))
            self._out.complain(error_text(error))
        else:
            self.exported, self._commands = Path(export["path"]), export["commands"]
            checks.border_title = plain(f"Exported {short_path(self.exported)}")
            width, tick = self.size.width - 5, plain("✓ ", "$text-success")
            passed = [line for check in export["checks"] for line in hanging(tick, plain(check), width)]
            checks.update(stacked(passed + warned(export["warnings"], width)))
            panels = self.query(".command").results(Static)
            for shown, title, command in zip(panels, FORMATS[kind].commands, self._commands, strict=True):
                shown.update(plain(command))
                shown.border_title, shown.display = title, True
            self.query_one(VerticalScroll).focus()
        self._set_busy(False)

    def _set_busy(self, busy: bool) -> None:
        self._busy = self.query_one(Button).disabled = busy
        self._out.complain("" if busy else self._out.error)
        self.refresh_bindings()

    def action_copy(self, index: int) -> None:
        self.app.copy_to_clipboard(self._commands[index])
        say(self.app, "Copied the command.")

    def action_translate(self) -> None:
        assert self.exported is not None
        self.app.push_screen(Translate(self.workspace, self.exported))
