"""TSV and CSV: finds the separator, the header and each language's column."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tf_mumt.config.data import MultilingualFiles
from tf_mumt.data.readers.labels import Labels, fold, listed
from tf_mumt.data.readers.lines import LONGEST_LINE, read_lines
from tf_mumt.data.readers.rows import Record
from tf_mumt.data.readers.tables.cells import NumberedCells, quotes_its_cells, split_cells
from tf_mumt.errors import CorpusError

DELIMITERS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}
HEADER_WITHIN = 50  # rows that are not blank
MOST_COLUMNS = 16_384
_EVEN_SHARE = 0.8


class Layout(NamedTuple):
    delimiter: str
    header: NumberedCells  # (0, []) if there is none
    positions: dict[str, int]
    width: int


def read_table(path: Path, encoding: str, entry: MultilingualFiles, labels: Labels) -> Iterator[Record]:
    tops = {delimiter: _top(path, encoding, delimiter) for delimiter in entry.delimiter or DELIMITERS}
    if not any(tops.values()):
        return
    layout = _layout(path, tops, entry, labels)
    header_line, header = layout.header
    quoted = layout.delimiter != "\t" or quotes_its_cells(read_lines(path, encoding), path)
    # A title is not CSV, and may hold a stray quotation mark.
    lines = (text if line > header_line else "" for line, text in enumerate(read_lines(path, encoding), 1))
    titles = _titles(header)
    for line, cells in split_cells(lines, layout.delimiter, quoted, path):
        if any(map(str.strip, cells[layout.width :])):
            raise CorpusError(
                f"{path}, line {line} has {len(cells)} cells where the table has {layout.width} columns. "
                f"If a text holds {DELIMITERS.get(layout.delimiter, 'the delimiter')}, put it in quotation marks.",
                file=path,
                line=line,
            )
        # Joined files repeat the header.
        if header and _titles(cells[:1])[0] in titles and sorted(again := _titles(cells)) == sorted(titles):
            if again == titles:
                continue
            raise CorpusError(
                f"{path}, line {line} repeats the header in another order ({listed(cells)}). "
                "Put the rows from there on in a file of their own.",
                file=path,
                line=line,
            )
        yield line, {tag: cells[at] if at < len(cells) else "" for tag, at in layout.positions.items()}


def has_columns(path: Path, encoding: str, names: Sequence[str]) -> bool:
    tops = {delimiter: _top(path, encoding, delimiter) for delimiter in DELIMITERS}
    return _find_header(tops, Labels(names, {name: name for name in names}), len(names)) is not None


def _titles(cells: list[str]) -> list[str]:
    return [cell.strip('\ufeff" ').lower() for cell in cells]


def _top(path: Path, encoding: str, delimiter: str) -> list[NumberedCells]:
    """The first rows, each line split on its own so that a broken one spoils no other."""
    top = []
    size = 0
    lines = (
        (line, text) for line, text in enumerate(read_lines(path, encoding), 1) if text.strip(delimiter + " ")
    )
    for line, text in islice(lines, HEADER_WITHIN):
        cells = text.split(delimiter, MOST_COLUMNS)
        with suppress(CorpusError, StopIteration):
            cells = next(split_cells([text], delimiter, True, path))[1]
        top.append((line, cells[:MOST_COLUMNS]))
        size += len(text)
        if size > LONGEST_LINE // 4:
            break
    return top


def _layout(
    path: Path, tops: dict[str, list[NumberedCells]], entry: MultilingualFiles, labels: Labels
) -> Layout:
    columns = entry.columns or {}
    if columns and all(name.isdecimal() and len(name) < 6 for name in columns.values()):
        layout = _numbered_layout(
            path, tops, {tag: int(name) - 1 for tag, name in columns.items()}, entry.header, labels.variants
        )
        _refuse_doubtful_separator(path, tops[layout.delimiter], layout, entry)
        return layout
    if found := _find_header(tops, labels, len(columns) or 2):
        delimiter, (line, cells) = found
        return Layout(delimiter, (line, cells), labels.positions(tuple(cells), path, line), len(cells))
    top = max(
        tops.values(), key=lambda rows: _usual_width(rows)[::-1] if _usual_width(rows)[0] > 1 else (0, 0)
    )
    line, cells = next((row for row in top if len(row[1]) > 1), (top or [(1, [])])[0])
    first, second = labels.languages[:2]
    raise CorpusError(
        f"{path} has no header with {labels.wanted}; line {line} has {listed(cells)}. Beside the file's path, "
        f"give its columns by name, as in `columns: {{{first}: Source, {second}: Target}}`, or, if it has no "
        f"header, in order, as in `columns: [{first}, {second}]`.",
        file=path,
        line=line,
    )


def _refuse_doubtful_separator(
    path: Path, top: list[NumberedCells], layout: Layout, entry: MultilingualFiles
) -> None:
    """With no header to bear it out, a mark on some of the lines may be only their punctuation."""
    if (
        layout.delimiter == "|"
        and 1 in layout.positions.values()
        and all(row[1:3] == ["", ""] for _, row in top)
    ):
        first, second, *_ = layout.positions
        raise CorpusError(
            f"{path} is separated by |||, which counts as three bars. "
            f"Set `columns: {{{first}: 1, {second}: 4}}` beside its path.",
            file=path,
        )
    vouched_for = entry.delimiter or layout.header[0] or entry.format == "csv" or ".csv" in path.name.lower()
    if layout.delimiter != "\t" and not vouched_for and _usual_width(top)[1] < _EVEN_SHARE:
        raise CorpusError(
            f"{path} has no tabs between its columns, and {DELIMITERS[layout.delimiter]} split only some of its "
            f'lines evenly. If they do separate the columns, set `delimiter: "{layout.delimiter}"` beside its path.',
            file=path,
        )


def _find_header(
    tops: dict[str, list[NumberedCells]], labels: Labels, needed: int
) -> tuple[str, NumberedCells] | None:
    found = [
        (delimiter, row)
        for delimiter, top in tops.items()
        for row in top
        if labels.count(tuple(row[1])) >= needed
    ]
    # A title such as "en, fr" can pass for a header, but the rows below it are not split its way.
    return min(found, key=lambda one: (not _splits_evenly(tops[one[0]], one[1]), one[1][0]), default=None)


def _splits_evenly(top: list[NumberedCells], header: NumberedCells) -> bool:
    below = [len(cells) for line, cells in top if line > header[0]]
    return 2 * below.count(len(header[1])) >= len(below)


def _usual_width(top: list[NumberedCells]) -> tuple[int, float]:
    """The commonest number of cells, and the share of rows that have it."""
    widths = Counter(len(cells) for _, cells in top)
    width = max(widths, key=lambda count: (widths[count], count), default=0)
    return width, widths[width] / max(1, len(top))


def _numbered_layout(
    path: Path,
    tops: dict[str, list[NumberedCells]],
    positions: dict[str, int],
    has_header: bool | None,
    variants: bool,
) -> Layout:
    needed = max(positions.values()) + 1
    fits = {
        delimiter: share
        for delimiter, top in tops.items()
        for width, share in [_usual_width(top)]
        if width >= needed
    }
    if not fits or min(positions.values()) < 0:
        raise CorpusError(
            f"{path} does not have the columns {', '.join(str(at + 1) for at in positions.values())}. They count "
            "from 1. If tabs, commas, semicolons or bars do not separate them, set `delimiter` beside its path.",
            file=path,
        )
    # Text is full of commas, and has no tabs.
    best = (
        ["\t"] if "\t" in fits else [delimiter for delimiter in fits if fits[delimiter] == max(fits.values())]
    )
    if len(best) > 1:
        raise CorpusError(
            f"{path} could be separated by {' or '.join(DELIMITERS[delimiter] for delimiter in best)}. "
            f'Say which beside its path, as in `delimiter: "{best[-1]}"`.',
            file=path,
        )
    top = tops[best[0]]
    width = _usual_width(top)[0]
    header: NumberedCells = (0, [])
    first = next((row for row in top if sum(bool(cell.strip()) for cell in row[1]) > 1), None)
    if first and has_header is not False:
        named = Labels(list(positions), None, variants).positions(tuple(first[1]), path, first[0])
        if has_header is None and len(named) == len(positions) and named != positions:
            raise CorpusError(
                f"{path}, line {first[0]} has the header {listed(first[1])}, but `columns` gives another order. "
                "Remove `columns`, or set `header: true` to overrule the header.",
                file=path,
                line=first[0],
            )
        if has_header or named == positions or _reads_as_header(first[1], positions):
            header, width = first, max(width, len(first[1]))
    return Layout(best[0], header, positions, width)


def _reads_as_header(cells: list[str], positions: dict[str, int]) -> bool:
    return {fold(cells[at]) for at in positions.values() if at < len(cells)} in (
        {"source", "target"},
        {"src", "tgt"},
    )
