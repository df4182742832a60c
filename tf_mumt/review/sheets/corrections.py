"""A sheet's corrections, for a model to give back without being trained."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from tf_mumt.errors import CorpusError, MumtError
from tf_mumt.review.sheets.sheet import Row, Sheet
from tf_mumt.runs.translation_memory import Correction, memory_key, tidied
from tf_mumt.text.language_names import find_language


class LineCorrections:
    """A sheet's corrections for the texts that it was made of, where equal texts may have different ones."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows: dict[str, list[Row]] = defaultdict(list)
        for row in sorted(rows, key=lambda row: row.line or 0):
            self._rows[memory_key(row.source)].append(row)
        self._numbered = {row.line: row for row in rows}
        self._last = {memory_key(row.source): row.correction for row in rows if row.correction}
        self._seen: Counter[str] = Counter()
        self._unapproved: Counter[str] = Counter()  # that a catalogue has yet to come
        self._line, self._lines_agree = 0, True

    def expect(self, unapproved: Iterable[str]) -> None:
        """These texts of a catalogue are sure to have rows. Its approved ones have them only if any are to spare."""
        self._unapproved = Counter(map(memory_key, unapproved))

    def of_next(self, text: str, is_approved: bool = False) -> str:
        """Its own row's correction, or else the last that an equal text has; empty if there is none.

        The row is that of its line. Once the texts have moved against the sheet, equal ones go by their order.
        """
        if not self._last:
            return ""
        key, self._line = memory_key(text), self._line + 1
        row = self._numbered.get(self._line)
        self._lines_agree &= row is None or memory_key(row.source) == key
        if key not in self._last:
            return ""
        rows, place = self._rows[key], self._seen[key]
        if is_approved:
            self._seen[key] += len(rows) - place > self._unapproved[key]
            return ""
        self._seen[key] += 1
        self._unapproved[key] -= 1
        if not (self._lines_agree and all(each.line for each in rows[:1])):
            row = rows[place] if place < len(rows) else None
        own = (row and row.correction) or self._last[key]
        margin = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
        return tidied(Correction("", "", text, own)).translation.join(margin)


def languages_of(sheet: Sheet, path: Path, languages: Sequence[str]) -> tuple[str | None, str]:
    """Of its sources and its corrections, as the model spells them."""
    try:
        target = find_language(sheet.target_language, languages)
        source = sheet.source_language and find_language(sheet.source_language, languages)
    except MumtError as error:
        raise CorpusError(f"{path} does not fit this model. {error}", file=path) from None
    if source == target:
        raise CorpusError.at(path, f"names {target} for its sources and its corrections. Mend its header.")
    return source, target


def corrections_of(
    sheet: Sheet, path: Path, languages: Sequence[str], to: str | None, source: str | None
) -> list[Correction]:
    """A given `source` overrules the header's, which may be a guess."""
    named, target = languages_of(sheet, path, languages)
    if to and to != target:
        problem = f"has corrections into {target}, not {to}. Name another sheet, or translate without it."
        raise CorpusError.at(path, problem)
    return [Correction(source or named or "", target, *row) for row in sheet.corrections]
