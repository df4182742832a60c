"""`mumt translate --review SHEET`"""

import argparse
from contextlib import suppress
from pathlib import Path

from tf_mumt.errors import MumtError
from tf_mumt.review.quality.drafts import Draft
from tf_mumt.review.sheets.formats import sheet_format
from tf_mumt.review.sheets.reading import NotASheetError, read_sheet
from tf_mumt.review.sheets.sheet import Sheet
from tf_mumt.review.sheets.writing import refuse_oversize, write_sheet
from tf_mumt.translation.limits import DEFAULT_BEAM
from tf_mumt.translation.translator import Translator


class Review:
    """Gathers drafts as they are made. It refuses what it can before any is."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        path: Path = arguments.review
        self._path, self._arguments = path, arguments
        self._texts: list[str] = []
        self._drafts: list[Draft] = []
        sheet_format(path)
        if not path.parent.is_dir() or path.is_dir():
            reason = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
            raise MumtError(f"{path} cannot be written: {reason}.", file=path)
        if path.resolve() in [other.resolve() for other in (arguments.file, arguments.output) if other]:
            raise MumtError(f"{path} is the input or the output too. Give --review another name.", file=path)
        if path.is_file() and path.stat().st_size:
            with suppress(NotASheetError):
                if read_sheet(path).corrections:
                    raise MumtError(
                        f"{path} holds corrections, which would be lost. Give --review another name.",
                        file=path,
                    )

    def drafts(self, translator: Translator, texts: list[str]) -> list[Draft]:
        """With as many alternatives as the beam gives: a wider one could change the translation."""
        for line, text in enumerate(texts, len(self._texts) + 1):
            refuse_oversize(self._path, line, line, text)
        arguments = self._arguments
        beam = arguments.beam or DEFAULT_BEAM
        drafts = translator.drafts(
            texts,
            arguments.to,
            beam,
            arguments.batch_size,
            n=arguments.n_best or min(beam, DEFAULT_BEAM),
            engine=arguments.engine,
            source=arguments.source_language,
        )
        self._texts += texts
        self._drafts += drafts
        return drafts

    def write(self) -> None:
        sheet, earlier = Sheet.of(self._texts, self._drafts, self._arguments.to), self._arguments.corrections
        write_sheet(self._path, sheet.keeping(read_sheet(earlier)) if earlier else sheet)
