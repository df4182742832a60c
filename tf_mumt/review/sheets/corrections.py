"""A sheet's corrections, for a model to give back without being trained."""

from collections.abc import Sequence
from pathlib import Path

from tf_mumt.errors import CorpusError, MumtError
from tf_mumt.languages import find_language
from tf_mumt.review.sheets.sheet import Sheet
from tf_mumt.runs.translation_memory import Correction


def languages_of(sheet: Sheet, path: Path, languages: Sequence[str]) -> tuple[str | None, str]:
    """Of its sources and its corrections, as the model spells them."""
    try:
        target = languages[find_language(sheet.target_language, languages)]
        source = sheet.source_language and languages[find_language(sheet.source_language, languages)]
    except MumtError as error:
        raise CorpusError(f"{path} does not fit this model. {error}", file=path) from None
    if source == target:
        raise CorpusError(
            f"{path} names {target} for its sources and its corrections. Mend its header.", file=path
        )
    return source, target


def notices_about(sheet: Sheet, path: Path) -> list[str]:
    """A reviewer may have typed over the drafts instead."""
    if sheet.corrections:
        return []
    return [f"{path} has nothing in its column `correction`, so no draft was replaced."]


def corrections_of(
    sheet: Sheet, path: Path, languages: Sequence[str], to: str | None, source: str | None
) -> list[Correction]:
    """A given `source` overrules the header's, which may be a guess."""
    named, target = languages_of(sheet, path, languages)
    if to and to != target:
        raise CorpusError(
            f"{path} has corrections into {target}, not {to}. Name another sheet, or translate without it.",
            file=path,
        )
    return [Correction(source or named or "", target, *row) for row in sheet.corrections]
