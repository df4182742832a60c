"""Splits the lines of a table into cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tf_mumt.errors import CorpusError
from tf_mumt.files.lines import LONGEST_LINE

NumberedCells = tuple[int, list[str]]
_ROW_SHARE, _MANY_LINES = 0.8, 5
_CELL = r'(?:"(?:[^"]++|"")*+"|[^"\t]*+)'
_SPREADSHEET_ROW = re.compile(rf"{_CELL}(?:\t{_CELL})*+\s*")


def split_cells(
    lines: Iterable[str], delimiter: str, quoted: bool, path: Path, width: int | None = None
) -> Iterator[NumberedCells]:
    """The rows that are not blank, each with the line that it starts on.

    Given the table's `width`, a cell that has swallowed other rows is refused.
    """
    if quoted:
        rows = _quoted_rows(lines, delimiter, path)
    else:
        rows = ((line, text.split(delimiter), "") for line, text in enumerate(lines, 1))
    for line, cells, raw in rows:
        if width and raw.count("\n") > 1 and _swallows_rows(cells, raw, delimiter, width):
            last = line + raw.count("\n") - 1
            raise CorpusError.at(
                path,
                f": a quotation mark opens a cell that runs on to line {last}, over what look "
                f"like {last - line + 1:,} rows. If the mark is part of the text, put the whole cell in quotation "
                'marks and write that one twice (""). If it is all one cell, take out its line breaks.',
                line,
            )
        if any(map(str.strip, cells)):
            yield line, cells


def _swallows_rows(cells: list[str], raw: str, delimiter: str, width: int) -> bool:
    """Whether the lines of one cell are rows, not verse or an address: valid CSV can be either."""
    spanning = [cell for cell in cells if "\n" in cell]
    if len(spanning) != 1 or delimiter not in spanning[0]:
        return False
    counts = [text.count(delimiter) for text in raw.split("\n") if text.strip()]
    if f"{delimiter} " not in spanning[0] and f"{delimiter}\n" not in spanning[0]:
        return sum(count > 0 for count in counts) >= _ROW_SHARE * len(counts)  # prose has a space there
    return len(counts) >= _MANY_LINES and counts.count(width - 1) >= _ROW_SHARE * len(counts)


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
        raise CorpusError.at(
            path,
            f": a cell that opens with a quotation mark is not closed properly ({error}). "
            'Put the whole cell in quotation marks, and write each one inside it twice ("").',
            start,
        ) from None
