"""A sheet as its reviewer saved it: rows and columns may have been moved, added or deleted."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.tables.layout import HEADER_WITHIN
from tf_mumt.data.readers.tables.spreadsheets import sheets
from tf_mumt.errors import CorpusError
from tf_mumt.files.cells import NumberedCells, split_cells
from tf_mumt.files.lines import read_lines
from tf_mumt.languages import canonical
from tf_mumt.review.sheets.sheet import COLUMNS, FORMULA_START, XLSX, Row, Sheet, sheet_format

_TITLE = re.compile(rf"""[\s"]*({"|".join(COLUMNS)})\s*(?:\(\s*([\w-]+)\s*\))?[\s"]*""", re.IGNORECASE)


class NotASheetError(CorpusError):
    """The file can be read, but lacks a review sheet's header."""


def read_sheet(path: Path | str) -> Sheet:
    path = Path(path)
    for table in _tables(path):
        for start, (line, cells) in enumerate(table[:HEADER_WITHIN], 1):
            if _is_header(cells):
                return _sheet(path, (line, cells), table[start:])
    raise NotASheetError(
        f"{path} is not a review sheet: it has no header with columns such as `source (en)` and "
        "`correction (de)`. Put back the header that `mumt translate --review` wrote.",
        file=path,
    )


def _tables(path: Path) -> Iterator[list[NumberedCells]]:
    if sheet_format(path) == XLSX:
        yield from (rows for _, rows in sheets(CorpusFile(path, "spreadsheet")))
        return
    # The separator is the one that splits the header. What stands above that need not be CSV.
    for first, text in enumerate(islice(read_lines(path), HEADER_WITHIN), 1):
        for delimiter in ",;\t|":
            if _is_header(text.split(delimiter)):
                lines = (text if line >= first else "" for line, text in enumerate(read_lines(path), 1))
                rows = split_cells(lines, delimiter, True, path)
                yield [(line, list(map(_unescaped, cells))) for line, cells in rows]
                return


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA_START.match(cell) else cell


def _titles(cells: list[str]) -> list[tuple[str, int, str | None]]:
    """The name, place and language of each known column."""
    found = (_TITLE.fullmatch(cell[:100]) for cell in cells)
    return [(each[1].lower(), at, each[2] and canonical(each[2])) for at, each in enumerate(found) if each]


def _is_header(cells: list[str]) -> bool:
    return {"source", "correction"} <= {name for name, _, _ in _titles(cells)}


def _sheet(path: Path, header: NumberedCells, table: list[NumberedCells]) -> Sheet:
    titles = _titles(header[1])
    places, tags = {name: at for name, at, _ in titles}, {name: tag for name, _, tag in titles}

    if len(places) < len(titles):
        raise CorpusError.at(path, "has two columns of one name. Rename or delete one of them.", header[0])
    if not (target := tags["correction"] or tags.get("draft")):
        problem = "does not name the corrections' language. Write it as in `correction (de)`."
        raise CorpusError.at(path, problem, header[0])
    rows = []
    for line, cells in table:
        row = _row({name: cells[at] for name, at in places.items() if at < len(cells)})
        if _is_header(cells):  # joined files repeat it
            if _titles(cells) != titles:
                problem = "starts a sheet of other columns or languages. Give it a file of its own."
                raise CorpusError.at(path, problem, line)
        elif any(map(str.strip, cells[len(header[1]) :])):
            problem = "has more cells than the header. Put each text in quotation marks."
            raise CorpusError.at(path, problem, line)
        elif row.source.strip():
            rows.append(row)
        elif row.correction:
            problem = "has a correction but no source. Move it to its row, or delete it."
            raise CorpusError.at(path, problem, line)
    return Sheet(tags["source"], target, rows)


def _row(cells: dict[str, str]) -> Row:
    cells = dict.fromkeys(COLUMNS, "") | cells
    line = _number(cells["line"])
    return Row(
        None if line is None else int(line),
        cells["source"],
        cells["draft"],
        cells["correction"].strip(),
        tuple(filter(None, cells["alternatives"].split("\n"))),
        _number(cells["confidence"]),
        tuple(filter(None, cells["warnings"].split("\n"))),
        bool(cells["check"].strip()),
        cells["place"].strip(),
    )


def _number(cell: str) -> float | None:
    """These columns only inform, so one that a spreadsheet has reformatted is no reason to refuse."""
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
