"""Scripture in USFM, in verse tables or with a vref.txt: one language's verses, or several languages' in pairs."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.formats import DOCUMENTS, format_of, head_of
from tf_mumt.data.readers.paths import find_files
from tf_mumt.data.readers.rows import Record
from tf_mumt.data.readers.tables.spreadsheets import sheets
from tf_mumt.documents.formats import usfm, verse_lines, verse_table
from tf_mumt.documents.verses import Verse, translated
from tf_mumt.documents.versification import match_verses
from tf_mumt.errors import CorpusError
from tf_mumt.printable import listed

PARATEXT_SETTINGS = "Settings.xml"  # marks a project's folder, in which only the books are text
_ID = re.compile(r"\\id +\w{3}\b")
_ABOUT_BOOKS = re.compile(r"readme|licen[cs]e|copy(?:ing|r)|notes?\b|vref|metadata|\.bak$", re.I)
_BACKUP = re.compile(r".*\.(?:bak|backup-\d+\.\w+)", re.I)


class Book(NamedTuple):
    files: list[CorpusFile]  # more than one if its chapters are kept apart
    verses: list[Verse]

    @property
    def file(self) -> CorpusFile:
        return self.files[0]


class Shelf(NamedTuple):
    """One language's files."""

    books: dict[str, Book]  # by code, each with some text
    scripture: dict[CorpusFile, list[str]]  # with the codes of the books that each has text of
    others: list[CorpusFile]

    def prose(self) -> list[CorpusFile]:
        """What is text of the language too: a glossary or a preface, and beside books only a document."""
        if not self.scripture:
            return self.others
        files = [
            file for file in self.scripture if file.format == "usfm" and "\\v " not in head_of(file.path)
        ]
        if all(file.path.name != PARATEXT_SETTINGS for file in self.others):
            files += [file for file in self.others if file.format in ("text", "wrapped", "jsonl", *DOCUMENTS)]
        return [file for file in files if not _ABOUT_BOOKS.search(file.path.name)]

    def left_out(self, used: Collection[CorpusFile], language: str) -> Iterator[CorpusFile]:
        """Each with a note of why."""
        for file in (file for file in (*self.scripture, *self.others) if file not in used):
            read = list(dict.fromkeys(self.books[code].file for code in self.scripture.get(file, ())))
            if file in read:
                file.note(f"only {language} has this book")
            elif read:
                file.note(f"{language} has these books in {listed([each.path.name for each in read], 3)}")
            elif file in self.scripture:
                file.note(f"it has no verse that is translated into {language}")
            else:
                cause = ": it has no \\id line" if file.format == "usfm" else ""
                file.note(f"it is not a book of {language}{cause}")
            yield file


def read_scripture(path: Path, encoding: str | None = None) -> list[Verse]:
    """The translated verses of a file, a glob or a folder, each once. Any other kind of text has none."""
    files = (CorpusFile(each, format_of(each) or "text", encoding) for each in find_files(path))
    return [verse for book in shelve(files).books.values() for verse in book.verses]


def shelve(files: Iterable[CorpusFile]) -> Shelf:
    """Of two files with the same verses, that with more of the book is read, or else that with fewer books."""
    found: dict[CorpusFile, dict[str, list[Verse]]] = {}
    others = []
    for file in files:
        if kind := scripture_format(file):
            own = found[replace(file, format=kind)] = defaultdict(list)
            for verse in read_verses(file, kind):
                own[verse.book].append(verse)
        else:
            others.append(file)

    def rank(book: Book) -> tuple[int, ...]:
        name = book.file.path.name
        return bool(_BACKUP.fullmatch(name)), -len(book.verses), len(found[book.file]), len(name)

    books: dict[str, Book] = {}
    for book in sorted((Book([file], verses) for file in found for verses in found[file].values()), key=rank):
        first = books.setdefault(book.verses[0].book, book)
        if {verse.chapter for verse in first.verses}.isdisjoint(verse.chapter for verse in book.verses):
            first.verses.extend(book.verses)
            first.files.append(book.file)
    in_order = {code: books[code] for own in found.values() for code in own}
    return Shelf(in_order, {file: list(own) for file, own in found.items()}, others)


def scripture_format(file: CorpusFile) -> str | None:
    try:
        if file.format == "usfm":
            return "usfm" if _ID.search(head_of(file.path)) else None
        if file.format == "spreadsheet":
            tops = (rows[: verse_table.HEADER_WITHIN] for _, rows in sheets(replace(file, head_only=True)))
            return "verse sheets" if any(map(verse_table.find_columns, tops)) else None
    except CorpusError:  # if it is wanted as something else, its reader will say what is wrong
        return None
    if file.format in ("csv", "tsv", "text") and verse_table.find_layout(head_of(file.path).splitlines()):
        return "verses"
    return "vref" if file.format == "text" and verse_lines.has_verse_lines(file.path) else None


def read_verses(file: CorpusFile, kind: str) -> list[Verse]:
    if kind == "verse sheets":
        return translated(_sheet_verses(file))
    return {"usfm": usfm, "verses": verse_table, "vref": verse_lines}[kind].read_verses(file.document())


def _sheet_verses(file: CorpusFile) -> Iterator[Verse]:
    for _, rows in sheets(file):
        if columns := verse_table.find_columns(list(islice(rows, verse_table.HEADER_WITHIN))):
            yield from (row.verse for row in verse_table.keyed_rows(rows, columns, file.path) if row.verse)


def verse_pairs(
    books: Mapping[str, Book], renumbered: defaultdict[tuple[str, str], list[str]]
) -> list[Record]:
    """Of one book, for each two of its languages, whose `renumbered` chapters it adds to.

    A row's line is that of its first language.
    """
    records: list[Record] = []
    for (first, one), (second, other) in combinations(sorted(books.items()), 2):
        pairs, chapters = match_verses(one.verses, other.verses)
        records += [(x.line, {first: x.text, second: y.text}) for x, y in pairs]
        renumbered[first, second] += [f"{code} {chapter}" for code, chapter in chapters]
        for side, (tag, book, lacking) in enumerate([(first, one, second), (second, other, first)]):
            paired = {number for pair in pairs for number in pair[side].numbers}
            if alone := [verse for verse in book.verses if verse.numbers[0] not in paired]:
                count = f"{len(alone):,} of the verses in {tag} have no partner in {lacking}"
                book.file.note(f"{count}; the first is {alone[0].reference}")
    return records
