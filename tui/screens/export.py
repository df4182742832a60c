"""From a run to a SavedModel, and the commands that serve it."""

import os
from pathlib import Path

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Button, Select, Static

from tui.backend import DEFAULT_EXPORTS, ENGINES, EXPORT_COMMAND, MumtError, RunSummary, error_text
from tui.children import run_child
from tui.labels import MUTED, plain, shell_equal, short_path, stacked
from tui.messages import (
    OpenTranslator,
)
from tui.notices import say
from tui.page import BACK, Page
from tui.widgets.field import Field
from tui.widgets.text_entry import PathInput


class Export(Page):
    ABOUT = (
        "Each export is the next numbered version in its folder. It is published only after a fresh process "
        "has loaded it and matched the run's translations. Going back cancels an export under way."
    )
    HELP_KEY = "f1"
    BINDINGS = [
        BACK,
        Binding(
            "ctrl+s", "export", "Export", tooltip="Export the run $ mumt export RUN --out DIR --engine E"
        ),
        Binding("1", "copy(0)", "Copy docker", tooltip="Copy the command that serves the export"),
        Binding("2", "copy(1)", "Copy curl", tooltip="Copy the command that calls it"),
        Binding("t", "translate", "Translate", tooltip="Translate with the export $ mumt translate DIR"),
    ]
    AUTO_FOCUS = "Input"

    def __init__(self, run: RunSummary) -> None:
        super().__init__()
        self._run = run
        self._out = Field("Folder", PathInput(str(DEFAULT_EXPORTS / run.name)))
        self._engine = Field(
            "Engine", Select([(name, name) for name in ENGINES], allow_blank=False, compact=True)
        )
        self._engine.add_class("engine")
        self._busy = False
        self._commands: list[str] = []
        self.exported: Path | None = None

    def crumbs(self) -> list[str]:
        return [self._run.name, "export"]

    def body(self) -> ComposeResult:
        with HorizontalGroup(classes="panel", id="destination") as panel:
            panel.border_title = "Export for TF Serving"
            yield self._out
            yield self._engine
            yield Button("Export", "primary", compact=True, action="screen.export")
        with VerticalScroll():
            note = plain("Enter writes the folder's next version. auto takes each direction's best.")
            yield Static(stacked([note, shell_equal("export", self._run.path)]), id="checks", classes="panel")
            for number, title in enumerate(("Serve it", "Call it"), 1):
                command = Static(classes="panel command")
                command.border_title, command.display = title, False
                command.border_subtitle = (
                    f"[@click=screen.copy({number - 1})][b $text-accent]{number}[/] Copy[/]"
                )
                yield command

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("copy", "translate"):
            return self.exported is not None
        return action != "export" or not self._busy

    def on_input_submitted(self) -> None:
        if not self._busy:
            self.action_export()

    @work
    async def action_export(self) -> None:
        checks = self.query_one("#checks", Static)
        checks.update(plain("◌ Writing the SavedModel, then checking it in a fresh process…", "$text-accent"))
        self._set_busy(True)
        try:
            out = os.path.expanduser(self._out.value)  # noqa: PTH111
            export = await run_child(*EXPORT_COMMAND, str(self._run.path.absolute()), out, self._engine.value)
        except (MumtError, OSError) as error:
            checks.update(plain("Nothing was exported.", MUTED))
            self._out.complain(error_text(error))
        else:
            self.exported, self._commands = Path(export["path"]), export["commands"]
            checks.border_title = plain(f"Exported {short_path(self.exported)}")
            passed = [Content.styled("✓ ", "$text-success") + plain(check) for check in export["checks"]]
            checks.update(
                stacked(passed + [plain(f"! {text}", "$text-warning") for text in export["warnings"]])
            )
            for panel, command in zip(self.query(".command").results(Static), self._commands, strict=True):
                panel.update(plain(command))
                panel.display = True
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
        self.post_message(OpenTranslator(self.exported))
