"""The app's process for one file or folder: `python -m tf_mumt.translation.file_worker JSON`.

The JSON holds the arguments of `translate`. It reports its progress, as `runs.answers` defines that.
"""

from pathlib import Path
from typing import Any

from tf_mumt.errors import MumtError
from tf_mumt.files.atomic import atomic_file
from tf_mumt.review.quality.drafts import Draft
from tf_mumt.review.sheets.corrections import notices_about
from tf_mumt.review.sheets.reading import read_sheet
from tf_mumt.review.sheets.sheet import Sheet
from tf_mumt.review.sheets.writing import refuse_oversize, write_sheet
from tf_mumt.runs.answers import Progress
from tf_mumt.translation.files import InputFile, InputFolder
from tf_mumt.translation.limits import DEFAULT_BEAM
from tf_mumt.translation.model_folder import find_model
from tf_mumt.translation.terms.glossary import Term
from tf_mumt.translation.terms.placing import describe_unplaced
from tf_mumt.translation.translator import Translator

TEXTS_A_STEP = 256  # of the progress bar


def translate(
    report: Progress,
    model: str,
    path: str,
    output: str,
    to: str,
    beam: int,
    engine: str,
    source: str | None,
    terms: str | None,
    corrections: str | None,
    sheet: str | None,
    as_lines: bool,
) -> dict[str, Any]:
    """The input is checked before the model is loaded. An output file is never overwritten."""
    given: InputFile | InputFolder
    if Path(path).is_dir():
        given = InputFolder(Path(path), Path(output), to, find_model(model).languages, as_lines)
    else:
        given = InputFile(Path(path), to, as_lines)
        given.refuse_unfit_output(Path(output))
    translator, unplaced = Translator.load(model, keep_ops_whole=True), list[str]()
    texts, drafts, done = list[str](), list[Draft](), 0

    def note(text: str, lacking: list[Term]) -> None:
        unplaced.append(describe_unplaced(text, lacking))

    def step(part: list[str]) -> list[str]:
        nonlocal done
        if sheet:
            for line, text in enumerate(part, done + 1):
                refuse_oversize(Path(sheet), line, line, text)
            # No more alternatives than the beam gives: a wider one could change the translation.
            found = translator.drafts(part, to, beam, n=min(beam, DEFAULT_BEAM), engine=engine, source=source)
            texts.extend(part)
            drafts.extend(found)
            translations = [draft.text for draft in found]
        else:
            translations = translator.translate(part, to, beam, engine=engine, source=source)
        report(done := done + len(part), given.total)
        return translations

    def in_steps(chunk: list[str]) -> list[str]:
        starts = range(0, len(chunk), TEXTS_A_STEP)
        return [text for start in starts for text in step(chunk[start : start + TEXTS_A_STEP])]

    if corrections:
        translator = translator.with_corrections(corrections, to, source)
    if terms:
        translator = translator.with_terms(terms, to, source, note)
    report(0, given.total)
    if isinstance(given, InputFolder):
        notices = given.translate(in_steps)
    else:
        try:
            with atomic_file(Path(output)) as file:
                notices = given.translate(in_steps, file)
        except FileExistsError:
            raise MumtError(
                f"{output} has appeared meanwhile, and was kept. Choose another name.", file=output
            ) from None
    review = Sheet.of(texts, drafts, to)
    if corrections:
        earlier = read_sheet(corrections)
        review = review.keeping(earlier)
        notices += notices_about(earlier, Path(corrections))
    if sheet and review.rows:
        write_sheet(sheet, review)
    counts = {"texts": done, "rows": len(review.rows), "doubtful": sum(row.marked for row in review.rows)}
    return counts | {"notices": notices, "unplaced": unplaced}
