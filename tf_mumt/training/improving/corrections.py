"""Corrections, from a review sheet, a file of pairs or a corrected document, and as the engines learn them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tf_mumt.data.dictionaries import Dictionaries
from tf_mumt.data.readers.prose.scripture import read_scripture
from tf_mumt.data.single_file import read_pairs
from tf_mumt.documents.messages import without_access_key
from tf_mumt.documents.opening import CATALOGUES, format_of, read_finished
from tf_mumt.errors import CorpusError, MumtError
from tf_mumt.evaluation.matching import Matcher
from tf_mumt.formatting.texts import take_out
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.languages import Direction
from tf_mumt.review.sheets.corrections import languages_of
from tf_mumt.review.sheets.reading import NotASheetError, read_sheet
from tf_mumt.review.sheets.sheet import CSV, XLSX, Sheet
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.translation_memory import Correction, TranslationMemory
from tf_mumt.smt.monolingual.identifier import Identifier
from tf_mumt.text.language_names import find_language
from tf_mumt.text.sentences import split_sentences
from tf_mumt.translation.limits import TEXT_BYTES

LONGEST_SENTENCE = 1000  # characters; a longer one is remembered, but not learnt from
IDENTIFYING_LINES = 500


class Corrected(NamedTuple):
    path: Path
    source: Path | None = None  # what it translates, if it does not hold that itself
    to: str | None = None  # these two are told from the texts, if they are not given
    source_language: str | None = None


def read_corrections(
    corrected: Corrected, run: RunFolder, languages: Sequence[str], notices: list[str]
) -> list[Correction]:
    """A sheet's hold in its own direction, and other pairs both ways."""
    path = corrected.path
    if not path.exists():
        raise CorpusError(f"{path} does not exist. Give the file that holds the corrections.", file=path)
    try:
        sheet = read_sheet(path) if path.suffix.lower() in (CSV, XLSX) and path.is_file() else None
    except NotASheetError:
        sheet = None
    if sheet and corrected.source:
        raise CorpusError.at(path, "is a review sheet, which holds its own sources. Leave out --source.")
    if corrected.source:
        found = _of_documents(corrected, corrected.source, run, languages, notices)
    elif corrected.to or corrected.source_language:
        raise CorpusError.at(path, "must name its own languages: --to and --from go with --source.")
    elif sheet:
        found = _of_sheet(sheet, path, run, languages)
    else:
        tables = _pairs_in(path, languages).items()
        found = [
            Correction(find_language(a, languages), find_language(b, languages), *row)
            for (a, b), rows in tables
            for row in rows
        ]
        found = _with_segments(found, path)
    if any(len(text.encode(errors="replace")) > TEXT_BYTES for each in found for text in each[2:]):
        raise CorpusError(
            f"{path} has a text of over {TEXT_BYTES:,} bytes, the most that is translated at once. "
            "Break it into paragraphs.",
            file=path,
        )
    if not (found := TranslationMemory(found).corrections):
        raise CorpusError(
            f"{path} has no correction. Write some in its `correction` column; to confirm a draft, copy it there.",
            file=path,
        )
    return found


def _pairs_in(path: Path, languages: Sequence[str]) -> Dictionaries:
    try:
        return read_pairs(path, languages)
    except MumtError:
        if format_of(path) in (None, *CATALOGUES) and not read_scripture(path):
            raise
    raise CorpusError.at(path, "holds only a translation. Give the text that it translates with --source.")


def _of_documents(
    corrected: Corrected, original: Path, run: RunFolder, languages: Sequence[str], notices: list[str]
) -> list[Correction]:
    to, source = (tag and find_language(tag, languages) for tag in corrected[2:])
    matcher = Matcher(languages, to, is_edited=True).match(original, corrected.path)
    # What still reads as its source has not been translated.
    rows = [(x, y) for _, x, y in matcher.matches if x.strip() and y.strip() and x != y]
    if not rows:
        raise CorpusError.at(
            corrected.path, f"has the same text as {original}. Give its corrected translation."
        )
    texts, translations = zip(*rows, strict=True)
    source, to = source or _likeliest(texts, run, languages), to or _likeliest(translations, run, languages)
    if source == to:
        raise CorpusError(
            f"{original} and {corrected.path} are both taken to be in {to}. If they are not, name their languages "
            "with --from and --to.",
            file=corrected.path,
        )
    notices += [
        f"{len(rows):,} texts of {corrected.path} ({to}) translate {original} ({source}).",
        *matcher.notices,
    ]
    rows = [*(row for row in matcher.segments if row[0] != row[1]), *rows]
    return [each for x, y in rows for each in (Correction(source, to, x, y), Correction(to, source, y, x))]


def _with_segments(found: Sequence[Correction], path: Path) -> list[Correction]:
    """A catalogue reaches the translator by segments, with tags for its fields, so the memory needs those too."""

    def key(source: str, target: str) -> tuple[str, str]:
        return " ".join(source.split()), " ".join(target.split())

    segments = {key(each.pair.source, each.pair.target): each.segments() for each in read_finished(path)}
    parts = [Correction(*each[:2], *row) for each in found for row in segments.get(key(*each[2:]), ())]
    return [*parts, *found]  # a whole message prevails over a part of another


def _of_sheet(sheet: Sheet, path: Path, run: RunFolder, languages: Sequence[str]) -> list[Correction]:
    source, target = languages_of(sheet, path, languages)
    if not source and sheet.corrections:
        others = [tag for tag in languages if tag != target]
        source = _likeliest([row.source for row in sheet.rows], run, others)
    return [Correction(str(source), target, *row) for row in sheet.corrections]


def _likeliest(texts: Sequence[str], run: RunFolder, languages: Sequence[str]) -> str:
    """By the run's samples, since a run with no phrases has no other way to tell."""
    samples = run.read_json(run.samples)
    identifier = Identifier.learn({tag: samples[tag] for tag in languages})
    lines = [" ".join(text[:LONGEST_SENTENCE].split()) for text in texts[:IDENTIFYING_LINES]]
    return identifier.identify([lines])[0].language


def sentence_pairs(
    corrections: Sequence[Correction], orthographies: Orthographies, whole: bool = False
) -> dict[Direction, list[tuple[str, str]]]:
    """Plain sentences, each pair once, under its languages in alphabetical order.

    With `whole`, a text stays in one piece if it is short enough, as a corpus has it.
    """
    found: dict[Direction, dict[tuple[str, str], None]] = defaultdict(dict)
    plain = [
        orthographies.sources(
            [without_access_key(each[side + 2]) for each in corrections], [each[side] for each in corrections]
        )
        for side in (0, 1)
    ]
    sides = (take_out(texts)[0] for texts in plain)
    for (a, b, _, _), *texts in zip(corrections, *sides, strict=True):
        if a > b:
            a, b, texts = b, a, texts[::-1]
        x, y = (
            [part for line in text.split("\n") for each in split_sentences(line) if (part := each.strip())]
            for text in texts
        )
        joined = " ".join(x), " ".join(y)
        is_split = len(x) == len(y) and not (whole and max(map(len, joined)) <= LONGEST_SENTENCE)
        for row in zip(x, y, strict=True) if is_split else [joined]:
            if all(0 < len(side) <= LONGEST_SENTENCE for side in row):
                found[a, b][row] = None
    return {direction: list(rows) for direction, rows in found.items()}
