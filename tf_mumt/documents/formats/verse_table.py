"""A table with a verse in each row, keyed by its book, chapter and verse, or by a reference such as MRK 1:1."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from tf_mumt.documents.formats.verse_merging import Part, Piece, book_document
from tf_mumt.documents.inline import VERBATIM, Code, Role
from tf_mumt.documents.segments import Document
from tf_mumt.documents.source import Source
from tf_mumt.documents.verses import (
    BOOKS,
    LAST_VERSE,
    RANGE,
    Verse,
    is_translated,
    parse_reference,
    translated,
)
from tf_mumt.errors import CorpusError, DocumentError
from tf_mumt.files.cells import NumberedCells, quotes_its_cells, split_cells

HEADER_WITHIN = 50  # lines
_KEYS_WITHIN = 8  # columns
_CELL_END = "\x1e"  # between the texts of one verse's rows
_KEY_TITLES = ("book", "chapter", "verse")
_TEXT_TITLES = ("text", "versetext", "content", "scripture")
_REMARKS = re.compile("(?:foot)?notes?|comments?|remarks?|questions?|status")


class Columns(NamedTuple):
    keys: tuple[int, ...]  # that of the reference, or those of the book, the chapter and the verse
    text: int
    header: NumberedCells  # with no cells if there is none, and then the line before the first verse
    width: int


class Row(NamedTuple):
    line: int
    cells: list[str]
    verse: Verse | None  # none for a heading


def find_columns(top: Sequence[NumberedCells]) -> Columns | None:
    """From a table's first rows. None unless it has references, and one column that is plainly their text."""
    for index, (line, cells) in enumerate(top):
        if set(_KEY_TITLES) <= set(titles := _titles(cells)):
            keys, header = tuple(map(titles.index, _KEY_TITLES)), (line, cells)
        elif (keys := _key_cells(cells)) and _mostly_keyed(top[index:], len(top)):
            above = top[index - 1][1] if index else []
            has_header = len(above) >= len(cells) and any(above[1:])  # a title has one cell
            header = top[index - 1] if has_header else (line - 1, [])
        else:
            continue
        titles = _titles(header[1]) or [""] * len(cells)
        others = [at for at, title in enumerate(titles) if at not in keys and not _REMARKS.fullmatch(title)]
        filled = [at for at in others if titles[at] or any("".join(row[at : at + 1]) for _, row in top)]
        texts = [at for at in others if titles[at] in _TEXT_TITLES] or filled or others
        return Columns(keys, texts[0], header, len(titles)) if len(texts) == 1 else None
    return None


def find_layout(lines: Iterable[str]) -> tuple[str, Columns] | None:
    """The delimiter too. Each line is split on its own, since a title may hold a stray quotation mark."""
    head = list(islice(lines, HEADER_WITHIN))
    for delimiter in "\t,;|":
        top = []
        for line, text in enumerate(head, 1):
            cells = text.split(delimiter)
            with suppress(CorpusError, StopIteration):
                cells = next(split_cells([text], delimiter, True, Path()))[1]
            top += [(line, cells)] if any(map(str.strip, cells)) else []
        if columns := find_columns(top):
            return delimiter, columns
    return None


def keyed_rows(rows: Iterable[NumberedCells], columns: Columns, name: Path | str) -> Iterator[Row]:
    """Those below the header. A blank book or chapter is that of the row above, as under merged cells."""
    key = [""] * len(columns.keys)
    for line, cells in rows:
        if line <= columns.header[0] or _titles(cells[:3]) == _titles(columns.header[1][:3]):
            continue
        if any(map(str.strip, cells[columns.width :])):
            problem = f"has {len(cells)} cells where the table has {columns.width} columns"
            raise DocumentError.at(name, f"{problem}. Put its text in quotation marks.", line)
        cells = cells + [""] * (columns.width - len(cells))
        key = [cells[at].strip() or above for at, above in zip(columns.keys, [*key[:-1], ""], strict=True)]
        if not (verse := _verse_of(key)) and key[-1]:
            problem = f": {' '.join(key)!r:.40} is no reference such as MRK 1:1 or MRK 1:3-5. Correct it."
            raise DocumentError.at(name, problem, line)
        yield Row(line, cells, verse and verse._replace(text=cells[columns.text], line=line))


def read(source: Source, to: str, earlier: Source | None = None) -> Document:
    """Only the text's column is translated."""
    own = _Table(source)
    table = _Table(earlier) if earlier else own
    if earlier and len(table.columns.keys) != len(own.columns.keys):
        earlier.refuse(
            f"its references are not in the same columns as those of {source.name}. Name another file"
        )

    def write(pieces: list[Piece]) -> bytes:
        lines = (
            table.lines[: table.rows[0].line - 1] if table.rows else table.lines[: table.columns.header[0]]
        )
        for piece in pieces:
            lines += table.lines_of(piece.part) if piece.draft is None else table.drafted(piece, own)
        text = "\n".join(lines).rstrip("\n") + "\n"
        return (table.file if table.file.can_spell(text) else replace(table.file, encoding="utf-8")).encode(
            text
        )

    return book_document(own.parts(), VERBATIM, write, earlier, table.parts() if earlier else ())


def read_verses(source: Source) -> list[Verse]:
    return translated(row.verse for row in _Table(source).rows if row.verse)


def books_in(source: Source) -> list[str]:
    return sorted({row.verse.book for row in _Table(source).rows if row.verse})


class _Table:
    def __init__(self, source: Source) -> None:
        self.file, path = source.decode(), Path(source.name)
        self.lines = self.file.text.split("\n")
        if not (layout := find_layout(self.lines)):
            source.refuse("it has no columns Book, Chapter, Verse and Text, nor references such as MRK 1:1")
        self.delimiter, self.columns = layout
        body = ["" if line <= self.columns.header[0] else text for line, text in enumerate(self.lines, 1)]
        self.is_quoted = self.delimiter != "\t" or quotes_its_cells(body, path)
        cells = split_cells(body, self.delimiter, self.is_quoted, path, self.columns.width)
        self.rows = list(keyed_rows(cells, self.columns, source.name))
        self._ends = dict(pairwise([*(row.line for row in self.rows), len(self.lines) + 1]))

    def parts(self) -> list[Part]:
        """A verse's rows are its own, those of its parts such as 4b, and any `<range>` after them."""
        parts: list[Part] = []
        verses = deque(row.verse for row in self.rows if row.verse)
        for row in self.rows if verses else ():
            last, text = parts[-1] if parts else None, row.cells[self.columns.text]
            verse = (
                verses.popleft()
                if row.verse
                else verses[0]
                if verses
                else parts[-1].verse._replace(first=LAST_VERSE, last=LAST_VERSE)
            )
            is_range = text.strip().lower() == RANGE
            runs_on = last and last.is_lead != bool(row.verse) and (is_range or last.verse[:4] == verse[:4])
            if not (last and runs_on):
                parts.append(last := Part(verse._replace(text="", line=row.line), is_lead=not row.verse))
            last.rows.append(row)
            last.content += [Code(text, Role.MARK) if is_range else text, Code(_CELL_END, Role.BOUNDARY)]
            joined = f"{last.verse.text} {'' if is_range else text}".strip()
            last.verse = last.verse._replace(last=max(verse.last, last.verse.last), text=joined)
            last.is_blank = not is_translated(joined)
        return parts

    def lines_of(self, part: Part) -> list[str]:
        lines = self.lines[part.rows[0].line - 1 : self._ends[part.rows[-1].line] - 1]
        return lines[:-1] if part.rows[-1] is self.rows[-1] and not lines[-1] else lines

    def drafted(self, piece: Piece, source: "_Table") -> Iterator[str]:
        """A row keeps the other cells of the one that it replaces, or else takes the source's, by their titles."""
        columns, verse, place = self.columns, piece.part.verse, piece.place or piece.part.verse
        old = piece.replaced.rows if piece.replaced else []
        for at, (row, text) in enumerate(
            zip(piece.part.rows, (piece.draft or "").split(_CELL_END), strict=False)
        ):
            titled = dict(zip(_titles(source.columns.header[1]), row.cells, strict=False))
            cells = [titled.get(title, "") for title in _titles(columns.header[1]) or [""] * columns.width]
            cells = list(old[at].cells if at < len(old) else row.cells if source is self else cells)
            key = [row.cells[each] for each in source.columns.keys]
            if row.verse and source is not self:  # whose cells may be blank, or name another verse
                shift = place.first - verse.first
                moved = place._replace(first=row.verse.first + shift, last=row.verse.last + shift)
                own = moved.reference.rpartition(":")[2]
                full = [key[0] or moved.book, str(moved.chapter), own] if len(key) == 3 else [moved.reference]
                key = key if all(key) and place[:4] == verse[:4] else full
            for column, cell in zip((*columns.keys, columns.text), (*key, text), strict=True):
                cells[column] = cell
            yield self._line_of(cells)

    def _line_of(self, cells: list[str]) -> str:
        if not self.is_quoted:
            return self.delimiter.join(cells)
        csv.writer(line := io.StringIO(), delimiter=self.delimiter, lineterminator="\n").writerow(cells)
        return line.getvalue()[:-1]


def _key_cells(cells: Sequence[str]) -> tuple[int, ...]:
    """Where a row names a verse of a known book."""
    starts = range(min(len(cells), _KEYS_WITHIN))
    runs = (tuple(range(at, at + size)) for size in (1, 3) for at in starts if at + size <= len(cells))
    found = ((keys, _verse_of([cells[at].strip() for at in keys])) for keys in runs)
    return next((keys for keys, verse in found if verse and verse.book in BOOKS), ())


def _mostly_keyed(rows: Sequence[NumberedCells], among: int) -> bool:
    """Prose may cite a verse too. A title and a header cite none."""
    return 2 * sum(bool(_key_cells(cells)) for _, cells in rows) > max(len(rows), among - 3)


def _verse_of(key: Sequence[str]) -> Verse | None:
    """A column of numbers with a blank in it comes from pandas as 1.0."""
    if len(key) == 1:
        return parse_reference(key[0])
    book, chapter, verse = (part.removesuffix(".0") for part in key)
    return parse_reference(f"{book} {chapter}:{verse}") if chapter.isdecimal() and len(chapter) < 4 else None


def _titles(cells: Sequence[str]) -> list[str]:
    return [re.sub(r"[\W_]|(?<=[ _])(?:no|number|code|name|id)$", "", cell[:40].lower()) for cell in cells]
