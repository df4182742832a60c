"""A sheet as .xlsx or .csv, in which no text can pass for a formula."""

import csv
import io
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from tf_mumt.errors import CorpusError, MumtError
from tf_mumt.files.atomic import atomic_file
from tf_mumt.review.sheets.reading import read_sheet
from tf_mumt.review.sheets.sheet import COLUMNS, FORMULA_START, XLSX, Row, Sheet, sheet_format

# Excel's limits
MOST_ROWS = 1_048_575  # below the header
LONGEST_CELL = 32_767
WIDTHS = dict(zip(COLUMNS, (7, 18, 8, 50, 50, 50, 50, 12, 45), strict=True))
MARKED_COLOUR = "#FFE9A8"


def sheet_bytes(path: Path, sheet: Sheet) -> bytes:
    """The extension chooses the format. The same sheet gives the same bytes."""
    for count, row in enumerate(sheet.rows, 1):
        refuse_oversize(path, count, row.line or count, max(row.source, row.draft, row.correction, key=len))
    content = io.BytesIO()
    (_write_xlsx if sheet_format(path) == XLSX else _write_csv)(content, sheet)
    return content.getvalue()


def write_sheet(path: Path | str, sheet: Sheet, mode: int = 0o666) -> None:
    """Over whatever is there."""
    with atomic_file(Path(path), mode) as file:
        file.write(sheet_bytes(Path(path), sheet))


def refuse_unfit_sheet(path: Path, output: Path | None) -> None:
    """For one that is to be written beside `output`. Corrections are yet to be used, so their sheet stays in place."""
    sheet_format(path)
    if output and path.resolve() == output.resolve():
        raise MumtError(f"{path} is the output too. Give the review sheet another name.", file=path)
    with suppress(CorpusError):  # any other file is kept as a backup
        if path.is_file() and read_sheet(path).corrections:
            raise MumtError(f"{path} holds corrections. Give the new review sheet another name.", file=path)


def refuse_oversize(path: Path, rows: int, line: int, text: str) -> None:
    """So many rows, the last of which holds the text of that line."""
    if (rows > MOST_ROWS or len(text) > LONGEST_CELL) and sheet_format(path) == XLSX:
        raise MumtError(
            f"{path} cannot hold line {line:,}: a workbook takes {MOST_ROWS:,} rows, and {LONGEST_CELL:,} "
            "characters a cell. Write the sheet as .csv, or split the text.",
            file=path,
        )


def _write_csv(file: BinaryIO, sheet: Sheet) -> None:
    """Excel needs the byte-order mark to take it for UTF-8."""
    text = io.TextIOWrapper(file, "utf-8-sig", errors="replace", newline="")
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(sheet.header)
    columns = sheet.columns
    for row in sheet.rows:
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and FORMULA_START.match(cell) else cell
            for cell in row.cells(columns)
        )
    text.detach()


def _write_xlsx(file: BinaryIO, sheet: Sheet) -> None:
    from xlsxwriter import Workbook

    columns = sheet.columns
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})
        page = book.add_worksheet("Review")
        # In a cell of format @, what the reviewer types stays text too.
        numbers = {"line": "0", "confidence": "0.00"}
        looks = [
            {"num_format": numbers.get(name, "@"), "text_wrap": True, "valign": "top"} for name in columns
        ]
        plain = [book.add_format(look) for look in looks]
        marked = [book.add_format(look | {"bg_color": MARKED_COLOUR}) for look in looks]
        for column, name in enumerate(columns):
            page.set_column(column, column, WIDTHS[name], plain[column])
        page.write_row(0, 0, sheet.header, book.add_format({"bold": True, "bottom": 1}))
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, len(sheet.rows), len(columns) - 1)
        for number, row in enumerate(sheet.rows, 1):
            styles = marked if row.marked else plain
            for column, (cell, style) in enumerate(zip(_fitted(row).cells(columns), styles, strict=True)):
                if not isinstance(cell, str) or not cell:
                    page.write(number, column, cell, style)
                elif cell.startswith("<r>"):  # the library would take it for its own XML
                    page.write_rich_string(number, column, cell[0], cell[1], cell[2:], style)
                else:
                    page.write_string(number, column, cell, style)


def _fitted(row: Row) -> Row:
    """With as many whole alternatives as a cell holds."""
    while len("\n".join(row.alternatives)) > LONGEST_CELL:
        row = row._replace(alternatives=row.alternatives[:-1])
    return row
