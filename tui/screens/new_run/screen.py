"""The form that becomes a config."""

import re
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, HorizontalGroup, VerticalGroup
from textual.widgets import Button, Input

from tui import backend
from tui.backend import ConfigError, MumtError, Settings
from tui.dialogs import Confirm
from tui.form_words import in_form_words
from tui.labels import free_path, plain
from tui.messages import OpenRun
from tui.page import BACK, Page
from tui.screens.check import Check
from tui.screens.new_run.file_list import FileList
from tui.screens.new_run.training_fields import TrainingFields
from tui.widgets.field import BETWEEN_FIELDS, Field, Form, Hint
from tui.widgets.frames import panel
from tui.widgets.path_input import PathInput
from tui.widgets.text_entry import LineInput
from tui.workspace import Workspace

ARROW = r"\s*(?:-?>|→)\s*"
NO_LANGUAGES = "taken from the files"


class NewRun(Page):
    ABOUT = (
        "Add a folder, and see that each file is taken for what it is: Enter corrects one. All else has a default. "
        "Tab completes a path, and ^f browses. The form is saved as an ordinary config beside the run."
    )
    HELP_KEY = "f1"
    AUTO_FOCUS = "#add"
    BINDINGS = [
        BACK,
        Binding(
            "ctrl+s", "check", "Check and start", tooltip="Read the text, then start $ mumt check CONFIG"
        ),
        *BETWEEN_FIELDS,
    ]

    def __init__(self, workspace: Workspace, settings: Settings, cloned_from: str | None = None) -> None:
        super().__init__(workspace)
        self._settings, self._cloned_from = settings, cloned_from
        self._list, self._training = FileList(), TrainingFields(settings)
        self._files = self._list.files
        self._languages = LineInput("", NO_LANGUAGES, "languages")
        self._loaded = ""
        self._untouched: object = None

    def crumbs(self) -> list[str]:
        return [f"clone of {self._cloned_from}" if self._cloned_from else "new run"]

    def body(self) -> ComposeResult:
        with Form(id="form"), Container(id="columns"):
            yield self._list
            with VerticalGroup(id="settings"):
                with panel(VerticalGroup(), "Run"):
                    hint = "Name some, such as en, fr, to leave out the files' other languages."
                    yield Field("Languages", self._languages, "languages", hint)
                    hint = "Where the training time should go, such as en>fr, fr>en."
                    yield Field("Directions", LineInput("", "all"), "directions", hint)
                    yield Field("Name", LineInput(), "name", "The run's folder.")
                    hint = "A YAML config to fill the form from. Enter loads it."
                    yield Field(
                        "From a config", PathInput("", "optional", "config", submits=True), "config", hint
                    )
                yield self._training
        with HorizontalGroup(id="form-foot"):
            yield Hint()
            yield Button("Check and start", "primary", compact=True, action="screen.check")

    def on_mount(self) -> None:
        self._fill(self._settings)
        self._untouched = self._filled_in()

    def _fill(self, settings: Settings) -> None:
        self._languages.value = ", ".join(languages := settings.get("languages", []))
        self._field("directions").control.value = ", ".join(map(">".join, settings.get("directions", [])))
        self._files.guesses = list(backend.guesses_of(settings.get("data", {}), languages))
        self.follow_languages()

    def _filled_in(self) -> object:
        return [field.value for field in self.query(Field)], self._files.data(), len(self._files.guesses)

    def action_back(self) -> None:
        if self._filled_in() == self._untouched:
            self.app.pop_screen()
        else:
            text = plain("What you filled in will be lost.")
            Confirm("Leave the form?", text, "Leave", "Stay").open(lambda _: self.app.pop_screen())

    def _field(self, key: str) -> Field:
        fields = {field.key: field for field in self.query(Field)}
        return fields.get(key) or fields["overrides"]

    def _free_name(self) -> str:
        tags = [tag for tag in self._files.languages if backend.is_tag(tag)]
        stem = re.sub(r"-\d+$", "", self._cloned_from or "") or "-".join(tags[:4]) or "run"
        return free_path(self.workspace.folder, stem).name

    @on(Input.Changed, "#languages")
    def follow_languages(self) -> None:
        self._files.wanted = [
            backend.canonical(tag) for tag in re.findall(r"[^\s,;]+", self._languages.value)
        ]
        self._list.changed()

    @on(FileList.Changed)
    def follow_files(self) -> None:
        self._field("languages").suggest(", ".join(self._files.languages) or NO_LANGUAGES)
        self._field("name").suggest(self._free_name())

    @on(Input.Submitted)
    def next_field(self, event: Input.Submitted) -> None:
        if event.input.id != "config" or self._load_config():
            self.focus_next()

    def _load_config(self) -> bool:
        path = self._field("config").path
        if path in ("", self._loaded):
            return True
        try:
            settings = backend.settings_of(path)
        except (MumtError, OSError, RuntimeError) as error:  # RuntimeError: ~nobody
            self._complain("config", str(error))
            return False
        self._loaded = path
        self._fill(settings)
        self._training.fill(settings)
        return True

    async def action_check(self) -> None:
        for field in self.query(Field):
            field.complain("")
        if not self._load_config():
            return
        if not await self._list.add():
            self._complain("add", self._field("add").error)
            return
        for index, (must_see_to, what) in enumerate(self._files.states()):
            if must_see_to:
                name = self._files.guesses[index].path.name
                self._list.blame(index, f"{name}: {what}. Enter corrects it; Delete leaves it out.")
                return
        try:
            run = self.workspace.new_run(self._field("name").value or self._free_name())
            config = backend.config_yaml(self._collected(), self._training.overrides())
        except ConfigError as error:
            self._refuse(error)
        else:
            self.app.push_screen(Check(self.workspace, config, run), self._after_check)

    def _directions(self) -> list[list[str]]:
        typed = re.sub(ARROW, ">", self._field("directions").value)
        directions = [each.split(">") for each in re.findall(r"[^\s,;]+", typed)]
        for direction in directions:
            tags = set(map(backend.canonical, direction))
            if not (len(direction) == len(tags) == 2 and tags <= set(self._files.languages)):
                languages = ", ".join(self._files.languages)
                raise ConfigError(f"Write each as SOURCE>TARGET, with two of: {languages}.", "directions")
        return directions

    def _collected(self) -> Settings:
        if not self._files.guesses:
            raise ConfigError("Add the folder that holds your text.", "data")
        settings = self._training.settings()
        others = {
            key: value for key, value in settings.get("data", {}).items() if key not in backend.TEXT_PARTS
        }
        data = others | self._files.data()
        return settings | {"languages": self._files.languages, "directions": self._directions(), "data": data}

    def _after_check(self, outcome: Path | MumtError | None) -> None:
        if isinstance(outcome, Path):
            self.app.pop_screen()
            self.app.post_message(OpenRun(outcome))  # nothing bubbles up from a closed screen
        elif outcome:
            self._refuse(outcome)

    def _refuse(self, error: MumtError) -> None:
        """Beside the file or the field that the error is about."""
        message, names = in_form_words(str(error)), (error.setting or "languages").split(".")
        if (index := self._files.blamed(error)) is not None:
            self._list.blame(index, message)
        elif names[0] == "data" and set(names[1:2]) <= set(backend.TEXT_PARTS):
            self._complain("add", message)
        else:
            self._complain(
                names[0] if names[0] in ("languages", "directions") else ".".join(names[:2]), message
            )

    def _complain(self, key: str, message: str) -> None:
        field = self._field(key)
        field.complain(message)
        field.control.focus()
        self.call_after_refresh(self.scroll_to_center, field)  # leaves room for the message
