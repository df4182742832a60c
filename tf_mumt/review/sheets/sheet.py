"""What a review sheet holds, in either format."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tf_mumt.errors import MumtError
from tf_mumt.review.quality.drafts import Draft
from tf_mumt.review.quality.warnings import Kind

MARKED_SHARE = 0.2
ALWAYS_MARKED = (Kind.NUMBER, Kind.UNTRANSLATED)
COLUMNS = (
    "line",
    "place",
    "check",
    "source",
    "draft",
    "correction",
    "alternatives",
    "confidence",
    "warnings",
)
MARK = "check"
XLSX, CSV = ".xlsx", ".csv"
# A CSV cell like this gets an apostrophe before it. So does one that already looks escaped.
FORMULA_START = re.compile(r"'*(?:[\t\r]|\s*[=+@＝＋－＠-])")


def sheet_format(path: Path) -> str:
    if path.suffix.lower() not in (XLSX, CSV):
        raise MumtError.at(path, f"cannot be a review sheet: its name must end in {XLSX} or {CSV}.")
    return path.suffix.lower()


class Row(NamedTuple):
    line: int | None  # in the input, from 1; for a document, the number of the segment
    source: str
    draft: str
    correction: str = ""
    alternatives: tuple[str, ...] = ()  # besides the draft
    confidence: float | None = None
    warnings: tuple[str, ...] = ()
    marked: bool = False  # as one of the least sure
    place: str = ""  # such as a verse's reference, a message's context or a cue's time

    def cells(self, columns: Sequence[str]) -> list[str | float | None]:
        texts = self.source, self.draft, self.correction, "\n".join(self.alternatives)
        cells = self.line, self.place, MARK * self.marked, *texts, self.confidence, "\n".join(self.warnings)
        return [cell for name, cell in zip(COLUMNS, cells, strict=True) if name in columns]


class Sheet(NamedTuple):
    source_language: str | None  # None if it was not given, and the model cannot tell
    target_language: str
    rows: list[Row]

    @classmethod
    def of(cls, drafted: Sequence[tuple[str, Draft, str, str]], to: str) -> "Sheet":
        """From texts with draft, correction and place. Blank texts get no row. The source language is that of most."""
        numbered = [(line, *each) for line, each in enumerate(drafted, 1) if each[0].strip()]
        unsure = sorted((draft.confidence, line) for line, _, draft, *_ in numbered if draft.confidence < 1)
        marked = {line for _, line in unsure[: math.ceil(MARKED_SHARE * len(unsure))]}
        rows = [
            Row(
                line,
                text,
                draft.text,
                correction,
                alternatives=tuple(each.text for each in draft.alternatives[1:]),
                confidence=round(draft.confidence, 2),
                warnings=tuple(map(str, draft.warnings)),
                marked=line in marked or any(each.kind in ALWAYS_MARKED for each in draft.warnings),
                place=place,
            )
            for line, text, draft, correction, place in numbered
        ]
        sources = Counter(each.source_language for _, each, *_ in drafted)
        del sources[None], sources[to]
        return cls(max(sources, key=sources.__getitem__, default=None), to, rows)

    @property
    def columns(self) -> list[str]:
        return [name for name in COLUMNS if name != "place" or any(row.place for row in self.rows)]

    @property
    def header(self) -> list[str]:
        tags = {"source": self.source_language} | dict.fromkeys(("draft", "correction"), self.target_language)
        return [f"{name} ({tags[name]})" if tags.get(name) else name for name in self.columns]

    @property
    def corrections(self) -> list[tuple[str, str]]:
        """(source, correction), for the rows that have both."""
        return [
            (row.source, row.correction) for row in self.rows if row.source.strip() and row.correction.strip()
        ]
