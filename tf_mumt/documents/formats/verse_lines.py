"""Scripture with a verse a line, whose references are the lines of a vref.txt."""

import csv
import io
from dataclasses import replace
from pathlib import Path

from tf_mumt.documents.formats import verse_table
from tf_mumt.documents.segments import Document, Restored
from tf_mumt.documents.source import Source
from tf_mumt.documents.verses import Verse, parse_reference, translated
from tf_mumt.files.blocks import read_blocks

REFERENCES = "vref.txt"
_BLANK = b"\0\t\r\n "


def references_of(path: Path) -> Path | None:
    """The vref.txt beside a file, in the folder above, or where the eBible corpus has it."""
    above = path.absolute().parent.parent
    found = (folder / REFERENCES for folder in (path.parent, above, above / "metadata"))
    return next((each for each in found if path.name.lower() != REFERENCES and each.is_file()), None)


def has_verse_lines(path: Path) -> bool:
    """Whether it has as many lines as its references, but for blank ones at the end."""
    if not (references := references_of(path)):
        return False
    filled, lines = _line_counts(path)
    return filled <= _line_counts(references)[0] <= lines


def read_verses(source: Source) -> list[Verse]:
    return translated(_verses(source, _references(source)))


def read(source: Source, to: str, earlier: Source | None = None) -> Document:
    """As a table of references and lines."""
    references, file = _references(source), (earlier or source).decode()
    if earlier and file.text.rstrip().count("\n") >= len(references):
        earlier.refuse(f"it has more lines than the {REFERENCES} of {source.name}. Name another file")

    def as_table(lines: Source) -> Source:
        rows = [(verse.reference, verse.text) for verse in _verses(lines, references)]
        csv.writer(text := io.StringIO()).writerows([("reference", "text"), *rows])
        return Source(lines.name, text.getvalue().encode())

    table = verse_table.read(as_table(source), to, earlier and as_table(earlier))

    def write(restored: Restored) -> bytes:
        texts = dict(csv.reader(io.StringIO(table.writer(restored).decode())))
        text = "".join(f"{texts.get(each.reference, '')}\n" for each in references)
        return (file if file.can_spell(text) else replace(file, encoding="utf-8")).encode(text)

    return replace(table, writer=write)


def _verses(source: Source, references: list[Verse]) -> list[Verse]:
    lines = source.decode().text.split("\n")
    return [verse._replace(text=text) for verse, text in zip(references, lines, strict=False)]


def _references(source: Source) -> list[Verse]:
    listing, verses = Source.read(references_of(Path(source.name)) or Path(REFERENCES)), []
    for line, text in enumerate(listing.decode().text.rstrip().split("\n"), 1):
        if not (verse := parse_reference(text)):
            listing.refuse(f"{text!r:.40} is no reference such as MRK 1:1. Correct it", line)
        verses.append(verse._replace(line=line))
    return verses


def _line_counts(path: Path) -> tuple[int, int]:
    """Up to its last filled line, and in all."""
    filled = ends = 0
    for block in read_blocks(path):
        filled = ends + block.rstrip(_BLANK).count(b"\n") + 1 if block.strip(_BLANK) else filled
        ends += block.count(b"\n")
    return filled, ends + 1
