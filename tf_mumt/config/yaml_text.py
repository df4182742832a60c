"""YAML as settings need it: every scalar stays text until its setting gives it a type.

So `no` is Norwegian, `1:30` is not ninety, and `010` is not eight.
"""

import re
from typing import Any

import yaml

from tf_mumt.errors import ConfigError
from tf_mumt.languages import canonical

DEEPEST = 20
MOST_VALUES = 100_000
_NULLS = ("", "~", "null", "Null", "NULL")
# Web pages and word processors give no-break spaces where YAML needs plain ones. Those between words stay.
_PASTED_SPACING = re.compile(r"(?:^|(?<=[:,])|(?<=[ \xa0\n]-))[ \xa0]+", re.MULTILINE)


def parse_yaml(text: str, place: str) -> Any:
    """Dicts, lists, strings and None."""
    text = _with_plain_spaces(text)
    try:
        _check_size(text, place)
        node = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        place += f", line {line}" if line else ""
        cause = " ".join(filter(None, (error.context, error.problem)))
        if "'\\t'" in cause:
            cause = "YAML is indented and spaced with spaces, not tabs"
        elif "double-quoted" in cause and "escape" in cause:
            cause = "a backslash between double quotation marks starts an escape. Write paths with /"
        elif "scanning an alias" in cause:
            cause = 'a value that starts with * needs quotation marks, as in "*.txt"'
        elif "'`'" in cause:
            cause = "it has a backtick. Remove the ``` lines that came with the copied text"
        raise ConfigError(f"{place} is not valid YAML: {cause}.", line=line) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise ConfigError(f"{place} is not valid YAML: {str(error).splitlines()[0]}.") from None
    return None if node is None else _value(node, place, ())


def line_of(setting: str, text: str) -> int | None:
    """Where valid YAML gives a dotted setting, or else the nearest section that holds it."""
    node, line = yaml.compose(_with_plain_spaces(text), yaml.BaseLoader), None
    names = setting.split(".")
    for depth, name in enumerate(names):
        children = {}
        if isinstance(node, yaml.SequenceNode):
            children = {str(index): (item, item) for index, item in enumerate(node.value)}
        elif name == "0":  # a list of one needs no dash
            continue
        elif isinstance(node, yaml.MappingNode):
            children = {canonical(key.value): (key, item) for key, item in node.value}
        found = children.get(canonical(".".join(names[depth:]))) or children.get(canonical(name))
        if found is None:
            break
        line, node = found[0].start_mark.line + 1, found[1]
    return line


def _with_plain_spaces(text: str) -> str:
    return _PASTED_SPACING.sub(lambda found: " " * len(found[0]), text)


def _check_size(text: str, place: str) -> None:
    """Counts values as if aliases were written out, without writing them out."""
    count = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, yaml.BaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count))
            count += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = count - start
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 100
            count += sizes[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            count += sizes.get(event.anchor, 1)
        if len(opened) > DEEPEST:
            raise _too_deep(place)
        if count > MOST_VALUES:
            raise ConfigError(
                f"{place} holds more than {MOST_VALUES:,} values, counting those that aliases repeat. "
                "Name many files with a glob or a folder."
            )


def _too_deep(place: str) -> ConfigError:
    return ConfigError(f"{place} is nested more than {DEEPEST} levels deep, which no setting needs.")


def _value(node: yaml.Node, place: str, keys: tuple[str, ...]) -> Any:
    if len(keys) > DEEPEST:
        raise _too_deep(place)
    if isinstance(node, yaml.ScalarNode):
        return None if node.style is None and node.value in _NULLS else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, place, (*keys, str(index))) for index, item in enumerate(node.value)]
    inherited: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, item in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise ConfigError(
                f"{place}, line {line}: a key must be a name, not a list or a mapping.",
                setting=".".join(keys) or None,
                line=line,
            )
        if key.value in own:
            raise ConfigError(
                f"{place}, line {line}: {key.value!r} is given twice. Keep one, or join the two.",
                setting=".".join((*keys, key.value)),
                line=line,
            )
        value = _value(item, place, (*keys, key.value))
        parents = value if isinstance(value, list) else [value]
        if key.value == "<<" and all(isinstance(parent, dict) for parent in parents):
            for parent in reversed(parents):
                inherited.update(parent)
        else:
            own[key.value] = value
    return inherited | own
