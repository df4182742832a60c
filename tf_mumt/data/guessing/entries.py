"""From guesses to a config's `data`, and back, so that a user can correct either in the same terms."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tf_mumt.data.guessing.folders import Guess, Kind

_PARTS: dict[Kind, str] = {"pairs": "parallel", "words": "dictionaries", "validation": "validation"}


class Entry(NamedTuple):
    setting: str  # of the list that it is in, such as data.monolingual.en
    value: dict[str, Any]
    sides: list[Guess]


def entries(guesses: Iterable[Guess]) -> Iterator[Entry]:
    """A guess with no kind, or with too few languages, is in none."""
    usable = [guess for guess in guesses if guess.kind and guess.languages]
    for guess in usable:
        assert guess.kind
        file = {"path": str(guess.path)}
        if guess.kind == "text":
            for tag in guess.languages:
                column = {"field": guess.columns[tag]} if tag in guess.columns else {}
                yield Entry(f"data.monolingual.{tag}", file | column | guess.options, [guess])
            continue
        if guess.partners:
            sides = [other for other in usable if guess.is_aligned_with(other)]
            value = _aligned(sides)
            complete = guess is sides[0] and 1 < len(sides) == len({side.languages[0] for side in sides})
        else:
            sides, complete = [guess], len(guess.languages) > 1
            value = file | ({"columns": guess.columns} if guess.columns else {}) | guess.options
        if complete:
            kinds: tuple[Kind, ...] = ("words", "pairs") if guess.kind == "words and pairs" else (guess.kind,)
            yield from (Entry(f"data.{_PARTS[kind]}", dict(value), sides) for kind in kinds)


def data_settings(guesses: Iterable[Guess]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for setting, value, _ in entries(guesses):
        _, part, *language = setting.split(".")
        (data.setdefault(part, {}) if language else data).setdefault([part, *language][-1], []).append(value)
    return data


def guesses_of(data: Mapping[str, Any], languages: Sequence[str]) -> Iterator[Guess]:
    """Of a config's `data`, in which each part is a list. No file is read, so they have no rows."""
    for tag, files in data.get("monolingual", {}).items():
        for path, options in map(_split, files):
            columns = {tag: options.pop("field")} if "field" in options else {}
            yield Guess(path, "text", "", (tag,), columns, options=options)
    for kind, part in _PARTS.items():
        for entry in data.get(part, ()):
            if isinstance(entry, str) or "path" in entry:
                path, options = _split(entry)
                columns = options.pop("columns", {})
                yield Guess(path, kind, "", tuple(columns or languages), columns, options=options)
                continue
            sides = {tag: _split(file) for tag, file in entry.items() if tag != "synthetic"}
            for tag, (path, options) in sides.items():
                partners = tuple(side[0] for other, side in sides.items() if other != tag)
                options |= {"synthetic": tag} if entry.get("synthetic") == tag else {}
                yield Guess(path, kind, "", (tag,), partners=partners, options=options)


def _aligned(sides: Sequence[Guess]) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for side in sides:
        options = dict(side.options)
        entry |= {"synthetic": options.pop("synthetic")} if "synthetic" in options else {}
        entry[side.languages[0]] = {"path": str(side.path), **options} if options else str(side.path)
    return entry


def _split(entry: str | Mapping[str, Any]) -> tuple[Path, dict[str, Any]]:
    options = {"path": entry} if isinstance(entry, str) else dict(entry)
    return Path(options.pop("path")), options
