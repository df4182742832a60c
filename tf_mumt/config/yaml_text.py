"""YAML as settings need it: every scalar stays text until its setting gives it a type.

So `no` is Norwegian, `1:30` is not ninety, and `010` is not eight.
"""

import io
import re
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode, YAMLError
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError

from tf_mumt.errors import ConfigError
from tf_mumt.languages import canonical

DEEPEST = 20
MOST_VALUES = 100_000
_NULLS = ("", "~", "null", "Null", "NULL")
# Web pages and word processors give no-break spaces where YAML needs plain ones. Those between words stay.
_PASTED_SPACING = re.compile(r"(?:^|(?<=[:,])|(?<=[ \xa0\n]-))[ \xa0]+", re.MULTILINE)


def parse_yaml(text: str, place: str) -> Any:
    """Dicts, lists, strings and None."""
    try:
        node = _compose(text)
    except MaxDepthExceededError:
        raise _too_deep(place) from None
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        place += f", line {line}" if line else ""
        cause = " ".join(filter(None, (error.context, error.problem)))
        if "'\\t'" in cause:
            cause = "YAML is indented and spaced with spaces, not tabs"
        elif "double-quoted" in cause and "escape" in cause:
            cause = "a backslash between double quotation marks starts an escape. Write paths with /"
        elif "alias" in cause:
            cause += '; a value that starts with * needs quotation marks, as in "*.txt"'
        elif "'`'" in cause:
            cause = "it has a backtick. Remove the ``` lines that came with the copied text"
        raise ConfigError(f"{place} is not valid YAML: {cause}.", line=line) from None
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        raise ConfigError(f"{place} is not valid YAML: {str(error).splitlines()[0]}.") from None
    return None if node is None else _value(node, place, (), [0])


def line_of(setting: str, text: str) -> int | None:
    """Where valid YAML gives a dotted setting, or else the nearest section that holds it."""
    node, line = _compose(text), None
    names = setting.split(".")
    for depth, name in enumerate(names):
        children = {}
        if isinstance(node, SequenceNode):
            children = {str(index): (item, item) for index, item in enumerate(node.value)}
        elif name == "0":  # a list of one needs no dash
            continue
        elif isinstance(node, MappingNode):
            children = {canonical(key.value): (key, item) for key, item in node.value}
        found = children.get(canonical(".".join(names[depth:]))) or children.get(canonical(name))
        if found is None:
            break
        line, node = found[0].start_mark.line + 1, found[1]
    return line


def dump_yaml(settings: Any, flow: bool = False) -> str:
    """In their own order, with no line folded."""
    yaml: Any = YAML(typ="safe", pure=True)
    text = io.StringIO()
    yaml.default_flow_style, yaml.width, yaml.sort_base_mapping_type_on_output = flow, 10_000, False
    yaml.dump(settings, text)
    return text.getvalue()


def _compose(text: str) -> Node | None:
    yaml = YAML(typ="base", pure=True)
    yaml.max_depth = DEEPEST
    return yaml.compose(_PASTED_SPACING.sub(lambda found: " " * len(found[0]), text))


def _too_deep(place: str) -> ConfigError:
    return ConfigError(f"{place} is nested more than {DEEPEST} levels deep, which no setting needs.")


def _value(node: Node, place: str, keys: tuple[str, ...], size: list[int]) -> Any:
    """Aliases are written out, so depth and size are bounded here too."""
    if len(keys) > DEEPEST:
        raise _too_deep(place)
    size[0] += 1 + len(node.value) // 100
    if size[0] > MOST_VALUES:
        raise ConfigError(
            f"{place} holds more than {MOST_VALUES:,} values, counting those that aliases repeat. "
            "Name many files with a glob or a folder."
        )
    if isinstance(node, ScalarNode):
        return None if node.style is None and node.value in _NULLS else node.value
    if isinstance(node, SequenceNode):
        return [_value(item, place, (*keys, str(index)), size) for index, item in enumerate(node.value)]
    inherited: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, item in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, ScalarNode):
            problem = "a key must be a name, not a list or a mapping"
            raise ConfigError(f"{place}, line {line}: {problem}.", ".".join(keys) or None, line=line)
        if key.value in own:
            problem = f"{key.value!r} is given twice. Keep one, or join the two"
            raise ConfigError(f"{place}, line {line}: {problem}.", ".".join((*keys, key.value)), line=line)
        value = _value(item, place, (*keys, key.value), size)
        parents = value if isinstance(value, list) else [value]
        if key.value == "<<" and all(isinstance(parent, dict) for parent in parents):
            for parent in reversed(parents):
                inherited.update(parent)
        else:
            own[key.value] = value
    return inherited | own
