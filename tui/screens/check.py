"""What `mumt check` found, shown before any time is spent on training."""

import asyncio
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Button, Static

from tui import backend
from tui.backend import FORMAT_TITLES, MumtError, as_mumt_error
from tui.children import run_child
from tui.form_words import KINDS, PARTS, in_form_words
from tui.labels import MUTED, cell, free_path, hanging, paragraphs, plain, shell_equal, stacked, warned
from tui.page import BACK, Page
from tui.widgets.frames import panel
from tui.workspace import Workspace

PANELS = {
    "corpora": "Text",
    "warnings": "Warnings",
    "plan": "Directions",
    "advice": "Advice",
    "files": "Files",
}
MOST_FILES_SHOWN = 300
METHODS = {
    "supervised": ("$text-success", "from their own pairs"),
    "cross-translated": ("$text-primary", "helped by pairs with a third language"),
    "back-translated": ("$text-accent", "from monolingual text only"),
    "phrases": ("$text-primary", "by the phrase-based translator alone"),
}


class Check(Page):
    """Ends with the started run's path, or the refusal."""

    ABOUT = "↓ shows more. Nothing has been written yet. Starting saves the config and trains in a process of its own."
    BINDINGS = [
        BACK,
        Binding(
            "enter,ctrl+s", "start", "Start training", tooltip="Start $ mumt train CONFIG --run RUN --detach"
        ),
    ]
    AUTO_FOCUS = "VerticalScroll"

    def __init__(self, workspace: Workspace, config: str, run: Path) -> None:
        super().__init__(workspace)
        self._config, self._run = config, run
        self._report: dict[str, Any] | None = None
        self._starting = False
        self._saved_as = free_path(run.parent, run.name, ".yaml")

    def crumbs(self) -> list[str]:
        return ["new run", self._run.name]

    def body(self) -> ComposeResult:
        with VerticalScroll():
            for id, title in PANELS.items():
                yield (findings := panel(Static(plain("Reading the text…", MUTED), id=id), title))
                findings.display = id == "corpora"
            yield panel(Static(paragraphs(self._config.rstrip("\n"), MUTED)), self._saved_as.name)
        with HorizontalGroup(id="form-foot"):
            yield Static(shell_equal("train", self._saved_as, "--run", self._run, "--detach"), id="hint")
            yield Button("Start training", "primary", compact=True, action="screen.start", disabled=True)

    def on_mount(self) -> None:
        self.check()

    @work
    async def check(self) -> None:
        try:
            with tempfile.TemporaryDirectory() as folder:
                backend.write_text(Path(folder) / "config.yaml", self._config)
                self._report = await run_child("check", config=f"{folder}/config.yaml")
        except (MumtError, OSError) as error:
            await self._leave(as_mumt_error(error))
            return
        self.on_resize()
        self.query_one(Button).disabled = False
        self.refresh_bindings()

    def on_resize(self) -> None:
        if not self._report:
            return
        width = self.app.size.width - 6
        bullet, advice = plain("• ", "$text-primary"), map(in_form_words, self._report["advice"])
        for id, lines in (
            ("corpora", _corpora(self._report, width)),
            ("warnings", warned(map(in_form_words, self._report["warnings"]), width)),
            ("advice", [line for text in advice for line in hanging(bullet, plain(text), width)]),
            ("files", _files(self._report["files"], width)),
            ("plan", _plan(self._report["plan"], width)),
        ):
            findings = self.query_one(f"#{id}", Static)
            findings.update(stacked(lines))
            findings.display = bool(lines)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("start", "back") and self._starting:
            return None
        return True if action != "start" or self._report else None

    @work
    async def action_start(self) -> None:
        self._starting = self.query_one(Button).disabled = True
        self.query_one(Button).label = "Starting…"
        self.refresh_bindings()
        try:
            self._run.parent.mkdir(parents=True, exist_ok=True)
            backend.write_text(self._saved_as, self._config)
            await asyncio.to_thread(backend.launch_detached, str(self._saved_as), self._run, ())
        except (MumtError, OSError) as error:
            await self._leave(as_mumt_error(error))
        else:
            await self._leave(self._run)

    async def _leave(self, outcome: Path | MumtError) -> None:
        while not self.is_active:  # the help is open
            await asyncio.sleep(0.1)
        self.dismiss(outcome)


def _corpora(report: dict[str, Any], width: int) -> list[Content]:
    corpora = [
        (f"{kind} {name.replace(':', '–')}", corpus)
        for kind in ("monolingual", "parallel", "synthetic", "validation")
        for name, corpus in report[kind].items()
    ]
    margin = max(len(name) for name, _ in corpora)
    lines = [plain(f"{'':{margin}}{'read':>10}{'kept':>10}  dropped", MUTED)]
    for name, corpus in corpora:
        label = Content.assemble(
            cell(name, margin), f" {corpus['read']:9,}", (f" {corpus['kept']:9,}  ", "bold")
        )
        reasons = [f"{number:,} {why.replace('_', ' ')}" for why, number in corpus["dropped"].items()]
        between = (
            ", " if label.cell_length + len(", ".join(reasons)) <= width else "\n" + " " * label.cell_length
        )
        lines.append(label + Content.styled(between.join(reasons), MUTED))
    for direction, found in report["dictionaries"].items():
        lines.append(plain(f"word list {direction.replace(':', '→')}: {found['kept']:,} entries"))
    return lines


def _files(files: list[dict[str, Any]], width: int) -> list[Content]:
    lines = []
    for file in files[:MOST_FILES_SHOWN]:
        _, part, *rest = file["setting"].split(".")
        use = KINDS[PARTS[part]] + (f" in {rest[0]}" if part == "monolingual" else "")
        how = f"read as {FORMAT_TITLES[file['format']]}" if file["format"] else "left out"
        told = plain(Path(file["file"]).name, "bold") + plain(f"  {how}", MUTED)
        lines += hanging(cell(use, 18, "$text-primary"), told, width)
        for note in file["notes"]:
            lines += hanging(cell("", 18), plain(in_form_words(note)), width)
    if len(files) > MOST_FILES_SHOWN:
        lines.append(plain(f"and {len(files) - MOST_FILES_SHOWN:,} more", MUTED))
    return lines


def _plan(plan: list[dict[str, Any]], width: int) -> list[Content]:
    groups: defaultdict[str, list[str]] = defaultdict(list, {method: [] for method in METHODS})
    for direction in plan:
        groups[direction["method"]].append(f"{direction['source']}→{direction['target']}")
    lines = []
    for method, directions in groups.items():
        colour, meaning = METHODS.get(method, ("$text-warning", ""))
        if directions:
            text = plain("  ".join(directions), "bold") + plain(f"  {meaning}", MUTED)
            lines += hanging(cell(method, 18, colour), text, width)
    return lines
