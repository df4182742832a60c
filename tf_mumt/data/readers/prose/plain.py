"""Plain text: one file, or several whose lines translate each other."""

from collections.abc import Iterator, Mapping
from itertools import chain

import numpy as np

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.rows import Record, Rows
from tf_mumt.documents.verses import RANGE
from tf_mumt.errors import CorpusError
from tf_mumt.files.lines import refuse_bare_returns

_LONGEST_PARAGRAPH = 100_000  # characters; a file may have no blank line at all


class UnequalLinesError(CorpusError):
    """Aligned files of which one is longer."""


def read_plain(files: Mapping[str, CorpusFile]) -> Iterator[Rows]:
    streams = {language: _chunks(file) for language, file in files.items()}
    waiting: dict[str, list[str]] = {language: [] for language in files}
    done = 0
    while True:
        waiting = {language: lines or next(streams[language], []) for language, lines in waiting.items()}
        count = min(map(len, waiting.values()))
        if not count:
            break
        numbers = np.arange(done + 1, done + count + 1)
        yield Rows(numbers, {language: lines[:count] for language, lines in waiting.items()})
        waiting = {language: lines[count:] for language, lines in waiting.items()}
        done += count

    totals = dict.fromkeys(files, done)
    longer = None
    for language, stream in streams.items():
        for lines in chain([waiting[language]], stream):
            totals[language] += len(lines)
            if any(map(str.strip, lines)):  # blank lines at the very end shift nothing
                longer = language
    if longer:
        shorter = min(totals, key=totals.__getitem__)
        raise UnequalLinesError.at(
            files[longer].path,
            f"has {totals[longer]:,} lines but {files[shorter].path} has {totals[shorter]:,}. "
            "Parallel files need one translation a line.",
        )


def read_aligned(files: Mapping[str, CorpusFile]) -> Iterator[Rows]:
    """A `<range>` on any side joins its line to the one before, on every side, and leaves it empty."""
    held: list[Rows] = []  # since the next chunk may start with one
    try:
        for rows in read_plain(files):
            _join_ranges([*held, rows])
            yield from held
            held = [rows]
    except UnequalLinesError:
        yield from held  # they show where the lines slipped
        raise
    yield from held


def _join_ranges(chunks: list[Rows]) -> None:
    if not any(RANGE in side for side in chunks[-1].texts.values()):
        return
    head: tuple[dict[str, list[str]], int] | None = None
    for texts, at in ((rows.texts, at) for rows in chunks for at in range(len(rows.lines))):
        if head and any(side[at] == RANGE for side in texts.values()):
            for language, side in texts.items():
                head[0][language][head[1]] += f" {side[at]}" * (side[at] != RANGE)
                side[at] = ""
        elif any(side[at] for side in texts.values()):
            head = texts, at


def read_wrapped(file: CorpusFile, language: str) -> Iterator[Record]:
    """The paragraphs of hard-wrapped text. A blank line ends each."""
    parts: list[str] = []
    start = size = 0
    for line, text in enumerate(chain(file.lines(), [""]), 1):
        if text := text.strip():
            start = start if parts else line
            parts.append(text)
            size += len(text)
        if parts and (not text or size > _LONGEST_PARAGRAPH):
            yield start, {language: " ".join(parts)}
            parts, size = [], 0


def _chunks(file: CorpusFile) -> Iterator[list[str]]:
    count, last = 0, ""
    for lines in file.chunks():
        count, last = count + len(lines), lines[-1]
        yield lines
    if count == 1 and last.count("\r") > 1:  # CR alone, but for the LF that an editor adds at the end
        refuse_bare_returns(last, file.path)
