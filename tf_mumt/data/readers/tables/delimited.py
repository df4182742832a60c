"""TSV and CSV."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from tf_mumt.config.data import MultilingualFiles
from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.labels import Labels
from tf_mumt.data.readers.rows import Record
from tf_mumt.data.readers.tables.layout import DELIMITERS, HEADER_WITHIN, Tops, find_layout, table_records
from tf_mumt.errors import CorpusError
from tf_mumt.files.cells import NumberedCells, quotes_its_cells, split_cells
from tf_mumt.files.lines import LONGEST_LINE

MOST_COLUMNS = 16_384


def read_delimited(file: CorpusFile, entry: MultilingualFiles, labels: Labels) -> Iterator[Record]:
    tops = delimited_tops(file, entry.delimiter or DELIMITERS)
    if not any(tops.values()):
        return
    layout = find_layout(file.path, tops, entry, labels)
    file.note(layout.describe())
    quoted = layout.delimiter != "\t" or quotes_its_cells(file.lines(), file.path)
    # A title is not CSV, and may hold a stray quotation mark.
    lines = (text if line > layout.header[0] else "" for line, text in enumerate(file.lines(), 1))
    rows = split_cells(lines, layout.delimiter, quoted, file.path, layout.width)
    yield from table_records(file, rows, layout)


def delimited_tops(file: CorpusFile, delimiters: Iterable[str] = DELIMITERS) -> Tops:
    return {delimiter: _top(file, delimiter) for delimiter in delimiters}


def _top(file: CorpusFile, delimiter: str) -> list[NumberedCells]:
    """The first rows, each line split on its own so that a broken one spoils no other."""
    top = []
    size = 0
    lines = ((line, text) for line, text in enumerate(file.lines(), 1) if text.strip(delimiter + " "))
    for line, text in islice(lines, HEADER_WITHIN):
        cells = text.split(delimiter, MOST_COLUMNS)
        with suppress(CorpusError, StopIteration):
            cells = next(split_cells([text], delimiter, True, file.path))[1]
        top.append((line, cells[:MOST_COLUMNS]))
        size += len(text)
        if size > LONGEST_LINE // 4:
            break
    return top
