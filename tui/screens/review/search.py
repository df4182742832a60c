"""Finding a sheet's lines by their place or their words."""

import re
import unicodedata
from collections.abc import Sequence

from tui.backend import MumtError, Row, parse_reference
from tui.dialogs import Ask
from tui.screens.review.lines import place_of
from tui.widgets.field import Field
from tui.widgets.text_entry import LineInput

ABOUT = (
    "Give a place, such as MRK 4:3, 4:3 or 00:01:02, to go there. Give words to see the lines that have them in "
    "their source or translation."
)


class Find(Ask[tuple[str, list[int], bool]]):
    """Gives the query, the indices of the rows that it finds, and whether it is their place."""

    def __init__(self, rows: Sequence[Row]) -> None:
        super().__init__("Find", ABOUT, Field("Place or words", LineInput()), "Find")
        self._rows = rows

    def answer(self) -> tuple[str, list[int], bool]:
        query, rows = self.field.value, list(enumerate(self._rows))
        if not (wanted := _folded(query)):
            raise MumtError("Give a place, or words.")
        if found := [index for index, row in rows if _is_at(place_of(row), query)]:
            return query, found, True
        texts = ((index, (row.place, row.source, row.correction or row.draft)) for index, row in rows)
        if found := [index for index, own in texts if any(wanted in _folded(text) for text in own)]:
            return query, found, False
        raise MumtError(f"No line has {query}.")


def _is_at(place: str, query: str) -> bool:
    """A verse is found in a range too, and by its book's name or without it. MRK 4 finds its chapter."""
    verse = parse_reference(place)
    if verse and (asked := parse_reference(query if query.strip("0123456789:") else f"{verse.book} {query}")):
        return asked.numbers[0] in verse.numbers
    return bool(re.match(rf"{re.escape(_folded(query))}(?:$|[:,.]\d| \()", _folded(place)))


def _folded(text: str) -> str:
    """Case, spacing, the spelling of accents and unseen joiners do not tell texts apart."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.sub("[\u00ad\u200b-\u200f]", "", text).split())
