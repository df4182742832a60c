"""Toolbox and Shoebox dictionaries, with the markers of the Multi-Dictionary Formatter (MDF)."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.labels import Labels
from tf_mumt.data.readers.lexicons.glosses import gloss_rows, is_word, note_contents
from tf_mumt.data.readers.rows import Record
from tf_mumt.data.readers.tables.layout import NoColumnsError

# The vernacular, English, the national and the regional language. Either marker of one names both.
_EXAMPLES = {"lx": "xv", "ge": "xe", "gn": "xn", "gr": "xr"}
_WORDS = {example: word for word, example in _EXAMPLES.items()}
_EXAMPLES |= {"de": "xe", "dn": "xn", "dr": "xr"}
_HEADWORDS = ("lx", "se")
_NEW_SENSE = (*_HEADWORDS, "sn", "ps")
_FIELD = re.compile(r"\s*\\(\S+)\s*(.*)", re.S)
_STYLE = re.compile(r"\|\w+\{([^{}]*)\}|\b(?:f[venrs]|uc|ub|ui|sc):(?=\S)")  # |fv{word} and fv:word
_MOST_MARKERS = 1000


class Field(NamedTuple):
    line: int
    marker: str
    text: str


def read_toolbox(file: CorpusFile, labels: Labels, words: bool) -> Iterator[Record]:
    """Each sense's headword and glosses if `words`, or else each example with its translations."""
    if not labels.columns:
        first, *_, last = sorted(labels.languages, key=lambda tag: tag == "en")
        raise NoColumnsError(
            f"{file.path} is a Toolbox dictionary, which does not name its languages.",
            f"Give each one's marker beside its path, as in `columns: {{{first}: lx, {last}: ge}}`.",
            file.path,
        )
    given = {tag: name.strip().lstrip("\\") for tag, name in labels.columns.items()}
    markers = {tag: (_WORDS if words else _EXAMPLES).get(name, name) for tag, name in given.items()}
    if len(set(markers.values())) < len(markers):
        raise file.error(": `columns` gives two languages the same marker.")
    counts: Counter[str] = Counter()
    affixes = 0

    def counted() -> Iterator[Field]:
        nonlocal affixes
        for field in read_fields(file):
            if len(counts) < _MOST_MARKERS:
                counts[field.marker] += 1
            affixes += field.marker == "lx" and not is_word(field.text)
            yield field

    yield from (_senses if words else _examples)(counted(), {name: tag for tag, name in markers.items()})
    file.note(", ".join(f"{tag} is \\{name}" for tag, name in markers.items()))
    note_contents(file, counts["lx"], affixes, counts["xv"])
    missing = [name for name in markers.values() if not counts[name]]
    if len(markers) - len(missing) < 2 or set(missing) & set(given.values()):
        found = " ".join(f"\\{name[:20]}" for name, _ in counts.most_common(15)) or "none"
        no_examples = not words and missing[0] in _WORDS
        raise file.error(
            f"has no \\{missing[0]} field; its markers are {found}. Correct `columns`"
            + (", or move it to data.dictionaries if it has no example sentences." if no_examples else ".")
        )


def read_fields(file: CorpusFile) -> Iterator[Field]:
    """A field runs on over wrapped lines, up to the next marker."""
    start, marker, parts = 0, "", list[str]()
    for line, text in enumerate(file.lines(), 1):
        if found := _FIELD.fullmatch(text.removeprefix("\ufeff")):
            if marker:
                yield Field(start, marker, _joined(parts))
            start, marker, parts = line, found[1], [found[2]]
        elif marker:
            parts.append(text)
    if marker:
        yield Field(start, marker, _joined(parts))


def _joined(parts: list[str]) -> str:
    return _STYLE.sub(r"\1", " ".join(" ".join(parts).split()))


def _senses(fields: Iterable[Field], languages: Mapping[str, str]) -> Iterator[Record]:
    """`languages` is keyed by marker."""
    headword = Field(0, "", "")
    glosses: dict[str, list[str]] = {}

    def sense() -> Iterator[Record]:
        if glosses and is_word(headword.text):
            headwords = {languages["lx"]: headword.text} if "lx" in languages else {}
            yield from ((headword.line, row) for row in gloss_rows(headwords, glosses))

    for field in fields:
        if field.marker in _NEW_SENSE:
            yield from sense()
            glosses = {}
            headword = field if field.marker in _HEADWORDS else headword
        elif field.marker in languages:
            glosses.setdefault(languages[field.marker], []).append(field.text)
    yield from sense()


def _examples(fields: Iterable[Field], languages: Mapping[str, str]) -> Iterator[Record]:
    line, row = 0, dict[str, str]()
    leading = None  # the marker that an example starts with
    for field in fields:
        language = languages.get(field.marker)
        if not leading and (language or field.marker == "xv"):
            leading = field.marker
        if row and (field.marker in (*_NEW_SENSE, leading) or language in row):
            yield line, row
            row = {}
        if language:
            line = line if row else field.line
            row[language] = field.text
    if row:
        yield line, row
