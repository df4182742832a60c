"""How one language is written. The defaults change no text."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, ConfigDict

ANY_LETTER = "*"


class Places(BaseModel):
    """Where in a word a mark is a letter."""

    model_config = ConfigDict(frozen=True)

    first: bool = False
    inside: bool = False
    last_after: str = ""  # small letters without their accents, and digits; or ANY_LETTER

    def __str__(self) -> str:
        after = "" if self.last_after == ANY_LETTER else f" after {' '.join(self.last_after)}"
        places = {"first": self.first, "inside": self.inside, f"last{after}": self.last_after}
        return ", ".join(name for name, holds in places.items() if holds)


class Orthography(BaseModel):
    model_config = ConfigDict(frozen=True)

    letters: dict[str, Places] = {}  # the digits and punctuation that it spells with
    in_names: dict[str, str] = {}  # what other languages write for one of those: another letter, or nothing
    apostrophes: str = ""  # look-alikes that are one mark, the usual one first
    clitics: tuple[str, ...] = ()  # such as l' or 's, where that mark is otherwise a letter
    stops: tuple[str, ...] = (".",)  # spellings of the full stop, the usual one first
    dotted_i: bool = False  # whether the pairs are İ i and I ı
    digits: str = "0123456789"
    decimal: str = ""  # empty if it is unknown, as is the next
    thousands: str = ""
    other_thousands: str = ""  # read too, though never written
    number_endings: tuple[str, ...] = ()  # those that pairs show often enough to learn, as in 19th
    quotes: tuple[str, ...] = ()  # opening and closing, then the two within those; each with its space
    direction: Literal["ltr", "rtl"] = "ltr"

    def describe(self) -> Iterator[str]:
        for mark, places in self.letters.items():
            abroad = (
                f"; in names, other languages write {self.in_names[mark] or 'nothing'}"
                if mark in self.in_names
                else ""
            )
            yield f"{mark} is a letter in words: {places}{abroad}"
        if self.clitics:
            yield f"it parts words in {' '.join(self.clitics)}"
        for usual, *others in filter(None, (self.apostrophes, self.stops)):
            if others:
                yield f"{' '.join(others)} {'are' if others[1:] else 'is'} read as {usual}"
        if self.dotted_i:
            yield "the capital of i is İ, and that of ı is I"
        figure = f"1{self.thousands}234{self.decimal}5" if self.decimal else "1234"
        figure = figure.translate(str.maketrans("0123456789", self.digits))
        quotes = "{0}a {2}b{3}{1}".format(*self.quotes) if self.quotes else "as in the source"
        direction = "left to right" if self.direction == "ltr" else "right to left"
        yield f"sentences end in {self.stops[0]}   figures {figure}   quotations {quotes}   {direction}"
