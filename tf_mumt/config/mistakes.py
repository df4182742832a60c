"""Turns a failed validation into one message that names the setting."""

import difflib
import re
import reprlib
from collections.abc import Iterator
from functools import cache
from typing import Any, get_args, get_origin

from pydantic import ValidationError

from tf_mumt.config.data import ALIGNED, FILE_OPTIONS, ONE_FILE, AlignedFiles, Files
from tf_mumt.config.section import Section
from tf_mumt.config.settings import Config
from tf_mumt.errors import ConfigError

_EXPECTED = {
    "tuple_type": "should be a list, such as [a, b]",
    "dict_type": "should be a group of `key: value` settings",
    "model_type": "should be a group of `key: value` settings",
    "path_type": "should be a path",
    "int_parsing": "should be a whole number, with no separators",
    "float_parsing": "should be a number, such as 10 or 0.5",
    "bool_parsing": "should be true or false",
    "string_pattern_mismatch": 'should be one character, such as ";" or, for a tab, "\\t" in double quotation marks',
}


@cache
def setting_keys() -> tuple[str, ...]:
    """Every dotted key, with * for a language or a position in a list."""
    return ("recipe", *dict.fromkeys(_keys_under(Config, "")))


def _keys_under(kind: Any, prefix: str) -> Iterator[str]:
    if kind is AlignedFiles:
        yield from _keys_under(dict[str, Files], prefix)
    elif isinstance(kind, type) and issubclass(kind, Section):
        for name, field in kind.model_fields.items():
            yield prefix + name
            yield from _keys_under(field.annotation, f"{prefix}{name}.")
    else:
        for part in get_args(kind):
            yield from _keys_under(part, prefix + "*." if get_origin(kind) in (dict, tuple) else prefix)


def explain(error: ValidationError, place: str) -> ConfigError:
    # A misspelt key also leaves the right one missing, so it goes first.
    problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    key = ".".join(map(str, problem["loc"]))
    key = re.sub(rf"\.({ALIGNED}(\.by_language)?|{ONE_FILE}|\[key\])", "", key)
    key = re.sub(r"\.(constrained-int|literal\[.*)$", "", key)
    kind, given = problem["type"], reprlib.repr(problem["input"])
    if kind == "extra_forbidden" and "." in (dotted := str(problem["loc"][-1])):
        section, _, rest = dotted.partition(".")
        message = f"{key} has a dot, which only --set takes. In a file, indent `{rest}:` under `{section}:`."
    elif kind == "extra_forbidden":
        message = f"{key} is not a setting. {_nearest(key)}"
    elif kind == "missing":
        message = f"{key} is missing." + (" Add a line such as `languages: [en, de]`." * (key == "languages"))
    elif kind == "value_error" and problem["loc"][-1:] == ("[key]",) and problem["input"] in FILE_OPTIONS:
        message = (
            f"{key} is misplaced. It stands beside a `path`, as in `{{path: FILE, {problem['input']}: ...}}`."
        )
    elif kind == "too_short" and ALIGNED in problem["loc"]:
        keys = reprlib.repr(list(problem["input"]))[1:-1]
        message = (
            f"{key} has {f'only {keys}' if keys else 'no files'}. Give one file as `path: FILE`, or "
            "aligned files under a single dash, as in `- {en: a.en, fr: a.fr}`."
        )
    elif kind == "value_error":
        cause = str(problem["ctx"]["error"])
        named = next((word for word in cause.split() if word.startswith(f"{key or 'data'}.")), None)
        message, key = (f"{cause}.", named.rstrip(",")) if named else (f"{key}: {cause}.", key)
    elif kind == "too_short":
        message = f"{key} needs at least {problem['ctx']['min_length']} of its entries, but is {given}."
    else:
        expected = _EXPECTED.get(kind) or re.sub(r"^\w+ should", "should", problem["msg"])
        message = f"{key} {expected}, but is {'empty' if problem['input'] is None else given}."
    return ConfigError(f"{place}: {message}" if place else message, key or None)


def _nearest(key: str) -> str:
    *parents, name = key.lower().split(".")
    if ":" in name or "=" in name:
        return "Write a setting as `key: value`, with a space after the colon."
    section = re.sub(r"(monolingual|parallel|dictionaries|validation|stages)\..*", r"\1.*", ".".join(parents))

    def likeness(known: str) -> float:
        known_section, _, known_name = re.sub(r"(\.\*)+", ".*", known).rpartition(".")
        ratio = difflib.SequenceMatcher(None, name[:100], known_name).ratio()
        return ratio + 0.2 * (known_section == section) - 0.001 * known.count(".")

    nearest = max(setting_keys(), key=likeness)
    if re.sub(r"(\.\*)+", ".*", nearest).rpartition(".")[0] == section:
        nearest = ".".join([*parents, nearest.rpartition(".")[2]])
    return f"The nearest valid key is {nearest}."
