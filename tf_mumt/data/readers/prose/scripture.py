"""USFM books: one language's verses as text, or several languages' matched by chapter and verse."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.formats import head_of
from tf_mumt.data.readers.prose.documents import read_paragraphs
from tf_mumt.data.readers.rows import Record
from tf_mumt.documents.formats.usfm import Verse, read_verses
from tf_mumt.errors import CorpusError

_BOOK = re.compile(r"\\id +(\w{3})\b")


def read_book(file: CorpusFile, language: str) -> Iterator[Record]:
    """Its verses, without notes or headings. A glossary or a preface has none, and gives its paragraphs."""
    if not (verses := read_verses(file.document())):
        return read_paragraphs(file, language)
    return ((verse.line, {language: verse.text}) for verse in verses)


def matched_books(files: Mapping[str, Sequence[CorpusFile]]) -> list[dict[str, CorpusFile]]:
    """Each book's file in the languages that have it. Its \\id line tells the book, whatever the file's name."""
    books: defaultdict[str, dict[str, CorpusFile]] = defaultdict(dict)
    for language, side in files.items():
        for file in side:
            if not (found := _BOOK.search(head_of(file.path))):
                raise file.error(
                    "has no \\id line to say which book it is. Start it with one, such as \\id ROM."
                )
            if (other := books[found[1].upper()].setdefault(language, file)) is not file:
                raise CorpusError(
                    f"{other.path} and {file.path} are both the book {found[1].upper()}. Take one away, or choose "
                    "the books with a pattern such as `folder/*.SFM`.",
                    file=file.path,
                )
    return [books[code] for code in sorted(books)]


def read_verse_pairs(files: Mapping[str, CorpusFile]) -> Iterator[Record]:
    """Where one language joins verses, as in 3-5, so do the others. A row's line is that of its first language."""
    if len(files) == 1:
        next(iter(files.values())).note("no other language has this book, so it is left out")
        return
    verses = {language: read_verses(file.document()) for language, file in files.items()}
    missing = defaultdict(list)
    for group in _overlapping(verses):
        first = min(verse.first for side in group.values() for verse in side)
        last = max(verse.last for side in group.values() for verse in side)
        whole = {tag: side for tag, side in sorted(group.items()) if _covers(side, first, last)}
        for language in files.keys() - whole.keys():
            missing[language].append(f"{next(iter(group.values()))[0].chapter}:{first}")
        if len(whole) > 1:
            texts = {tag: " ".join(verse.text for verse in side) for tag, side in whole.items()}
            yield next(iter(whole.values()))[0].line, texts
    for language, places in missing.items():
        files[language].note(
            f"{len(places):,} verses or ranges are missing, and give no pair; the first is {places[0]}"
        )


def _overlapping(verses: Mapping[str, Sequence[Verse]]) -> Iterator[dict[str, list[Verse]]]:
    """The smallest groups that cut no language's range."""
    group: dict[str, list[Verse]] = {}
    chapter, last = ("", 0), 0
    for verse, language in sorted((verse, language) for language, side in verses.items() for verse in side):
        if group and (verse[:2] != chapter or verse.first > last):
            yield group
            group = {}
        chapter, last = verse[:2], max(verse.last, last if group else 0)
        group.setdefault(language, []).append(verse)
    if group:
        yield group


def _covers(verses: Sequence[Verse], first: int, last: int) -> bool:
    for verse in verses:
        if verse.first <= first:
            first = max(first, verse.last + 1)
    return first > last
