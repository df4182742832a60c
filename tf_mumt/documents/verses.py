"""Verses of Scripture and their references, whatever the file that holds them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

LAST_VERSE = 999
RANGE = "<range>"  # in place of a verse's text: the verse before holds it
_REFERENCE = re.compile(
    r"\s*(\S.{0,40}?)[ ._]*(\d{1,3})[:.](\d{1,3})[a-z]?(?:\s*[-–,]\s*(\d{1,3})[a-z]?)?\s*"
)
# USFM's code for each book, and its English name.
_BOOKS = """
GEN:Genesis EXO:Exodus LEV:Leviticus NUM:Numbers DEU:Deuteronomy JOS:Joshua JDG:Judges RUT:Ruth 1SA:1Samuel
2SA:2Samuel 1KI:1Kings 2KI:2Kings 1CH:1Chronicles 2CH:2Chronicles EZR:Ezra NEH:Nehemiah EST:Esther JOB:Job
PSA:Psalms PRO:Proverbs ECC:Ecclesiastes SNG:SongOfSongs SNG:SongOfSolomon ISA:Isaiah JER:Jeremiah
LAM:Lamentations EZK:Ezekiel DAN:Daniel HOS:Hosea JOL:Joel AMO:Amos OBA:Obadiah JON:Jonah MIC:Micah NAM:Nahum
HAB:Habakkuk ZEP:Zephaniah HAG:Haggai ZEC:Zechariah MAL:Malachi MAT:Matthew MRK:Mark LUK:Luke JHN:John ACT:Acts
ROM:Romans 1CO:1Corinthians 2CO:2Corinthians GAL:Galatians EPH:Ephesians PHP:Philippians COL:Colossians
1TH:1Thessalonians 2TH:2Thessalonians 1TI:1Timothy 2TI:2Timothy TIT:Titus PHM:Philemon HEB:Hebrews JAS:James
1PE:1Peter 2PE:2Peter 1JN:1John 2JN:2John 3JN:3John JUD:Jude REV:Revelation TOB:Tobit JDT:Judith WIS:Wisdom
SIR:Sirach BAR:Baruch 1MA:1Maccabees 2MA:2Maccabees
"""
_CODES = {name.upper(): code for code, name in re.findall(r"(\w+):(\w+)", _BOOKS)}
BOOKS = tuple(dict.fromkeys(_CODES.values()))


class Verse(NamedTuple):
    book: str  # its code, such as ROM
    chapter: int
    first: int
    last: int  # more than `first` for a range such as 3-5
    text: str = ""  # without notes or headings
    line: int = 0

    @property
    def reference(self) -> str:
        return f"{self.book} {self.chapter}:{self.first}" + f"-{self.last}" * (self.last > self.first)

    @property
    def numbers(self) -> list[tuple[str, int, int]]:
        """Book, chapter and verse, for each verse of a range."""
        return [(self.book, self.chapter, number) for number in range(self.first, self.last + 1)]


@lru_cache(maxsize=256)
def book_code(name: str) -> str:
    """From a code, or an English name or its start. Any other name stands for itself."""
    name = re.sub(r"[\s._]", "", name).upper()
    codes = (code for full, code in _CODES.items() if len(name) > 1 and full.startswith(name))
    return name if name in BOOKS else next(codes, name)


def parse_reference(text: str) -> Verse | None:
    """Such as MRK 1:1 or Mark 1:3-5."""
    if not (found := _REFERENCE.fullmatch(text)):
        return None
    first = int(found[3])
    return Verse(book_code(found[1]), int(found[2]), first, max(first, int(found[4] or 0)))


def is_translated(text: str) -> bool:
    """Dots, or a dash, only keep a verse's place."""
    return any(map(str.isalnum, text))


def translated(verses: Iterable[Verse]) -> list[Verse]:
    """Those that have text. A `<range>` extends the verse before it, and the parts 4a and 4b are one verse."""
    joined: list[Verse] = []
    for verse in verses:
        text, follows = " ".join(verse.text.split()), bool(joined) and joined[-1][:2] == verse[:2]
        if text.lower() == RANGE:
            if follows:
                joined[-1] = joined[-1]._replace(last=max(verse.last, joined[-1].last))
        elif follows and joined[-1][:4] == verse[:4] and joined[-1].text != text:
            joined[-1] = joined[-1]._replace(text=f"{joined[-1].text} {text}".strip())
        elif not (follows and joined[-1][:4] == verse[:4]):
            joined.append(verse._replace(text=text))
    return [verse for verse in joined if is_translated(verse.text)]
