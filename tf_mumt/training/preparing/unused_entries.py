"""The entries of word lists that did not get into a phrase table, and why."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tf_mumt.data.dictionaries import entries_of
from tf_mumt.files.atomic import write_text
from tf_mumt.languages import Direction
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.phrase_model import PhraseModel
from tf_mumt.smt.decoder.tables import LONGEST_PHRASE, PhraseTable
from tf_mumt.smt.decoder.tokenizer import to_codes, tokenize, word_ids
from tf_mumt.smt.estimation.extraction import line_hashes, phrase_hashes
from tf_mumt.smt.estimation.weighing import OPTIONS
from tf_mumt.smt.monolingual.texts import edges_of
from tf_mumt.smt.system import Rows
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.spans import PLACEHOLDER
from tf_mumt.text.stand_ins import spelt_out

BLOCK_ENTRIES = 50_000
TOO_LONG = (
    f"they have over {LONGEST_PHRASE} words a side, or characters in a script with no spaces. "
    "To use them, name the list under data.parallel too"
)
UNEQUAL_SPANS = "their sides differ in numbers, addresses or the like, which no phrase may add or lose"
OUTRANKED = f"their source has {OPTIONS} likelier translations. To insist on them, translate with --terms"


class Unused(NamedTuple):
    direction: Direction
    reason: str
    entries: Rows


def unused_entries(dictionaries: Mapping[Direction, Rows], phrases: PhraseTranslator) -> Iterator[Unused]:
    """The entries have placeholders for their spans."""
    for direction, rows in dictionaries.items():
        if pivots := phrases.routes[direction][1:-1]:
            reason = f"that direction goes by way of {', '.join(pivots)}, of which more is known"
            yield Unused(direction, reason, rows)
            continue
        rows = [
            row for row in rows if len(entries_of(*row)) < 2
        ]  # a cell of choices serves through each of them
        reasons = [
            reason
            for start in range(0, len(rows), BLOCK_ENTRIES)
            for reason in _reasons(phrases.phrase_model(*direction), rows[start : start + BLOCK_ENTRIES])
        ]
        for reason in (TOO_LONG, UNEQUAL_SPANS, OUTRANKED):
            if entries := [row for row, own in zip(rows, reasons, strict=True) if own == reason]:
                yield Unused(direction, reason, entries)


def report_unused_entries(
    path: Path, dictionaries: Mapping[Direction, Rows], phrases: PhraseTranslator
) -> list[str]:
    """Lists them in `path`, if there are any, and returns a warning for each direction and reason."""
    warnings, sections = [], []
    for direction, reason, entries in unused_entries(dictionaries, phrases):
        heading = (
            f"{len(entries):,} of the {len(dictionaries[direction]):,} entries of the {'→'.join(direction)} word list "
            f"go unused: {reason}."
        )
        warnings.append(f"{heading} They are listed in the run's {path.name}.")
        sections.append(
            "".join([f"{heading}\n", *(f"  {source} → {target}\n" for source, target in entries)])
        )
    if sections:
        write_text(path, re.sub(PLACEHOLDER, "#", spelt_out("\n".join(sections))))
    return warnings


def _reasons(phrase_model: PhraseModel, rows: Rows) -> Iterator[str | None]:
    keys, lengths = [], []
    for vocabulary, side in zip(
        (phrase_model.source, phrase_model.target), zip(*rows, strict=True), strict=True
    ):
        text = word_ids(NUMPY, vocabulary, tokenize(NUMPY, phrase_model.letters, to_codes(side)))
        lengths.append(np.diff(edges_of(text)) - 1)
        keys.append(line_hashes(text))
    for row, length, used in zip(rows, np.max(lengths, 0), _in_table(phrase_model.table, *keys), strict=True):
        if length > LONGEST_PHRASE:
            yield TOO_LONG
        elif used:
            yield None
        else:
            yield (
                OUTRANKED if len({len(re.findall(PLACEHOLDER, side)) for side in row}) == 1 else UNEQUAL_SPANS
            )


def _in_table(table: PhraseTable, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    rows = np.searchsorted(table.keys, sources)
    owners, ranks = NUMPY.spread(
        (table.firsts[rows + 1] - table.firsts[rows]) * (table.keys[rows] == sources)
    )
    entries = table.firsts[rows[owners]] + ranks
    firsts = table.offsets[entries]
    found = phrase_hashes(table.words, firsts, table.offsets[entries + 1] - firsts) == targets[owners]
    return np.bincount(owners, found, len(sources)) > 0
