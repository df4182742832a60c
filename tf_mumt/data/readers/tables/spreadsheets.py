"""Excel and OpenDocument workbooks. A row's number stands for its line."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from tf_mumt.config.data import MultilingualFiles
from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.labels import Labels, fold, listed
from tf_mumt.data.readers.rows import Record
from tf_mumt.data.readers.tables.layout import (
    HEADER_WITHIN,
    Layout,
    NoColumnsError,
    find_layout,
    numbered_columns,
    table_records,
)
from tf_mumt.errors import CorpusError
from tf_mumt.files.cells import NumberedCells

LARGEST_WORKBOOK = 500_000_000  # bytes, unpacked
MOST_CELLS = 20_000_000  # from A1 to a sheet's last used row and column, all of which are held in memory
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>(?!</)')


def read_spreadsheet(file: CorpusFile, entry: MultilingualFiles, labels: Labels) -> Iterator[Record]:
    """Every visible sheet that has the columns."""
    missed: list[NoColumnsError] = []
    found = False
    for name, rows in sheets(file, entry.sheet):
        try:
            with _in_sheet(name, file):
                layout = _layout(file, rows, entry, labels)
                found = True
                file.note(f"sheet {name!r}: {layout.describe()}")
                yield from table_records(file, (row for row in rows if row[0] > layout.header[0]), layout)
        except NoColumnsError as error:
            file.note(f"sheet {name!r} lacks the columns, and is left out")
            missed.append(error)
    if missed and not found:
        raise missed[0]


def sheets(file: CorpusFile, chosen: str | None = None) -> Iterator[tuple[str, list[NumberedCells]]]:
    """The name and the filled rows of each visible sheet that has any, or of the chosen one."""
    import python_calamine as calamine

    with _damage_of(file):
        book = calamine.CalamineWorkbook.from_filelike(_within_limits(file))
    with book:
        if chosen and fold(chosen) not in map(fold, book.sheet_names):
            raise file.error(f"has no sheet {chosen!r}, only {listed(book.sheet_names)}. Correct `sheet`.")
        for sheet in book.sheets_metadata:
            if sheet.typ != calamine.SheetTypeEnum.WorkSheet or (chosen and fold(chosen) != fold(sheet.name)):
                continue
            if not chosen and sheet.visible != calamine.SheetVisibleEnum.Visible:
                file.note(f"sheet {sheet.name!r} is hidden, and left out")
                continue
            with _damage_of(file):
                values = book.get_sheet_by_name(sheet.name).to_python(
                    skip_empty_area=False, nrows=10 * HEADER_WITHIN if file.head_only else None
                )
            texts = ((number, list(map(_text, row))) for number, row in enumerate(values, 1) if any(row))
            if rows := [row for row in texts if any(map(str.strip, row[1]))]:
                yield sheet.name, rows


def _layout(file: CorpusFile, rows: list[NumberedCells], entry: MultilingualFiles, labels: Labels) -> Layout:
    top, width = rows[:HEADER_WITHIN], len(rows[0][1])
    numbers = [at + 1 for at in numbered_columns(labels).values()]
    if not all(0 < number <= width for number in numbers):
        problem = f"{file.path} does not have the columns {', '.join(map(str, numbers))}."
        raise NoColumnsError(problem, "They count from 1, which is column A.", file.path)
    if len(labels.languages) == 1 and not labels.columns:
        used = {at for _, cells in rows for at, cell in enumerate(cells) if cell.strip()}
        if len(used) == 1:  # a lone column needs no header
            header = next((row for row in islice(top, 3) if labels.count(tuple(row[1]))), (0, []))
            return Layout("\t", header, {labels.languages[0]: used.pop()}, width)
    return find_layout(file.path, {"\t": top}, entry, labels)


def _text(value: object) -> str:
    """A formula's error comes as an empty string."""
    if isinstance(value, str):
        return value.replace("\r", " ")
    if isinstance(value, bool):  # what typing the word makes of it
        return str(value).lower()
    return format(value, ".15g") if isinstance(value, float) else str(value)


def _within_limits(file: CorpusFile) -> io.BytesIO:
    """The library holds a sheet as one array, and ends the process if that does not fit."""
    content = io.BytesIO(file.content(LARGEST_WORKBOOK))
    if zipfile.is_zipfile(content):
        with zipfile.ZipFile(content) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_WORKBOOK:
                raise file.error(
                    f"unpacks to more than the limit of {LARGEST_WORKBOOK:,} bytes. Save it as UTF-8 CSV."
                )
            for name in archive.namelist():
                if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                    _refuse_far_cells(file, archive, name)
    content.seek(0)
    return content


def _refuse_far_cells(file: CorpusFile, archive: zipfile.ZipFile, name: str) -> None:
    with archive.open(name) as member:
        head = member.read(4096)
        if (declared := _DIMENSION.search(head)) and _area(declared[1], int(declared[2])) <= MOST_CELLS:
            return
        column, row = b"", 0  # the declared extent counts cells that are only formatted
        for cell in _FILLED_CELL.finditer(head + member.read()):
            column, row = max(column, cell[1], key=lambda name: (len(name), name)), max(row, int(cell[2]))
    if _area(column, row) > MOST_CELLS:
        raise file.error(
            f"has a sheet that reaches column {column.decode()} and row {row:,}, past the limit of "
            f"{MOST_CELLS:,} cells. Delete the stray cells out there, or save the sheet as UTF-8 CSV."
        )


def _area(column: bytes, row: int) -> int:
    return row * sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(column)))


@contextmanager
def _damage_of(file: CorpusFile) -> Iterator[None]:
    try:
        yield
    except (CorpusError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the library's Rust is no Exception
        raise file.error(
            f"is damaged, locked with a password or not really a spreadsheet ({str(error)[:100]}). "
            "Open it, and save it again as .xlsx with no password."
        ) from None


@contextmanager
def _in_sheet(name: str, file: CorpusFile) -> Iterator[None]:
    try:
        yield
    except CorpusError as error:
        error.args = (str(error).replace(str(file.path), f"{file.path} (sheet {name!r})", 1),)
        raise
