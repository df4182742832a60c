"""The form that becomes a config."""

import copy
import os
import re
import shlex
from itertools import chain, count
from pathlib import Path
from typing import Any

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, HorizontalGroup, VerticalGroup, VerticalScroll
from textual.widgets import Button, Input, Select, Static

from tui import backend
from tui.backend import ConfigError, MumtError, Settings
from tui.dialogs import Confirm
from tui.labels import MUTED, plain
from tui.messages import (
    OpenReview,
    OpenRun,
)
from tui.page import BACK, Page
from tui.widgets.corpus_fields import PARTS, CorpusFields
from tui.widgets.field import Field
from tui.widgets.text_entry import LineInput, PathInput
from tui.workspace import Workspace

DEFAULT_RECIPE = "default"
BUDGET = {
    "train.minutes": ("Minutes", "How long to train. A run can be given more later."),
    "train.steps": ("or steps", "A number of updates instead: the run is then repeatable."),
}
MODEL = {
    "model.width": ("Width", "The size of a word's vector; a multiple of the heads."),
    "model.feed_forward": ("Feed-forward", "The size of each layer's inner part."),
    "model.heads": ("Heads", "Attention heads in each layer."),
    "model.encoder_layers": ("Encoder layers", "Deeper needs more text and more time."),
    "model.decoder_layers": ("Decoder layers", "Deeper needs more text and more time."),
    "vocabulary.size": ("Vocabulary", "Word pieces, shared by all the languages."),
}
ATTENTION = "model.attention"


class NewRun(Page):
    ABOUT = (
        "Name two or more languages and give text in each; all else has a default. Tab completes a path. "
        "The form is saved as an ordinary config beside the run."
    )
    HELP_KEY = "f1"
    AUTO_FOCUS = "#languages"
    BINDINGS = [
        BACK,
        Binding(
            "ctrl+s", "review", "Check and start", tooltip="Read the text, then start $ mumt check CONFIG"
        ),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self, workspace: Workspace, settings: Settings, cloned_from: str | None = None) -> None:
        super().__init__()
        self._workspace = workspace
        self._settings = settings  # what the form has no field for is passed on as it is
        self._cloned_from = cloned_from
        self._corpora = [CorpusFields(part) for part in PARTS]
        self._loaded = ""
        self._untouched: list[str] = []
        self._recipe = DEFAULT_RECIPE

    def crumbs(self) -> list[str]:
        return [f"clone of {self._cloned_from}" if self._cloned_from else "new run"]

    def body(self) -> ComposeResult:
        languages = self._settings.get("languages", [])
        recipes = [(name, name) for name in (DEFAULT_RECIPE, *backend.recipe_names())]
        with Form(id="form", can_focus=False), Container(id="columns"):
            with VerticalGroup():
                with _panel("Run"):
                    hint = "A YAML config to fill the form from. Enter loads it."
                    yield Field("From a config", PathInput("", "optional", "config"), "config", hint)
                    hint = "Any short tags, such as en, pt-BR or a name of your own."
                    control = LineInput(", ".join(languages), "two or more, such as en, fr, de", "languages")
                    yield Field("Languages", control, "languages", hint)
                    hint = "The run's folder."
                    yield Field("Name", LineInput("", self._free_name(languages)), "name", hint)
                for corpus in self._corpora:
                    corpus.load(self._settings.get("data", {}), languages)
                    yield corpus
            with VerticalGroup():
                with _panel("Budget"):
                    yield from self._numbers(BUDGET)
                with _panel("Model"):
                    recipe = Select(recipes, allow_blank=False, compact=True, id="recipe")
                    yield Field("Recipe", recipe, "recipe", "Replaces all but the languages and the text.")
                    attention = _setting(self._settings, ATTENTION) or backend.default_setting(ATTENTION)
                    kinds = [(kind, kind) for kind in ("linformer", "full")]
                    select = Select(kinds, value=attention, allow_blank=False, compact=True)
                    yield Field("Attention", select, ATTENTION, "Linformer's cost is linear in the length.")
                    yield from self._numbers(MODEL)
                    hint = "Other settings, such as seed=2 data.encoding=latin-1"
                    yield Field("More", LineInput("", "KEY=VALUE …"), "overrides", hint)
        with HorizontalGroup(id="form-foot"):
            yield Static(id="hint")
            yield Button("Check and start", "primary", compact=True, action="screen.review")

    def _numbers(self, fields: dict[str, tuple[str, str]]) -> ComposeResult:
        for key, (label, hint) in fields.items():
            blank = {"train.minutes": f"{backend.DEFAULT_MINUTES:g}", "train.steps": ""}
            default = blank.get(key, backend.default_setting(key) or "sized to fit")
            yield Field(label, LineInput(_shown(self._settings, key), str(default)), key, hint)

    def on_mount(self) -> None:
        self._untouched = [field.value for field in self.query(Field)]

    def action_back(self) -> None:
        def leave(confirmed: bool | None) -> None:
            if confirmed:
                self.app.pop_screen()

        if [field.value for field in self.query(Field)] == self._untouched:
            leave(True)
        else:
            text = plain("What you filled in will be lost.")
            self.app.push_screen(Confirm("Leave the form?", text, "Leave", "Stay", dangerous=True), leave)

    def _field(self, key: str) -> Field:
        fields = {field.key: field for field in self.query(Field)}
        return fields.get(key) or fields["overrides"]

    def _languages(self) -> list[str]:
        return [backend.canonical(tag) for tag in re.findall(r"[^\s,;]+", self._field("languages").value)]

    def _free_name(self, languages: list[str]) -> str:
        stem = re.sub(r"-\d+$", "", self._cloned_from or "") or "-".join(languages[:4]) or "run"
        names = chain([stem], (f"{stem}-{number}" for number in count(2)))
        return next(name for name in names if not os.path.lexists(self._workspace.folder / name))

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        hints = (node.hint for node in event.widget.ancestors if isinstance(node, Field))
        self.query_one("#hint", Static).update(plain(next(hints, ""), MUTED))

    @on(Input.Changed, "#languages")
    async def follow_languages(self) -> None:
        languages = [tag for tag in dict.fromkeys(self._languages()) if backend.is_tag(tag)]
        name = self._field("name").control
        assert isinstance(name, Input)
        name.placeholder = backend.printable(self._free_name(languages))
        for corpus in self._corpora:
            await corpus.follow(languages)

    @on(Input.Changed)
    def keep_one_budget(self, event: Input.Changed) -> None:
        budgets = [self._field(key).control for key in BUDGET]
        if event.value and event.input in budgets:
            budgets[1 - budgets.index(event.input)].value = ""

    @on(Input.Submitted)
    async def next_field(self, event: Input.Submitted) -> None:
        if event.input.id != "config" or await self._load_config():
            self.focus_next()

    async def _load_config(self) -> bool:
        field = self._field("config")
        if field.value in ("", self._loaded):
            return True
        try:
            settings = backend.settings_of(field.value)
        except (MumtError, OSError, RuntimeError) as error:  # RuntimeError: ~nobody
            return self._refuse("config", str(error))
        self._loaded = field.value
        self._fill(settings)
        self._field("languages").control.value = ", ".join(settings["languages"])
        for corpus in self._corpora:
            corpus.load(settings.get("data", {}), settings["languages"])
            await corpus.recompose()
        return True

    @on(Select.Changed, "#recipe")
    def follow_recipe(self, event: Select.Changed) -> None:
        if event.value != self._recipe:
            self._recipe = str(event.value)
            settings = backend.recipe_settings(None if self._recipe == DEFAULT_RECIPE else self._recipe)
            if not any(_setting(settings, key) for key in BUDGET):
                for key in BUDGET:
                    _assign(settings, key, self._field(key).value)
            self._fill(settings | {"data": self._settings.get("data", {})})

    def _fill(self, settings: Settings) -> None:
        self._settings = settings
        for key in (*BUDGET, *MODEL):
            self._field(key).control.value = _shown(settings, key)
        self._field(ATTENTION).control.value = _shown(settings, ATTENTION) or backend.default_setting(
            ATTENTION
        )

    async def action_review(self) -> None:
        for field in self.query(Field):
            field.complain("")
        if not await self._load_config():
            return
        name = self._field("name").value or self._free_name(self._languages())
        mistakes = [mistake for corpus in self._corpora for mistake in corpus.mistakes()]
        if "/" in name or name.startswith(".") or len(name.encode()) > 200:
            mistakes.insert(0, ("name", "Give a short folder name, with no / and no dot in front."))
        elif self._field("name").value and os.path.lexists(self._workspace.folder / name):
            mistakes.insert(0, ("name", f"{name} exists. Choose another name, or resume that run."))
        if not mistakes:
            try:
                config = backend.config_yaml(self._collected(), self._overrides())
            except ConfigError as error:
                mistakes.append((self._key_of(error), str(error)))
            else:
                self.post_message(OpenReview(config, self._workspace.folder / name, self._after_review))
        for key, message in reversed(mistakes):
            self._refuse(key, message)

    def _overrides(self) -> list[str]:
        try:
            return shlex.split(self._field("overrides").value)
        except ValueError as error:
            raise ConfigError(f"{error}.", "overrides") from None

    def _collected(self) -> Settings:
        settings = copy.deepcopy(self._settings) | {"languages": self._languages()}
        for key in (*BUDGET, *MODEL, ATTENTION):
            _assign(settings, key, self._field(key).value)
        for part, corpus in zip(PARTS, self._corpora, strict=True):
            _assign(settings, f"data.{part}", corpus.settings())
        return settings

    def _after_review(self, outcome: Path | MumtError | None) -> None:
        if isinstance(outcome, Path):
            self.app.pop_screen()
            self.app.post_message(OpenRun(outcome))  # nothing bubbles up from a closed screen
        elif outcome:
            self._refuse(self._key_of(outcome), str(outcome).replace(f"{Path.cwd()}/", ""))

    def _key_of(self, error: MumtError) -> str:
        """The field beside which an error is shown."""
        for corpus in self._corpora:
            if key := corpus.key_of(error):
                return key
        names = (error.setting or "languages").split(".")
        return "languages" if names[0] == "languages" else ".".join(names[:2])

    def _refuse(self, key: str, message: str) -> bool:
        field = self._field(key)
        field.complain(message)
        field.control.focus()
        self.call_after_refresh(self.scroll_to_center, field)  # leaves room for the message
        return False


class Form(VerticalScroll, inherit_bindings=False):
    """Leaves Up and Down to the screen, which moves between fields with them."""


def _panel(title: str) -> VerticalGroup:
    panel = VerticalGroup(classes="panel")
    panel.border_title = title
    return panel


def _setting(settings: Settings, key: str) -> Any:
    section, name = key.split(".")
    return settings.get(section, {}).get(name)


def _shown(settings: Settings, key: str) -> str:
    return str(_setting(settings, key) or "").removesuffix(".0")


def _assign(settings: Settings, key: str, value: Any) -> None:
    section, name = key.split(".")
    settings.setdefault(section, {}).pop(name, None)
    if value:
        settings[section][name] = value
