"""Lines to translate or score. A file is checked whole before any work starts; a stream, as it arrives."""

import itertools
import sys
from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import Any, NamedTuple, cast

from tf_mumt.errors import CorpusError
from tf_mumt.files.lines import LONGEST_LINE, LongLineError, arriving_lines, line_chunks
from tf_mumt.translation.limits import TEXT_BYTES

STDIN = "stdin"
CHUNK_LINES = 1_024  # enough to sort into even batches


class LineInput(NamedTuple):
    chunks: Iterator[list[Any]]  # of lines, or of pairs of lines
    total: int | None  # unknown for a stream


def open_lines(path: Path | None) -> LineInput:
    name = _name(path)
    if path is None or str(path) == "-":
        return LineInput(_checked(arriving_lines(cast(BufferedIOBase, sys.stdin.buffer), name), name), None)
    if path.is_fifo() or path.is_char_device():  # can be read only once
        return LineInput(_checked(arriving_lines(path.open("rb"), name), name), None)
    total = sum(map(len, _checked(line_chunks(path), name)))
    return LineInput(_checked(line_chunks(path), name), total)


def read_pairs(first: Path | None, second: Path) -> LineInput:
    sides = [open_lines(first), open_lines(second)]

    def refuse_unequal(counts: list[int | None]) -> None:
        if None not in counts and counts[0] != counts[1]:
            raise CorpusError(
                f"{_name(first)} has {counts[0]:,} lines but {_name(second)} has {counts[1]:,}. "
                "They need one translation a line.",
                file=second,
            )

    def chunks() -> Iterator[list[tuple[str, str]]]:
        others = itertools.chain.from_iterable(sides[1].chunks)
        done = 0
        for lines in sides[0].chunks:
            partners = list(itertools.islice(others, len(lines)))
            if len(partners) < len(lines):
                refuse_unequal([done + len(lines) + sum(map(len, sides[0].chunks)), done + len(partners)])
            done += len(lines)
            yield list(zip(lines, partners, strict=True))
        refuse_unequal([done, done + sum(1 for _ in others)])

    refuse_unequal([side.total for side in sides])
    return LineInput(chunks(), sides[0].total)


def _name(path: Path | None) -> str:
    return STDIN if path is None or str(path) == "-" else str(path)


def _checked(chunks: Iterable[list[str]], name: str) -> Iterator[list[str]]:
    def too_long(number: int | None, size: str) -> CorpusError:
        problem = f"has {size} bytes; the limit is {TEXT_BYTES:,}. Put one sentence or paragraph on a line."
        return CorpusError.at(name if name == STDIN else Path(name), problem, number)

    done = 0
    try:
        for chunk in chunks:
            for number, line in enumerate(chunk, done + 1):
                if (size := len(line.encode())) > TEXT_BYTES:
                    raise too_long(number, f"{size:,}")
            done += len(chunk)
            yield from (chunk[start : start + CHUNK_LINES] for start in range(0, len(chunk), CHUNK_LINES))
    except LongLineError as error:  # it names the limit of a corpus, which is far higher
        raise too_long(error.line, f"over {LONGEST_LINE:,}") from None
