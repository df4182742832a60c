"""The form's fields for the budget and the model, and the settings that they stand for."""

import copy
import shlex
from pathlib import Path
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widgets import Input, Select

from tui import backend
from tui.backend import ConfigError, Settings
from tui.widgets.field import Field, choice
from tui.widgets.frames import panel
from tui.widgets.path_input import PathInput
from tui.widgets.text_entry import LineInput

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
ATTENTION, START = "model.attention", "train.start_from"


class TrainingFields(VerticalGroup):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings  # what the form has no field for is passed on as it is
        self._recipe = DEFAULT_RECIPE
        self._fields: dict[str, Field] = {}

    def compose(self) -> ComposeResult:
        recipes = [(name, name) for name in (DEFAULT_RECIPE, *backend.recipe_names())]
        with panel(VerticalGroup(), "Training"):
            yield from self._numbers(BUDGET)
            start = PathInput(self._shown(START), "optional: an earlier run")
            yield self._field("Start from", start, START, "The new run takes over that run's network.")
            hint = "Replaces the settings of the network and its training."
            yield self._field("Recipe", choice(recipes, id="recipe"), "recipe", hint)
        with panel(VerticalGroup(), "Network (all optional)"):
            select = choice([(kind, kind) for kind in ("linformer", "full")], self._shown(ATTENTION))
            yield self._field("Attention", select, ATTENTION, "Linformer's cost is linear in the length.")
            yield from self._numbers(MODEL)
            hint = "Other settings, such as seed=2 model.max_length=256"
            yield self._field("More", LineInput("", "KEY=VALUE …"), "overrides", hint)

    def _field(self, label: str, control: Input | Select[str], key: str, hint: str) -> Field:
        self._fields[key] = Field(label, control, key, hint)
        return self._fields[key]

    def _numbers(self, fields: dict[str, tuple[str, str]]) -> ComposeResult:
        for key, (label, hint) in fields.items():
            blank = {"train.minutes": f"{backend.DEFAULT_MINUTES:g}", "train.steps": ""}
            default = blank.get(key, backend.default_setting(key) or "sized to fit")
            yield self._field(label, LineInput(self._shown(key), str(default)), key, hint)

    def _shown(self, key: str) -> str:
        value = _setting(self._settings, key) or (backend.default_setting(key) if key == ATTENTION else "")
        return value if isinstance(value, str) else str(value).removesuffix(".0")

    @on(Input.Changed)
    def keep_one_budget(self, event: Input.Changed) -> None:
        budgets = [self._fields[key].control for key in BUDGET]
        if event.value and event.input in budgets:
            budgets[1 - budgets.index(event.input)].value = ""

    @on(Select.Changed, "#recipe")
    def follow_recipe(self, event: Select.Changed) -> None:
        if event.value != self._recipe:
            self._recipe = str(event.value)
            settings = backend.recipe_settings(None if self._recipe == DEFAULT_RECIPE else self._recipe)
            has_budget = any(_setting(settings, key) for key in BUDGET)
            for key in (START,) if has_budget else (START, *BUDGET):
                _assign(settings, key, self._fields[key].value)
            self.fill(settings | {"data": self._settings.get("data", {})})

    def fill(self, settings: Settings) -> None:
        self._settings = settings
        for key in (*BUDGET, *MODEL, ATTENTION, START):
            self._fields[key].control.value = self._shown(key)

    def settings(self) -> Settings:
        settings = copy.deepcopy(self._settings)
        for key in (*BUDGET, *MODEL, ATTENTION):
            _assign(settings, key, self._fields[key].value)
        _assign(settings, START, start := self._fields[START].path)
        if start and not (backend.is_run(start) or backend.is_keras_file(Path(start))):
            raise ConfigError(f"{start} is not a run or a .keras file. Give one, or clear this.", START)
        return settings

    def overrides(self) -> list[str]:
        try:
            return shlex.split(self._fields["overrides"].value)
        except ValueError as error:
            raise ConfigError(f"{error}.", "overrides") from None


def _setting(settings: Settings, key: str) -> Any:
    section, name = key.split(".")
    return settings.get(section, {}).get(name)


def _assign(settings: Settings, key: str, value: Any) -> None:
    section, name = key.split(".")
    settings.setdefault(section, {}).pop(name, None)
    if value:
        settings[section][name] = value
