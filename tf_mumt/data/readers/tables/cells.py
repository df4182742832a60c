"""Splits the lines of a table into cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tf_mumt.data.readers.lines import LONGEST_LINE
from tf_mumt.errors import CorpusError

NumberedCells = tuple[int, list[str]]
_CELL = r'(?:"(?:[^"]++|"")*+"|[^"\t]*+)'
_SPREADSHEET_ROW = re.compile(rf"{_CELL}(?:\t{_CELL})*+\s*")


def split_cells(lines: Iterable[str], delimiter: str, quoted: bool, path: Path) -> Iterator[NumberedCells]:
    """The rows that are not blank, each with the line that it starts on."""
    if quoted:
        rows = ((line, cells) for line, cells, _ in _quoted_rows(lines, delimiter, path))
    else:
        rows = ((line, text.split(delimiter)) for line, text in enumerate(lines, 1))
    return (row for row in rows if any(map(str.strip, row[1])))


def quotes_its_cells(lines: Iterable[str], path: Path) -> bool:
    """Whether the quotation marks in a tab-separated file are a spreadsheet's, or part of the text.

    They are a spreadsheet's if all of them could be, and it had a reason to write them.
    """
    escapes = False
    width, rows, wrapped_rows, rows_without_reason = 1, 0, 0, 0
    try:
        for _, cells, raw in _quoted_rows(lines, "\t", path):
            rows += bool(raw.strip())
            if '"' in raw:
                # Two stray marks can pass for one cell that swallows the cells between them.
                swallowed = any("\t" in cell and ("\n" in cell or len(cells) < width) for cell in cells)
                if swallowed or not _SPREADSHEET_ROW.fullmatch(raw):
                    return False
                escapes |= any(mark in cell for cell in cells for mark in '"\n\t')
                wrapped_rows += 1
                rows_without_reason += not any("," in cell or ";" in cell for cell in cells)
            width = max(width, len(cells))
    except CorpusError:
        return False
    return wrapped_rows > 0 and (escapes or wrapped_rows == rows or not rows_without_reason)


def _quoted_rows(lines: Iterable[str], delimiter: str, path: Path) -> Iterator[tuple[int, list[str], str]]:
    raw: list[str] = []
    size, start = 0, 1

    def recorded() -> Iterator[str]:
        nonlocal size
        for text in lines:
            size += len(text) + 1
            if size > LONGEST_LINE:
                raise csv.Error(f"a row is longer than the limit of {LONGEST_LINE:,} characters")
            raw.append(text.replace("\r", " ").rstrip(" ") + "\n")
            yield raw[-1]

    csv.field_size_limit(max(LONGEST_LINE, csv.field_size_limit()))
    try:
        for cells in csv.reader(recorded(), delimiter=delimiter, skipinitialspace=True, strict=True):
            yield start, cells, "".join(raw)
            start += len(raw)
            raw.clear()
            size = 0
    except csv.Error as error:
        raise CorpusError(
            f"{path}, line {start}: a cell that opens with a quotation mark is not closed properly ({error}). "
            'Put the whole cell in quotation marks, and write each one inside it twice ("").',
            file=path,
            line=start,
        ) from None
