"""A file's first rows and the languages that it names, read with no config."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from tf_mumt.config.data import MonolingualFiles
from tf_mumt.data.dictionaries import LEXICON_COLUMNS
from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.formats import CATALOGUES, DOCUMENTS, format_of
from tf_mumt.data.readers.json_lines import json_objects, translations_in
from tf_mumt.data.readers.labels import NUMBERING, Labels, fold
from tf_mumt.data.readers.lexicons.lift import read_entries, senses_of
from tf_mumt.data.readers.lexicons.toolbox import read_fields
from tf_mumt.data.readers.localisation.catalogues import SIDES, codes_of, finished_messages
from tf_mumt.data.readers.localisation.tmx import read_units
from tf_mumt.data.readers.prose.scripture import read_verses, scripture_format
from tf_mumt.data.readers.sources import read_monolingual
from tf_mumt.data.readers.tables.delimited import delimited_tops
from tf_mumt.data.readers.tables.layout import likeliest_rows
from tf_mumt.data.readers.tables.spreadsheets import sheets
from tf_mumt.errors import CorpusError
from tf_mumt.files.cells import NumberedCells
from tf_mumt.files.decoding import NotTextError
from tf_mumt.languages import canonical, is_tag
from tf_mumt.text.language_names import tags_named

ROWS = 200
# Bytes, of the formats that can only be parsed whole. A workbook's parser is compiled.
LARGEST_PARSED = {**dict.fromkeys(("usfm", *CATALOGUES, *DOCUMENTS), 400_000), "spreadsheet": 10_000_000}
_LARGEST_BOOKS = 16_000_000  # a whole Bible, as one table or with a verse a line
_MOST_CHOICES = 30
_LONGEST_CELL = 500
SIDE_HEADERS = ("source", "src", "original"), ("target", "tgt", "translation")
_MARKERS = ("lx", "ge", "gn", "gr", "de", "dn")
# Headers that are some language's code too.
_NOT_LANGUAGES = ("to", "key", "num", "pos", "ref", "row", "src", "tag", "tgt", "trg", "url", "ipa")
_EMPTY = "It is empty."


@dataclass(frozen=True)
class Preview:
    format: str
    choices: tuple[str, ...] = ()  # its columns, keys, codes or markers; none if it is running text
    rows: Sequence[tuple[str, ...]] = ()
    columns: dict[str, str] = field(default_factory=dict)  # the choice that each language has
    languages: tuple[str, ...] = ()  # where each row names its own, as those of `mumt lexicon` do
    is_text: bool = False  # only one choice holds text
    whole: bool = False  # these are all its rows
    too_large: bool = False
    problem: str | None = None


def preview(path: Path, languages: Sequence[str] = (), encoding: str | None = None) -> Preview:
    """Never raises for what is in the file. A label that fits one of `languages` is given as that."""
    file = CorpusFile(path, format_of(path, languages) or "text", encoding, head_only=True)
    try:
        if (kind := scripture_format(file)) and path.stat().st_size <= LARGEST_PARSED.get(
            file.format, _LARGEST_BOOKS
        ):
            verses = read_verses(replace(file, head_only=False), kind)[:ROWS]
            if verses or kind != "usfm":  # a preface shows its paragraphs
                return Preview(kind, (), [(verse.text[:_LONGEST_CELL],) for verse in verses])
        if file.format in LARGEST_PARSED and path.stat().st_size > LARGEST_PARSED[file.format]:
            choices = ("1", "2") if file.format in ("spreadsheet", *CATALOGUES) else ()
            return Preview(file.format, choices, too_large=True, problem="It is too large to show here.")
        return _preview(file, languages)
    except (CorpusError, OSError) as error:
        if isinstance(error, NotTextError):
            error.name_the_setting()
        return Preview(file.format, problem=str(error))


def language_of(label: str, languages: Sequence[str]) -> str | None:
    """One of `languages`, or else the shortest code with no region or script."""
    if languages and (found := Labels(languages).positions((label,), Path(), 0)):
        return next(iter(found))
    tags = tags_named(label)
    return tags[0].partition("-")[0] if tags and is_tag(tags[0]) else None


def _preview(file: CorpusFile, languages: Sequence[str]) -> Preview:
    match file.format:
        case "text":
            lines = list(islice(file.lines(), ROWS + 1))
            if sum("\t" in line.strip() for line in lines) > 0.8 * len(lines):
                return _table("tsv", delimited_tops(file, "\t")["\t"], languages)
            rows = [(line[:_LONGEST_CELL],) for line in lines]
            return Preview("text", (), rows, whole=len(rows) <= ROWS, problem=None if rows else _EMPTY)
        case "csv" | "tsv":
            return _table(file.format, likeliest_rows(delimited_tops(file)), languages)
        case "spreadsheet":
            tables = [_table(file.format, rows[:ROWS], languages) for _, rows in sheets(file)]
            return max(tables or [Preview(file.format, problem=_EMPTY)], key=lambda one: len(one.columns))
        case "jsonl":
            records = (translations_in(record) for _, record in json_objects(file))
            texts = ({key: text for key, text in each.items() if isinstance(text, str)} for each in records)
            found = _of_records(file.format, texts, languages)
            if len(found.columns) < 2 and "text" in found.choices:
                at = found.choices.index("text")
                return Preview(file.format, (), [(row[at],) for row in found.rows])
            return found
        case "tmx":
            return _of_records(file.format, (unit for _, unit in read_units(file)), languages)
        case "lift":
            senses = (sense for entry in read_entries(file) for sense in senses_of(entry))
            return _of_records(file.format, senses, languages)
        case "toolbox":
            return _toolbox(file)
        case "po" | "xliff":
            return _catalogue(file, languages)
    chunks = read_monolingual(file, MonolingualFiles(path=file.path), "")
    return Preview(file.format, (), [(text,) for rows in islice(chunks, 1) for text in rows.texts[""][:ROWS]])


def _of_records(kind: str, records: Iterable[Mapping[str, str]], languages: Sequence[str]) -> Preview:
    head = list(islice(records, ROWS))
    choices = tuple(dict.fromkeys(key for record in head for key in record))[:_MOST_CHOICES]
    rows = [tuple(record.get(key, "")[:_LONGEST_CELL] for key in choices) for record in head]
    return Preview(kind, choices, rows, _named(choices, rows, languages), problem=None if rows else _EMPTY)


def _named(choices: Sequence[str], rows: Sequence[Sequence[str]], languages: Sequence[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for at, name in enumerate(choices):
        # Indonesian has spaces in it; an id has none.
        is_prose = any(" " in row[at].strip() for row in rows if at < len(row))
        doubtful = fold(name) in _NOT_LANGUAGES or (fold(name) in NUMBERING and not is_prose)
        if not doubtful and (language := language_of(name, languages)):
            columns.setdefault(language, name)
    return columns


def _table(kind: str, top: Sequence[NumberedCells], languages: Sequence[str]) -> Preview:
    rows = [[cell.strip()[:_LONGEST_CELL] for cell in cells[:_MOST_CHOICES]] for _, cells in top]
    if not rows:
        return Preview(kind, problem=_EMPTY)
    filled = max(sum(map(bool, row)) for row in rows)
    # The header is the first row that is no title.
    start = next(at for at, row in enumerate(rows) if sum(map(bool, row)) >= min(2, filled))
    header, body = rows[start], rows[start + 1 :]
    columns = _named(header, body, languages)
    if set(LEXICON_COLUMNS) <= set(header):
        places = [header.index(name) for name in LEXICON_COLUMNS]
        printed = [tuple(row[at] for at in places) for row in body if len(row) >= len(header)]
        tags = dict.fromkeys(canonical(tag) for row in printed for tag in row[:2] if is_tag(tag))
        return Preview(kind, LEXICON_COLUMNS, printed, languages=tuple(tags))
    has_header = len(columns) >= min(2, filled) or _looks_like_header(header, body)
    if not has_header:
        header, body, columns = [str(at + 1) for at in range(max(map(len, rows)))], rows[start:], {}
    used = [at for at, name in enumerate(header) if name and any(at < len(row) and row[at] for row in body)]
    cells = [tuple(row[at] if at < len(row) else "" for at in used) for row in body]
    choices = tuple(header[at] for at in used)
    columns = {tag: name for tag, name in columns.items() if name in choices}
    return Preview(kind, choices, cells, columns, is_text=filled == 1, problem=None if used else _EMPTY)


def _looks_like_header(cells: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """It has the usual words of one, or it names a column of numbers."""
    if any(canonical(cell).startswith(sum(SIDE_HEADERS, ())) for cell in cells):
        return all(len(cell.split()) < 4 for cell in cells)
    return len(body) > 1 and any(
        cell and not cell.isdecimal() and all(row[at : at + 1] and row[at].isdecimal() for row in body)
        for at, cell in enumerate(cells)
    )


def _toolbox(file: CorpusFile) -> Preview:
    records: list[dict[str, str]] = []
    for each in islice(read_fields(file), 20 * ROWS):
        if each.marker == "lx":
            records.append({})
        if records and each.marker in _MARKERS:
            records[-1].setdefault(each.marker, each.text)
    found = _of_records(file.format, records, ())
    return replace(found, columns={"en": "ge"} if "ge" in found.choices else {})


def _catalogue(file: CorpusFile, languages: Sequence[str]) -> Preview:
    if not (messages := finished_messages(file)[:ROWS]):
        return Preview(file.format, problem="It has no finished translation.")
    tags = (language_of(code, languages) for code in codes_of(messages[0]))
    columns = {tag: side for tag, side in zip(tags, SIDES, strict=True) if tag}
    return Preview(file.format, SIDES, [(message.source, message.target) for message in messages], columns)
