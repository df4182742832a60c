"""Builds a config from its layers: a recipe, then a file, then KEY=VALUE overrides."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tf_mumt.config.data import FILE_OPTIONS, TEXT_PARTS
from tf_mumt.config.mistakes import explain, setting_keys
from tf_mumt.config.model import SHAPE
from tf_mumt.config.settings import Config
from tf_mumt.config.yaml_text import dump_yaml, line_of, parse_yaml
from tf_mumt.errors import ConfigError
from tf_mumt.files.decoding import NotTextError, decode
from tf_mumt.languages import canonical

LARGEST_CONFIG = 256 * 1024  # bytes
Key = tuple[str, ...]
_PATH_KEYS = (*(("data", part) for part in TEXT_PARTS), ("train", "start_from"))
_OTHER_BUDGET = {"minutes": "steps", "steps": "minutes"}


def recipe_names() -> list[str]:
    names = (entry.name for entry in files("tf_mumt_configs").iterdir())
    return sorted(name.removesuffix(".yaml") for name in names if name.endswith(".yaml"))


def load_config(path_or_recipe_name: str | Path, overrides: Sequence[str] = ()) -> Config:
    """Paths in a file are relative to it; those in a recipe or an override, to the working folder."""
    path = Path(path_or_recipe_name).expanduser()
    recipe = str(path_or_recipe_name).removeprefix("configs/").removesuffix(".yaml")
    if path.exists() and not path.is_dir():
        text = _read(path)
        with _errors_in(path, text):
            settings = parse_yaml(text, str(path))
            if not isinstance(settings, dict):
                raise ConfigError.at(
                    path, "holds no settings. A config starts with a line such as `languages: [en, de]`."
                )
            settings = _anchor(settings, (), path.absolute().parent)
    elif recipe in recipe_names():
        text, settings = None, {"recipe": recipe}
    else:
        problem, recipes = "is a folder" if path.is_dir() else "does not exist", ", ".join(recipe_names())
        raise ConfigError.at(path, f"{problem}. Give a YAML file, or the name of a recipe ({recipes}).")
    changes = [_parse_override(override) for override in overrides]
    with nullcontext() if text is None else _errors_in(path, text, [key for key, _ in changes]):
        return _validate(_overridden(settings, changes), str(path) + " with --set" * bool(overrides))


def parse_config(mapping: Mapping[str, Any], base: Path, overrides: Sequence[str] = ()) -> Config:
    """Paths in the mapping are relative to `base`; those in an override, to the working folder."""
    changes = [_parse_override(override) for override in overrides]
    return _validate(_overridden(_anchor(mapping, (), base.absolute()), changes), "")


def dump_config(config: Config) -> str:
    """What is still open stays out, so that a run can size it."""
    unsized: Any = {"model": set(SHAPE) - config.model.model_fields_set}
    return dump_yaml(config.model_dump(mode="json", exclude=unsized, exclude_none=True))


@contextmanager
def _errors_in(path: Path, text: str, overridden: Sequence[Key] = ()) -> Iterator[None]:
    """Gives an error its file and its setting's line, unless an override may be its cause."""
    try:
        yield
    except ConfigError as error:
        setting = error.setting
        if not (setting and any(_overlap(tuple(setting.split(".")), key) for key in overridden)):
            error.file = path
            error.line = error.line or (line_of(setting, text) if setting else None)
        raise


def _overlap(*keys: Key) -> bool:
    """Whether one key is, or holds, the other. A first entry's position may be left out."""
    first, second = ([canonical(name) for name in key if name != "0"] for key in keys)
    return first[: len(second)] == second[: len(first)]


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_CONFIG + 1)
        if len(content) > LARGEST_CONFIG:
            limit = f"{LARGEST_CONFIG // 1024} KiB, the limit for a config"
            raise ConfigError.at(path, f"is over {limit}. Is it a corpus?")
        return "".join(decode([content], path))
    except NotTextError as error:
        raise ConfigError(str(error), file=path, line=error.line) from None
    except OSError as error:
        raise ConfigError.at(path, f"cannot be read: {error.strerror}.") from None


def _overridden(settings: dict[str, Any], changes: Sequence[tuple[Key, Any]]) -> dict[str, Any]:
    settings["recipe"] = dict(changes).get(("recipe",), settings.get("recipe"))
    settings = _over_recipe(settings)
    for key, value in changes:
        if key != ("recipe",):
            settings = _assign(settings, key, _anchor(value, key, Path.cwd()), 0)
        if key[:-1] == ("train",) and key[-1] in _OTHER_BUDGET and value is not None:
            settings["train"].pop(_OTHER_BUDGET[key[-1]], None)
    return settings


def _parse_override(override: str) -> tuple[Key, Any]:
    key, equals, value = override.partition("=")
    if not equals or not all(key.strip().split(".")) or key.count(".") > 10:
        raise ConfigError(f"--set {override!r} should be KEY=VALUE, such as train.minutes=30.")
    try:
        # A glob such as *.txt would read as a YAML alias.
        parsed = value if value.startswith("*") else parse_yaml(value, f"--set {key}")
    except ConfigError as error:
        raise ConfigError(str(error), key.strip()) from None
    return tuple(key.strip().split(".")), parsed


def _over_recipe(settings: dict[str, Any]) -> dict[str, Any]:
    name = settings.pop("recipe", None)
    if name is None:
        return settings
    if name not in recipe_names():
        raise ConfigError(
            f"There is no recipe {name!r}. The recipes are: {', '.join(recipe_names())}.", "recipe"
        )
    if (
        name in ("no-em", "phrases")
        and isinstance(settings.get("train"), dict)
        and settings["train"].get("stages")
    ):
        raise ConfigError(
            f"The recipe {name} only changes train.stages, which this config lists, so it would change nothing. "
            "Delete train.stages from the config.",
            "train.stages",
        )
    text = files("tf_mumt_configs").joinpath(f"{name}.yaml").read_text("utf-8")
    recipe = _over_recipe(_anchor(parse_yaml(text, name) or {}, (), Path.cwd()))
    if isinstance(settings.get("train"), dict):
        for budget, other in _OTHER_BUDGET.items():
            if settings["train"].get(budget) is not None:
                recipe.get("train", {}).pop(other, None)
    if "data" in settings:  # a recipe's corpora are only an example
        for part in TEXT_PARTS:
            recipe.get("data", {}).pop(part, None)
    return _merge(recipe, settings)


def _merge(under: Any, over: Any) -> Any:
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: _merge(under.get(key), value) for key, value in over.items()}
    return under if isinstance(under, dict) and over is None else over


def _assign(node: Any, key: Key, value: Any, depth: int) -> Any:
    if depth == len(key):
        return value
    name = key[depth]
    if not isinstance(node, list) and not name.isdecimal():
        node = {} if node is None else node if isinstance(node, dict) else {"path": node}
        if depth > 1:  # where languages are keys
            name = next((known for known in node if canonical(known) == canonical(name)), name)
        return node | {name: _assign(node.get(name), key, value, depth + 1)}
    items = [] if node is None else list(node) if isinstance(node, list) else [node]
    if not name.isdecimal() and len(items) == 1:
        return [_assign(items[0], key, value, depth)]
    if name not in map(str, range(len(items) + 1)):
        raise ConfigError(
            f"--set {'.'.join(key)}: the config gives {len(items)} entries for {'.'.join(key[:depth])}. "
            "Name one by its position, counting from 0, or set the whole list.",
            ".".join(key),
        )
    index = int(name)
    items[index : index + 1] = [_assign(items[index] if index < len(items) else None, key, value, depth + 1)]
    return items


def _anchor(value: Any, key: tuple[str | int, ...], base: Path) -> Any:
    """A copy in which every path is absolute."""
    if isinstance(value, Mapping):
        return {name: _anchor(item, (*key, name), base) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_anchor(item, (*key, index), base) for index, item in enumerate(value)]
    if isinstance(value, str | Path) and key[:2] in _PATH_KEYS and not set(key) & set(FILE_OPTIONS):
        if not str(value).strip() or "\0" in str(value):
            names = ".".join(name for name in key if isinstance(name, str))
            raise ConfigError(f"{names} should be a path, but is {value!r}.", ".".join(map(str, key)))
        return str(base / os.path.expanduser(value))  # noqa: PTH111 (Path's own fails on a name such as ~draft)
    return value


def _without_blanks(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """A known setting that is left blank takes its default."""
    return {
        name: _without_blanks(value, f"{prefix}{name}.") if isinstance(value, dict) else value
        for name, value in settings.items()
        if value is not None or f"{prefix}{name}" not in setting_keys()
    }


def _validate(settings: dict[str, Any], place: str) -> Config:
    try:
        return Config.model_validate(_without_blanks(settings))
    except ValidationError as error:
        raise explain(error, place) from None
