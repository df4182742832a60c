"""JSON Lines: one object a line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.labels import Labels, fold, listed
from tf_mumt.data.readers.rows import Record
from tf_mumt.errors import CorpusError

DEEPEST_JSON = 100
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]')
# A number keeps its spelling. NaN is how pandas writes an empty cell.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def read_json_field(file: CorpusFile, language: str, field: str) -> Iterator[Record]:
    path = file.path
    for line, record in json_objects(file):
        key = field if field in record else next((key for key in record if fold(key) == fold(field)), None)
        if key is None:
            raise CorpusError(
                f"{path}, line {line} has no {field!r} field, only {listed(record)}. "
                "Name the one that holds the text with `field: NAME` beside the file's path.",
                file=path,
                line=line,
            )
        yield line, {language: _text(record, key, path, line)}


def read_json_translations(file: CorpusFile, labels: Labels) -> Iterator[Record]:
    path = file.path
    keys: tuple[str, ...] = ()
    positions: dict[str, int] = {}
    paired = False
    for line, record in json_objects(file):
        record = translations_in(record)
        if tuple(record) != keys:
            keys = tuple(record)
            positions = labels.positions(keys, path, line)
            paired |= len(positions) > 1
        yield line, {language: _text(record, keys[at], path, line) for language, at in positions.items()}
    if keys and not paired:
        raise CorpusError(
            f"{path} has no object with {labels.wanted}; the last has {listed(keys)}. "
            "Name each language's key with `columns: {LANGUAGE: KEY, ...}` beside the file's path.",
            file=path,
        )


def translations_in(record: dict[str, Any]) -> dict[str, Any]:
    inner = (value for key, value in record.items() if isinstance(value, dict) and fold(key) == "translation")
    return next(inner, record)


def json_objects(file: CorpusFile) -> Iterator[tuple[int, dict[str, Any]]]:
    path = file.path
    for line, text in enumerate(file.lines(), 1):
        if not (text := text.strip().removeprefix("\ufeff")):
            continue
        if text.count("[") + text.count("{") > DEEPEST_JSON and _too_deep(text):
            raise CorpusError(
                f"{path}, line {line} is nested deeper than the limit of {DEEPEST_JSON} levels.",
                file=path,
                line=line,
            )
        try:
            record = _DECODER.decode(text)
            problem = None if isinstance(record, dict) else "is not a JSON object"
        except json.JSONDecodeError as error:
            problem = f"is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
            if not text.startswith("{"):
                problem = f"is not a JSON object: it starts with {text[:20]!r}"
        if problem:
            raise CorpusError(
                f"{path}, line {line} {problem}. JSON Lines has one whole object on each line; "
                "`jq -c '.[]'` makes that of a JSON array.",
                file=path,
                line=line,
            )
        yield line, record


def _too_deep(text: str) -> bool:
    depth = 0
    for match in _STRING_OR_BRACKET.finditer(text):
        depth += (match[0] in "[{") - (match[0] in "]}")
        if depth > DEEPEST_JSON:
            return True
    return False


def _text(record: dict[str, Any], key: str, path: Path, line: int) -> str:
    value = record[key]
    if value is None or isinstance(value, str):
        return value or ""
    kind = (
        "a list" if isinstance(value, list) else "an object" if isinstance(value, dict) else "true or false"
    )
    raise CorpusError(
        f"{path}, line {line}: {key!r} holds {kind}, where a string of text should be.", file=path, line=line
    )
