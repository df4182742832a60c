"""Between the form's settings and a config."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tf_mumt.config.data import FILE_OPTIONS, MonolingualFiles, MultilingualFiles
from tf_mumt.config.loading import load_config, parse_config
from tf_mumt.config.mistakes import explain
from tf_mumt.config.settings import Config
from tf_mumt.config.train import DEFAULT_MINUTES
from tf_mumt.config.yaml_text import dump_yaml, parse_yaml
from tf_mumt.errors import ConfigError

Settings = dict[str, Any]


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
    return dump_yaml(options, flow=True).strip()[1:-1]


def config_yaml(settings: Mapping[str, Any], overrides: Sequence[str]) -> str:
    """The settings as a config file, with absolute paths; a ConfigError if they make none."""
    config = parse_config(settings, Path.cwd())
    if overrides:
        try:
            config = parse_config(_stated(config), Path.cwd(), overrides)
        except ConfigError as error:
            raise ConfigError(str(error), "overrides") from None
    return dump_yaml(_stated(config))


def _stated(config: Config) -> Settings:
    def shortened(node: Any) -> Any:
        if isinstance(node, dict):
            return node["path"] if list(node) == ["path"] else {key: shortened(node[key]) for key in node}
        return [shortened(item) for item in node] if isinstance(node, list) else node

    return shortened(config.model_dump(mode="json", exclude_defaults=True))
