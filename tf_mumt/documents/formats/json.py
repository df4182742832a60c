"""A program's messages in JSON, as i18next, Chrome and Flutter keep them. Only string values are written anew."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tf_mumt.documents.catalogues import kept_notice
from tf_mumt.documents.inline import Builder, Content, spell
from tf_mumt.documents.limits import TooDeep, count_segment, within_limits
from tf_mumt.documents.messages import Message, MessageReader, locale_name
from tf_mumt.documents.segments import Document, Kept, Passage, Restored
from tf_mumt.documents.source import DEEPEST, Source, Text

_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+"?)(\s*+:)?|[\[\]{}]')
_ESCAPE = re.compile(r"\\u(?i:d[89ab]..\\u)?....|\\.")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Where each message is an object, the key of its text and those of its notes: Chrome, FormatJS and Transifex.
_RECORDS = {
    "message": {"description", "placeholders"},
    "defaultMessage": {"description", "id", "file"},
    "string": {"context", "developer_comment", "character_limit"},
}
_LOCALE = ("@@locale",)  # Flutter refuses a file that is named for another


class _Value(NamedTuple):
    keys: tuple[str, ...]  # from the root; an array has ""
    span: tuple[int, int]
    line: int
    text: str


def read(source: Source, to: str, earlier: Source | None = None) -> Document:
    file, values = _parse(source)
    own_key = _record_key(values)
    passages = {
        value: Message(_content(value.text), value.line, place=".".join(filter(None, value.keys)))
        for value in values
        if not any(key.startswith("@") or key == "$schema" for key in value.keys)
        and (own_key is None or value.keys[1:] == (own_key,))
    }
    old = _translations(list(passages), earlier) if earlier else {}
    # Nothing in JSON tells what is approved.
    kept: dict[Passage, Kept] = {passages[value]: Kept(_content(text), False) for value, text in old.items()}
    only_ascii = file.text.isascii() and not all(value.text.isascii() for value in values)

    def write(restored: Restored) -> bytes:
        pieces, done = [], 0
        for value in values:
            if value.keys == _LOCALE and to:
                text = locale_name(to)
            elif passages.get(value) in kept:
                text = old[value]
            elif value in passages and passages[value].changed(restored):
                text = spell(passages[value].without_icu_quotes(passages[value].fill(restored)))
            else:
                continue
            start, end = value.span
            pieces += [file.text[done:start], _quoted(text, file.text[start:end], only_ascii)]
            done = end
        return file.encode("".join(pieces) + file.text[done:])

    notices = kept_notice(earlier, len(kept)) if earlier else []
    return Document(list(passages.values()), write, notices, kept=kept)


def _content(text: str) -> Content:
    MessageReader(text, ["json"]).read(text, builder := Builder())
    return builder.finish()


def _translations(values: list[_Value], earlier: Source) -> dict[_Value, str]:
    """By their keys; in an array, by their place, if it is as long. A copy of the source is no translation."""
    with within_limits(earlier):
        own, old = _by_keys(values), _by_keys(_parse(earlier)[1])
    return {
        value: other.text
        for keys, same in own.items()
        if len(same) == len(old[keys])
        for value, other in zip(same, old[keys], strict=True)
        if other.text not in ("", value.text)
    }


def _by_keys(values: list[_Value]) -> dict[tuple[str, ...], list[_Value]]:
    groups = defaultdict(list)
    for value in values:
        groups[value.keys].append(value)
    return groups


def _parse(source: Source) -> tuple[Text, list[_Value]]:
    file = source.decode()
    try:
        json.loads(file.text, parse_int=bool, parse_float=bool)  # only checked, so numbers need no room
    except RecursionError:
        raise TooDeep from None
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            source.refuse("a second JSON value starts here. JSON Lines is not supported", error.lineno)
        source.refuse(
            f"not valid JSON ({error.msg.removesuffix(' at')}). Look for a comment, or a missing or spare comma "
            "or quotation mark",
            error.lineno,
        )
    values = list(_values(file.text))
    for value in values:
        if _SURROGATE.search(value.text):
            source.refuse("a \\u escape gives half of a character. Complete or remove it", value.line)
    return file, values


def _values(text: str) -> Iterator[_Value]:
    """The strings that are not keys. A parser would lose their places, and a repeated key's first value."""
    keys: list[str] = []
    line, counted = 1, 0
    for token in _TOKEN.finditer(text):
        if token[2]:
            keys[-1] = json.loads(token[1])
        elif token[1]:
            count_segment("value")
            line, counted = line + text.count("\n", counted, token.start()), token.start()
            yield _Value(tuple(keys), token.span(), line, json.loads(token[1]))
        elif token[0] in "]}":
            keys.pop()
        elif len(keys) == DEEPEST:
            raise TooDeep
        else:
            keys.append("")


def _record_key(values: list[_Value]) -> str | None:
    """The key that holds the text, if every message of the file is an object of one known kind."""
    fields = {value.keys[:2] for value in values if value.keys != ("$schema",)}
    for key, notes in _RECORDS.items():
        if all(len(each) == 2 and each[1] in (key, *notes) and (each[0], key) in fields for each in fields):
            return key
    return None


def _quoted(text: str, original: str, only_ascii: bool) -> str:
    """A character that the original spelt as an escape, such as \\/ or \\u003c, is spelt so again."""
    escapes = {json.loads(f'"{escape}"'): escape for escape in _ESCAPE.findall(original)}
    spelt = (escapes.get(each) or json.dumps(each, ensure_ascii=only_ascii)[1:-1] for each in text)
    return f'"{"".join(spelt)}"'
