"""What bounds a document's memory, which follows the number of its parts more than its bytes."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tf_mumt.documents.source import DEEPEST, Source

MOST_SEGMENTS = 100_000  # the Bible has 31,000 verses
MOST_MARKS = 1_000_000

# A line's end, or what may open a tag, a marker, a field, a cell or a value.
_MARK = re.compile(rb'\r\n?|[\n<\\{\[|%$*`]|&lt;|\b_|~~|"[,:]')
_counts: ContextVar[Counter[str] | None] = ContextVar("counts", default=None)


class PastLimit(ValueError):
    pass


class TooDeep(PastLimit):
    def __init__(self, limit: int = DEEPEST) -> None:
        super().__init__(f"its markup is nested deeper than the limit of {limit} levels")


@contextmanager
def within_limits(source: Source) -> Iterator[None]:
    """Around the reading of a document, which is refused as soon as it passes one."""
    outer = _counts.set(Counter())
    try:
        yield
    except PastLimit as error:
        source.refuse(str(error))
    finally:
        _counts.reset(outer)


def count_segment(stage: str, number: int = 1) -> None:
    """A parser counts what will become segments too, so that it stops before it has filled the memory."""
    if (counts := _counts.get()) is not None:
        counts[stage] += number
        if counts[stage] > MOST_SEGMENTS:
            raise PastLimit(
                f"it has more than the limit of {MOST_SEGMENTS:,} paragraphs, cells or messages. Split it into parts"
            )


def count_marks(data: bytes, times: int = 1) -> None:
    if next(itertools.islice(_MARK.finditer(data), limit := times * MOST_MARKS, None), None):
        raise PastLimit(
            f"it has more than the limit of {limit:,} lines, tags and other signs of markup. Split it into parts"
        )
