"""The app's one door to tf_mumt. Nothing behind it imports TensorFlow."""

import os
import shlex
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from tf_mumt.atomic import write_text
from tf_mumt.config.data import FILE_OPTIONS, TEXT_PARTS, MonolingualFiles, MultilingualFiles
from tf_mumt.config.loading import load_config, parse_config, recipe_names
from tf_mumt.config.mistakes import explain
from tf_mumt.config.settings import Config
from tf_mumt.config.train import DEFAULT_MINUTES, IMPROVING_MINUTES, OBJECTIVES
from tf_mumt.config.yaml_text import parse_yaml
from tf_mumt.data.guessing.entries import data_settings, entries, guesses_of
from tf_mumt.data.guessing.folders import MOST_FILES, Guess, guess_file, guess_folder
from tf_mumt.data.readers.formats import TITLES as FORMAT_TITLES
from tf_mumt.documents.opening import FORMATS
from tf_mumt.errors import ConfigError, MumtError
from tf_mumt.export.saved_model.versions import DEFAULT_EXPORTS
from tf_mumt.inference.backends.protocol import ENGINES
from tf_mumt.inference.limits import DEFAULT_BEAM
from tf_mumt.inference.model_folder import CARD, LITE_SUFFIX, find_model
from tf_mumt.inference.review.reading import read_sheet
from tf_mumt.inference.review.sheet import Row
from tf_mumt.inference.review.writing import write_sheet
from tf_mumt.languages import canonical, is_tag
from tf_mumt.runs.answers import Progress, as_mumt_error, module_command, refusal, result_of, silent_end
from tf_mumt.runs.deleting import check_deletable, delete_run
from tf_mumt.runs.events import (
    LARGEST,
    DirectionScores,
    EvaluationEvent,
    Event,
    EventReader,
    LogEvent,
    ProgressEvent,
    SampleEvent,
)
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.launch import (
    TRAINING_COMMAND,
    Launch,
    last_output,
    launch_demo,
    launch_detached,
    launch_improvement,
)
from tf_mumt.runs.listing import RunListing, RunSummary, duration, summarize
from tf_mumt.runs.printable import printable
from tf_mumt.runs.stopping import request_stop

__all__ = [
    "DEFAULT_BEAM",
    "DEFAULT_EXPORTS",
    "DEFAULT_MINUTES",
    "ENGINES",
    "FILE_OPTIONS",
    "FORMAT_TITLES",
    "IMPROVING_MINUTES",
    "LARGEST",
    "LITE_SUFFIX",
    "MOST_FILES",
    "OBJECTIVES",
    "TEXT_PARTS",
    "ConfigError",
    "DirectionScores",
    "EvaluationEvent",
    "Event",
    "EventReader",
    "Guess",
    "Launch",
    "LogEvent",
    "MumtError",
    "Progress",
    "ProgressEvent",
    "Row",
    "RunFolder",
    "RunListing",
    "RunSummary",
    "SampleEvent",
    "as_mumt_error",
    "canonical",
    "check_deletable",
    "data_settings",
    "delete_run",
    "duration",
    "entries",
    "find_model",
    "guess_file",
    "guess_folder",
    "guesses_of",
    "is_tag",
    "launch_demo",
    "launch_detached",
    "launch_improvement",
    "printable",
    "read_sheet",
    "recipe_names",
    "refusal",
    "request_stop",
    "result_of",
    "silent_end",
    "summarize",
    "write_sheet",
    "write_text",
]

CHECK_COMMAND = (*TRAINING_COMMAND, "check")
EXPORT_COMMAND = module_command("tf_mumt.export.worker")
FILE_COMMAND = module_command("tf_mumt.inference.file_worker")
TRANSLATION_COMMAND = module_command("tf_mumt.inference.worker")
LONGEST_CONFIG_SHOWN = 50_000  # bytes
LexiconEntry = tuple[str, str, str, str, float]  # two languages, two words, a score
Settings = dict[str, Any]


def error_text(error: MumtError | OSError) -> str:
    return str(as_mumt_error(error))


def can_train() -> bool:
    """Not in the lite install."""
    return find_spec("tensorflow") is not None


def is_run(path: Path | str) -> bool:
    return bool(path) and os.path.isdir(path) and RunFolder(Path(path)).exists()  # noqa: PTH112 (never raises)


def is_document(path: Path) -> bool:
    return path.suffix.lower() in FORMATS


def best_step(model: Path) -> int | None:
    """0 while a run has only its phrase-based translator. None before that, and for an export."""
    if not is_run(model):
        return None
    return summarize(model).status.best_step or (0 if RunFolder(model).phrases.exists() else None)


def cause_of_end(run: RunSummary) -> str:
    if run.state != "dead":
        return run.damage or run.status.reason or ""
    try:
        last_line = last_output(RunFolder(run.path)).rpartition("\n")[2]
    except OSError:
        last_line = ""
    return "Its trainer vanished without saving. Resume it to go on." + (
        last_line and f" Last words: {last_line}"
    )


def config_of(run: RunSummary) -> Path:
    """A trainer saves its config only once it has checked the text."""
    config = RunFolder(run.path).config
    if config.exists():
        return config
    if run.state == "running":
        raise MumtError(f"{run.name} is still checking its text. Try again when it has saved its config.")
    raise MumtError(
        f"{run.name} ended before it saved its config. Start it again with "
        f"`mumt train CONFIG --run {shlex.quote(str(run.path))} --detach`. "
        f"The form saves each CONFIG in {run.path.parent}, under its run's name."
    )


def config_text(run: RunFolder) -> str:
    try:
        with run.config.open("rb") as file:
            text = file.read(LONGEST_CONFIG_SHOWN).decode(errors="replace")
    except OSError as error:
        return f"# {run.config.name}: {error.strerror}."
    return "\n".join(map(printable, text.splitlines()))


def lexicon_of(run: RunFolder) -> list[LexiconEntry]:
    """Without its header, and any row that is damaged."""
    try:
        lines = run.lexicon.read_bytes().decode(errors="replace").split("\n")
    except OSError:
        return []
    entries = []
    for line in lines:
        try:
            source_language, target_language, source, target, score = line.split("\t")
            entries.append((source_language, target_language, source, target, float(score)))
        except ValueError:
            continue
    return entries


def samples_of(model: Path, language: str) -> list[str]:
    """Sentences of a run's own text. An export has none."""
    run = RunFolder(model)
    try:
        samples = run.read_json(run.samples).get(language)
    except (MumtError, OSError):
        return []
    return [text for text in samples if isinstance(text, str)] if isinstance(samples, list) else []


def exports() -> list[Path]:
    """Lite files are also sought in the working folder, where one that was handed over is likely to be."""
    lite = [path for folder in (DEFAULT_EXPORTS, Path()) for path in folder.glob(f"*{LITE_SUFFIX}")]
    return sorted({*lite, *(card.parents[2] for card in DEFAULT_EXPORTS.glob(f"*/[0-9]*/{CARD}"))})


def budget_of(config: Path) -> tuple[str, float]:
    train = load_config(config).train
    return ("steps", train.steps) if train.steps else ("minutes", train.minutes or DEFAULT_MINUTES)


def settings_of(config: str) -> Settings:
    """What a config file sets to something other than its default."""
    return _stated(load_config(config))


def recipe_settings(name: str | None) -> Settings:
    """A recipe's settings without any text. With no name, none."""
    settings = _stated(parse_config({"recipe": name, "languages": ["a", "b"], "data": {}}, Path.cwd()))
    return {key: value for key, value in settings.items() if key != "languages"}


def default_setting(key: str) -> Any:
    value: Any = Config(languages=("a", "b"))
    for name in key.split("."):
        value = getattr(value, name)
    return value


def file_options(typed: str) -> Settings:
    """What a config would have beside a path, from `KEY: VALUE, ...`."""
    try:
        options = parse_yaml(f"{{{typed.replace('`', '')}}}", "Settings")
    except ConfigError:
        options = None
    if not isinstance(options, dict) or not set(options) <= set(FILE_OPTIONS) or None in options.values():
        raise ConfigError(
            f"Write each as KEY: VALUE, with commas between. The keys: {', '.join(FILE_OPTIONS)}."
        )
    checked: Settings = {}
    for key, value in options.items():
        kind = MonolingualFiles if key in ("field", "split_sentences") else MultilingualFiles
        try:  # a format depends on the file's use, so the whole config's check judges it
            checked[key] = (
                value if key == "format" else getattr(kind.model_validate({"path": "", key: value}), key)
            )
        except ValidationError as error:
            raise explain(error, "") from None
    return checked


def options_text(options: Settings) -> str:
    return yaml.safe_dump(options, default_flow_style=True, allow_unicode=True, width=10_000).strip()[1:-1]


def config_yaml(settings: Mapping[str, Any], overrides: Sequence[str]) -> str:
    """The settings as a config file, with absolute paths; a ConfigError if they make none."""
    config = parse_config(settings, Path.cwd())
    if overrides:
        try:
            config = parse_config(_stated(config), Path.cwd(), overrides)
        except ConfigError as error:
            raise ConfigError(str(error), "overrides") from None
    return yaml.safe_dump(_stated(config), sort_keys=False, allow_unicode=True, width=10_000)


def _stated(config: Config) -> Settings:
    def shortened(node: Any) -> Any:
        if isinstance(node, dict):
            return node["path"] if list(node) == ["path"] else {key: shortened(node[key]) for key in node}
        return [shortened(item) for item in node] if isinstance(node, list) else node

    return shortened(config.model_dump(mode="json", exclude_defaults=True))
