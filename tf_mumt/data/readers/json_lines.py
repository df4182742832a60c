"""JSON Lines: one object a line."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.labels import Labels, fold, listed
from tf_mumt.data.readers.rows import Record

DEEPEST_JSON = 100
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]')
# A number keeps its spelling. NaN is how pandas writes an empty cell.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def read_json_field(file: CorpusFile, language: str, field: str) -> Iterator[Record]:
    for line, record in json_objects(file):
        key = field if field in record else next((key for key in record if fold(key) == fold(field)), None)
        if key is None:
            raise file.error(
                f"has no {field!r} field, only {listed(record)}. "
                "Name the one that holds the text with `field: NAME` beside the file's path.",
                line,
            )
        yield line, {language: _text(record, key, file, line)}


def read_json_translations(file: CorpusFile, labels: Labels) -> Iterator[Record]:
    objects = ((line, translations_in(record)) for line, record in json_objects(file))
    for line, values in labels.by_language(objects, file.path, "object", "KEY"):
        yield line, {language: _text(values, language, file, line) for language in values}


def translations_in(record: dict[str, Any]) -> dict[str, Any]:
    inner = (value for key, value in record.items() if isinstance(value, dict) and fold(key) == "translation")
    return next(inner, record)


def json_objects(file: CorpusFile) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, text in enumerate(file.lines(), 1):
        if not (text := text.strip().removeprefix("\ufeff")):
            continue
        if text.count("[") + text.count("{") > DEEPEST_JSON and _too_deep(text):
            raise file.error(f"is nested deeper than the limit of {DEEPEST_JSON} levels.", line)
        try:
            record = _DECODER.decode(text)
            problem = None if isinstance(record, dict) else "is not a JSON object"
        except json.JSONDecodeError as error:
            problem = f"is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
            if not text.startswith("{"):
                problem = f"is not a JSON object: it starts with {text[:20]!r}"
        if problem:
            raise file.error(
                f"{problem}. JSON Lines has one whole object on each line; "
                "`jq -c '.[]'` makes that of a JSON array.",
                line,
            )
        yield line, record


def _too_deep(text: str) -> bool:
    depth = 0
    for match in _STRING_OR_BRACKET.finditer(text):
        depth += (match[0] in "[{") - (match[0] in "]}")
        if depth > DEEPEST_JSON:
            return True
    return False


def _text(record: Mapping[str, Any], key: str, file: CorpusFile, line: int) -> str:
    value = record[key]
    if value is None or isinstance(value, str):
        return value or ""
    kind = {list: "a list", dict: "an object", bool: "true or false"}[type(value)]
    raise file.error(f": {key!r} holds {kind}, where a string of text should be.", line)
