"""Turns a config's entries into files, and gives each the reader for its format."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tf_mumt.config.data import AlignedFiles, Files, MonolingualFiles, MultilingualFiles, ParallelEntry
from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.formats import CATALOGUES, DOCUMENTS, SCRIPTURE, TABLES, TITLES, format_of
from tf_mumt.data.readers.json_lines import read_json_field, read_json_translations
from tf_mumt.data.readers.labels import Labels
from tf_mumt.data.readers.lexicons.lift import read_lift
from tf_mumt.data.readers.lexicons.toolbox import read_toolbox
from tf_mumt.data.readers.localisation.catalogues import read_catalogue
from tf_mumt.data.readers.localisation.tmx import read_units
from tf_mumt.data.readers.paths import find_files, matched_files
from tf_mumt.data.readers.prose.documents import read_paragraphs
from tf_mumt.data.readers.prose.plain import read_aligned, read_plain, read_wrapped
from tf_mumt.data.readers.prose.scripture import Shelf, shelve, verse_pairs
from tf_mumt.data.readers.rows import Record, Rows, in_chunks
from tf_mumt.data.readers.tables.delimited import read_delimited
from tf_mumt.data.readers.tables.spreadsheets import read_spreadsheet
from tf_mumt.documents.formats.verse_lines import REFERENCES, references_of
from tf_mumt.errors import CorpusError
from tf_mumt.files.decoding import NotTextError
from tf_mumt.printable import listed
from tf_mumt.text.markup import ANSI
from tf_mumt.text.normalizing import normalize
from tf_mumt.text.sentences import split_sentences

# Their lines may be matched one by one, markup and all.
_ALIGNABLE = ("text", "markdown", "html")


class Reading(NamedTuple):
    """What holds for all the files of a run."""

    languages: Sequence[str]
    encoding: str = "utf-8"

    def file(self, path: Path, entry: Files, unmarked: str) -> CorpusFile:
        """`unmarked` is its format if neither the entry nor the file tells."""
        kind = getattr(entry, "format", None) or format_of(path, self.languages) or unmarked
        # The run's encoding gives way in formats that always declare theirs, and everywhere if it is the default.
        gives_way = kind in ("tmx", "lift", *CATALOGUES) or self.encoding == "utf-8"
        return CorpusFile(path, kind, entry.encoding or (None if gives_way else self.encoding))


@dataclass(frozen=True, eq=False)
class Source:
    """One file, or one set of aligned files. It can be read any number of times."""

    paths: Mapping[str, Path]  # for each language that it may hold
    reader: Callable[[], Iterator[Rows]]
    setting: str  # the one that names it
    inputs: Sequence[CorpusFile]
    synthetic: str | None = None  # the side that a machine made
    book: str | None = None  # its code, if it is one book of Scripture
    left_out: Sequence[CorpusFile] = ()  # of its entry's other files; each has a note that says why
    warnings: Sequence[str] = ()  # about its whole entry

    @property
    def may_be_empty(self) -> bool:
        """Among a project's books or catalogues, some are not translated yet."""
        return self.inputs[0].format in (*SCRIPTURE, *CATALOGUES)

    def raw_rows(self) -> Iterator[Rows]:
        with errors_of(self.setting):
            yield from self.reader()

    def rows(self) -> Iterator[Rows]:
        return map(normalized, self.raw_rows())

    def error(self, problem: str) -> CorpusError:
        return CorpusError(f"{self.name()}: {problem}", setting=self.setting, file=self.files()[0])

    def no_pairs(self, wanted: str = "text in two languages") -> CorpusError:
        notes = [note for file in self.inputs for note in file.notes if self.may_be_empty]
        return self.error(f"{notes[-1]}." if notes else f"no row has {wanted}. Fill it, or leave it out.")

    def files(self, languages: Sequence[str] = ()) -> list[Path]:
        return list(dict.fromkeys(self.paths[language] for language in languages or self.paths))

    def name(self, languages: Sequence[str] = ()) -> str:
        return " and ".join(map(str, self.files(languages)))


def normalized(rows: Rows) -> Rows:
    return rows._replace(texts={language: normalize(texts) for language, texts in rows.texts.items()})


@contextmanager
def errors_of(setting: str) -> Iterator[None]:
    """Readers know files, not the config: this gives their errors the setting."""
    try:
        yield
    except CorpusError as error:
        if setting and not error.setting and isinstance(error, NotTextError):
            error.name_the_setting()
        error.setting = error.setting or setting
        raise


def monolingual_sources(language: str, entries: Sequence[MonolingualFiles], reading: Reading) -> list[Source]:
    setting = f"data.monolingual.{language}"
    with errors_of(setting):
        return [source for entry in entries for source in _text_sources(setting, entry, language, reading)]


def _text_sources(setting: str, entry: MonolingualFiles, language: str, reading: Reading) -> list[Source]:
    files = [reading.file(path, entry, "text") for path in find_files(entry.path)]
    is_told = entry.field != "text" or entry.sheet or entry.format == "text"
    shelf = Shelf({}, {}, files) if is_told else shelve(files)
    sources = []
    for code, (own, verses) in shelf.books.items():
        records = [(verse.line, {language: verse.text}) for verse in verses]
        reader = partial(_in_rows, records, language, entry.split_sentences)
        sources.append(Source({language: own[0].path}, reader, setting, own, book=code))
    for file in shelf.prose():
        reader = partial(read_monolingual, file, entry, language)
        sources.append(Source({language: file.path}, reader, setting, [file]))
    if not sources:
        raise CorpusError.at(entry.path, "has no translated verse. Fill it, or leave it out.")
    return _with_left_out(sources, {language: shelf})


def _with_left_out(sources: list[Source], shelves: Mapping[str, Shelf]) -> list[Source]:
    used = {file for source in sources for file in source.inputs}
    left_out = [file for tag, shelf in shelves.items() for file in shelf.left_out(used, tag)]
    return [replace(sources[0], left_out=left_out), *sources[1:]]


def parallel_sources(
    entries: Mapping[str, ParallelEntry], reading: Reading, words: bool = False
) -> list[Source]:
    """`entries` are keyed by their settings. `words` takes a dictionary's glosses, and not its example sentences."""
    sources: list[Source] = []
    for setting, entry in entries.items():
        with errors_of(setting):
            if isinstance(entry, AlignedFiles):
                sources += _aligned_sources(setting, entry, reading)
                continue
            labels = Labels(reading.languages, entry.columns)
            for path in find_files(entry.path):
                file, paths = reading.file(path, entry, "tsv"), dict.fromkeys(labels.languages, path)
                reader = _chunked(read_multilingual, file, entry, labels, words)
                sources.append(Source(paths, reader, setting, [file], entry.synthetic))
    return sources


def _aligned_sources(setting: str, entry: AlignedFiles, reading: Reading) -> Iterator[Source]:
    sides = entry.by_language
    found = {tag: find_files(side.path) for tag, side in sides.items()}
    files = {tag: {path: reading.file(path, sides[tag], "text") for path in found[tag]} for tag in sides}
    shelves = {tag: shelve(side.values()) for tag, side in files.items()}
    if all(shelf.scripture for shelf in shelves.values()):
        yield from _book_sources(setting, entry, shelves)
        return
    _refuse_books_beside_lines(shelves)
    for side in files.values():
        for file in side.values():
            _require_lines(file)
    for paths in matched_files(found, {tag: side.path for tag, side in sides.items()}):
        matched = {tag: replace(files[tag][path], format="text") for tag, path in paths.items()}
        yield Source(paths, partial(read_aligned, matched), setting, list(matched.values()), entry.synthetic)


def _book_sources(setting: str, entry: AlignedFiles, shelves: Mapping[str, Shelf]) -> list[Source]:
    """One for each book that two languages have."""
    sources, renumbered = [], defaultdict[tuple[str, str], list[str]](list)
    for code in sorted({code for shelf in shelves.values() for code in shelf.books}):
        books = {tag: shelf.books[code] for tag, shelf in shelves.items() if code in shelf.books}
        if len(books) > 1:
            paths = {tag: book.file.path for tag, book in books.items()}
            files = [file for book in books.values() for file in book.files]
            reader = partial(in_chunks, verse_pairs(books, renumbered))
            sources.append(Source(paths, reader, setting, files, entry.synthetic, code))
    if not sources:
        own = "; ".join(f"{tag} has {listed(list(shelf.books)) or 'none'}" for tag, shelf in shelves.items())
        raise CorpusError(
            f"No book is translated in two languages of {setting}: {own}. Give each the same books."
        )
    warnings = [
        f"{first} and {second} seem to number the verses of these chapters differently: {listed(chapters, 100)}. "
        "They are paired by their wording, and left out where that is in doubt."
        for (first, second), chapters in renumbered.items()
        if chapters
    ]
    return _with_left_out([replace(sources[0], warnings=warnings), *sources[1:]], shelves)


def _refuse_books_beside_lines(shelves: Mapping[str, Shelf]) -> None:
    if not (book := next((book for shelf in shelves.values() for book in shelf.books.values()), None)):
        return
    tag, file = next((tag, shelf.others[0]) for tag, shelf in shelves.items() if not shelf.scripture)
    if references := file.format == "text" and references_of(file.path):
        raise file.error(
            f"does not have a line for each line of {references}. Keep a blank one for a missing verse."
        )
    raise file.error(
        f"holds no verses by reference, though {book.file.path} does. Give {tag} its books in USFM, as tables with the "
        f"columns Book, Chapter, Verse and Text, or with a verse a line and a {REFERENCES} beside them."
    )


def _chunked(read: Callable[..., Iterator[Record]], *arguments: object) -> Callable[[], Iterator[Rows]]:
    return lambda: in_chunks(read(*arguments))


def _require_lines(file: CorpusFile) -> None:
    if file.format == "usfm":
        raise file.error("has no \\id line to say which book it is. Start it with one, such as \\id ROM.")
    if file.format in ("srt", "vtt", "docx", "rtf"):
        raise file.error(
            f"is {TITLES[file.format]}, but aligned files are plain lines. Two such files are seldom "
            "cut alike, so list each under data.monolingual, or align them and save them as text."
        )
    if file.format not in _ALIGNABLE:
        raise file.error(
            f"is named like {TITLES[file.format]}, or starts like one, but aligned files are plain lines. "
            "If it holds both languages, list it alone, as `- FILE`; if it is plain lines, end its name in .txt."
        )


def read_monolingual(file: CorpusFile, entry: MonolingualFiles, language: str) -> Iterator[Rows]:
    records: Iterator[Record]
    splits = entry.split_sentences
    if file.format == "text":
        if not splits:
            return read_plain({language: file})
        records = ((line, {language: text}) for line, text in enumerate(file.lines(), 1))
    elif file.format == "wrapped":
        records, splits = read_wrapped(file, language), True
    elif file.format in (*DOCUMENTS, "usfm"):
        records, splits = read_paragraphs(file, language), splits or file.format != "usfm"
    elif file.format == "jsonl":
        records = read_json_field(file, language, entry.field)
    elif file.format in TABLES:
        table = MultilingualFiles(path=file.path, format="csv", sheet=entry.sheet)
        labels = Labels([language], None if entry.field == "text" else {language: entry.field})
        records = read_multilingual(file, table, labels)
    else:
        raise _misplaced(file, "If it holds translations, move it to data.parallel or data.dictionaries")
    return _in_rows(records, language, splits)


def _in_rows(records: Iterable[Record], language: str, splits: bool) -> Iterator[Rows]:
    if splits:
        records = ((line, {language: text}) for line, row in records for text in _sentences(row[language]))
    return in_chunks(records)


def _sentences(paragraph: str) -> list[str]:
    """Splitting makes a space of ESC, which would leave the rest of a terminal's code as text."""
    return split_sentences(re.sub(ANSI, "", paragraph))


def read_multilingual(
    file: CorpusFile, entry: MultilingualFiles, labels: Labels, words: bool = False
) -> Iterator[Record]:
    match file.format:
        case "tsv" | "csv":
            return read_delimited(file, entry, labels)
        case "spreadsheet":
            return read_spreadsheet(file, entry, labels)
        case "jsonl":
            return read_json_translations(file, labels)
        case "tmx":
            return labels.by_language(read_units(file), file.path, "translation unit", "CODE")
        case "po" | "xliff":
            return read_catalogue(file, labels)
        case "lift":
            return read_lift(file, labels, words)
        case "toolbox":
            return read_toolbox(file, labels, words)
        case "usfm":
            example = "`- {en: english/, fr: french/}`"
            raise _misplaced(file, f"For pairs by verse, give each language its folder, as in {example}")
    raise _misplaced(file, "It holds one language, so move it to data.monolingual")


def _misplaced(file: CorpusFile, way_out: str) -> CorpusError:
    if file.format == "rtf":
        way_out = "Save it as .docx, or as plain text in UTF-8"
    return file.error(
        f"seems to be {TITLES[file.format]}, which cannot be read here. {way_out}. "
        "If it is something else, set `format` beside its path."
    )
