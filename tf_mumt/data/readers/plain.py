"""Plain text: one file, or several whose lines translate each other."""

from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

import numpy as np

from tf_mumt.data.readers.lines import line_chunks, refuse_bare_returns
from tf_mumt.data.readers.rows import Rows
from tf_mumt.errors import CorpusError


def read_plain(files: Mapping[str, tuple[Path, str]]) -> Iterator[Rows]:
    """`files` gives each language's path and encoding."""
    streams = {language: _chunks(*file) for language, file in files.items()}
    waiting: dict[str, list[str]] = {language: [] for language in files}
    done = 0
    while True:
        waiting = {language: lines or next(streams[language], []) for language, lines in waiting.items()}
        count = min(map(len, waiting.values()))
        if not count:
            break
        yield Rows(
            np.arange(done + 1, done + count + 1), {tag: lines[:count] for tag, lines in waiting.items()}
        )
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
        raise CorpusError(
            f"{files[longer][0]} has {totals[longer]:,} lines but {files[shorter][0]} has {totals[shorter]:,}. "
            "Parallel files need one translation a line.",
            file=files[longer][0],
        )


def _chunks(path: Path, encoding: str) -> Iterator[list[str]]:
    count, last = 0, ""
    for lines in line_chunks(path, encoding):
        count, last = count + len(lines), lines[-1]
        yield lines
    if count == 1 and last.count("\r") > 1:  # CR alone, but for the LF that an editor adds at the end
        refuse_bare_returns(last, path)
