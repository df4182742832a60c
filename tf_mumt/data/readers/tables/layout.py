"""Finds a table's separator, its header and each language's column, and reads its rows by them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tf_mumt.config.data import MultilingualFiles
from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.labels import Labels, fold, listed
from tf_mumt.data.readers.rows import Record
from tf_mumt.errors import CorpusError
from tf_mumt.files.cells import NumberedCells

DELIMITERS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}
HEADER_WITHIN = 50  # rows that are not blank
_EVEN_SHARE = 0.8
# What a spreadsheet shows where a formula failed, in English and in its commonest translations.
_FORMULA_ERROR = re.compile(
    r"\s*(#(N/A|N/D|N/B|NV|Н/Д)|#[¡¿]?([A-ZА-Я]{3,12}[!?]|DIV/0!|ДЕЛ/0!)|Err:5\d\d)\s*"
)

Tops = dict[str, list[NumberedCells]]  # a table's first rows, as each delimiter splits them


class NoColumnsError(CorpusError):
    """A table in which the languages' columns were not found."""

    def __init__(self, problem: str, way_out: str, file: Path, line: int | None = None) -> None:
        super().__init__(f"{problem} {way_out}", file=file, line=line)
        self.problem = problem  # for a caller that has no config to point to


class Layout(NamedTuple):
    delimiter: str
    header: NumberedCells  # (0, []) if there is none
    positions: dict[str, int]
    width: int

    def describe(self) -> str:
        names = self.header[1]
        return ", ".join(
            f"{tag} is column {listed([names[at].strip()]) if at < len(names) else at + 1}"
            for tag, at in self.positions.items()
        )


def table_records(file: CorpusFile, rows: Iterable[NumberedCells], layout: Layout) -> Iterator[Record]:
    """`rows` are those below the header."""
    titles = _titles(layout.header[1])
    for line, cells in rows:
        if any(map(str.strip, cells[layout.width :])):
            raise file.error(
                f"has {len(cells)} cells where the table has {layout.width} columns. "
                f"If a text holds {DELIMITERS.get(layout.delimiter, 'the delimiter')}, put it in quotation marks.",
                line,
            )
        # Joined files repeat the header.
        if titles and _titles(cells[:1])[0] in titles and sorted(again := _titles(cells)) == sorted(titles):
            if again == titles:
                continue
            raise file.error(
                f"repeats the header in another order ({listed(cells)}). "
                "Put the rows from there on in a file of their own.",
                line,
            )
        texts = {tag: cells[at] if at < len(cells) else "" for tag, at in layout.positions.items()}
        yield line, {tag: "" if _FORMULA_ERROR.fullmatch(text) else text for tag, text in texts.items()}


def numbered_columns(labels: Labels) -> dict[str, int]:
    """Each language's position, if `columns` gives numbers."""
    columns = labels.columns or {}
    if all(name.isdecimal() and len(name) < 6 for name in columns.values()):
        return {tag: int(name) - 1 for tag, name in columns.items()}
    return {}


def likeliest_rows(tops: Tops) -> list[NumberedCells]:
    """As split by the delimiter that gives the evenest table."""

    def evenness(rows: list[NumberedCells]) -> tuple[float, int]:
        width, share = _usual_width(rows)
        return (share, width) if width > 1 else (0, 0)

    return max(tops.values(), key=evenness)


def find_layout(path: Path, tops: Tops, entry: MultilingualFiles, labels: Labels) -> Layout:
    if positions := numbered_columns(labels):
        layout = _numbered_layout(path, tops, positions, entry.header)
        _refuse_doubtful_separator(path, tops[layout.delimiter], layout, entry)
        return layout
    if found := _find_header(tops, labels, len(labels.columns or labels.languages[:2])):
        delimiter, (line, cells) = found
        return Layout(delimiter, (line, cells), labels.positions(tuple(cells), path, line), len(cells))
    top = likeliest_rows(tops)
    line, cells = next((row for row in top if sum(map(bool, row[1])) > 1), (top or [(1, [])])[0])
    if len(labels.languages) == 1:
        raise NoColumnsError(
            f"{path} is named like a table, and has no header with {labels.wanted}; it starts with {listed(cells)}.",
            "Beside its path, give the text's column as `field: NAME` or by number, or set `format: text` if it "
            "is plain lines. If it holds translations, move it to data.parallel.",
            path,
        )
    first, second = labels.languages[:2]
    raise NoColumnsError(
        f"{path} has no header with {labels.wanted}; line {line} has {listed(cells)}.",
        f"Beside the file's path, give its columns by name, as in `columns: {{{first}: Source, {second}: Target}}`, "
        f"or, if it has no header, in order, as in `columns: [{first}, {second}]`.",
        path,
        line,
    )


def _refuse_doubtful_separator(
    path: Path, top: list[NumberedCells], layout: Layout, entry: MultilingualFiles
) -> None:
    """With no header to bear it out, a mark on some of the lines may be only their punctuation."""
    takes_second = len(layout.positions) > 1 and 1 in layout.positions.values()
    if layout.delimiter == "|" and takes_second and all(row[1:3] == ["", ""] for _, row in top):
        first, second, *_ = layout.positions
        raise CorpusError.at(
            path,
            f"is separated by |||, which counts as three bars. "
            f"Set `columns: {{{first}: 1, {second}: 4}}` beside its path.",
        )
    vouched_for = entry.delimiter or layout.header[0] or entry.format == "csv" or ".csv" in path.name.lower()
    if layout.delimiter != "\t" and not vouched_for and _usual_width(top)[1] < _EVEN_SHARE:
        raise CorpusError.at(
            path,
            f"has no tabs between its columns, and {DELIMITERS[layout.delimiter]} split only some of its "
            f'lines evenly. If they do separate the columns, set `delimiter: "{layout.delimiter}"` beside its path.',
        )


def _find_header(tops: Tops, labels: Labels, needed: int) -> tuple[str, NumberedCells] | None:
    found = [
        (delimiter, row)
        for delimiter, top in tops.items()
        for row in top
        if labels.count(tuple(row[1])) >= needed and labels.count(_without_recurring(row[1], top)) >= needed
    ]
    # A title such as "en, fr" can pass for a header, but the rows below it are not split its way.
    return min(found, key=lambda one: (not _splits_evenly(tops[one[0]], one[1]), one[1][0]), default=None)


def _without_recurring(cells: list[str], top: list[NumberedCells]) -> tuple[str, ...]:
    """A column that gives each row's language is no header."""
    rows = {tuple(_titles(row)) for _, row in top}
    return tuple(
        "" if sum(row[at : at + 1] == (title,) for row in rows) > max(2, len(rows) // 4) else cells[at]
        for at, title in enumerate(_titles(cells))
    )


def _splits_evenly(top: list[NumberedCells], header: NumberedCells) -> bool:
    below = [len(cells) for line, cells in top if line > header[0]]
    return 2 * below.count(len(header[1])) >= len(below)


def _usual_width(top: list[NumberedCells]) -> tuple[int, float]:
    """The commonest number of cells, and the share of rows that have it."""
    widths = Counter(len(cells) for _, cells in top)
    width = max(widths, key=lambda count: (widths[count], count), default=0)
    return width, widths[width] / max(1, len(top))


def _numbered_layout(path: Path, tops: Tops, positions: dict[str, int], has_header: bool | None) -> Layout:
    needed = max(positions.values()) + 1
    widths = {delimiter: _usual_width(top) for delimiter, top in tops.items()}
    fits = {delimiter: share for delimiter, (width, share) in widths.items() if width >= needed}
    if not fits or min(positions.values()) < 0:
        raise CorpusError.at(
            path,
            f"does not have the columns {', '.join(str(at + 1) for at in positions.values())}. They count "
            "from 1. If tabs, commas, semicolons or bars do not separate them, set `delimiter` beside its path.",
        )
    # Text is full of commas, and has no tabs.
    best = ["\t"] if "\t" in fits else [each for each, share in fits.items() if share == max(fits.values())]
    if len(best) > 1:
        raise CorpusError.at(
            path,
            f"could be separated by {' or '.join(DELIMITERS[delimiter] for delimiter in best)}. "
            f'Say which beside its path, as in `delimiter: "{best[-1]}"`.',
        )
    top, width = tops[best[0]], widths[best[0]][0]
    header: NumberedCells = (0, [])
    first = next((row for row in top if sum(bool(cell.strip()) for cell in row[1]) > 1), None)
    if first and has_header is not False:
        labels, cells = Labels(list(positions)), tuple(first[1])
        # "German, Deutsch" names one language twice, and is a row of a word list.
        named = labels.positions(cells, path, first[0]) if labels.count(cells) == len(positions) else {}
        if has_header is None and len(named) == len(positions) and named != positions:
            raise CorpusError.at(
                path,
                f"has the header {listed(first[1])}, but `columns` gives another order. "
                "Remove `columns`, or set `header: true` to overrule the header.",
                first[0],
            )
        titles = {fold(cells[at]) for at in positions.values() if at < len(cells)}
        if has_header or named == positions or titles in ({"source", "target"}, {"src", "tgt"}):
            header, width = first, max(width, len(first[1]))
    return Layout(best[0], header, positions, width)


def _titles(cells: list[str]) -> list[str]:
    return [cell.strip('\ufeff" ').lower() for cell in cells]
