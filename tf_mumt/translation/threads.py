"""One thread a request. Decoding is a chain of small ops, which run slower when split over threads."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, chain
from typing import Any, TypeVar

from tf_mumt.cores import cores, in_threads, own_cores
from tf_mumt.tensorflow_startup import import_quietly
from tf_mumt.translation.limits import REQUEST_TEXTS, TEXT_BYTES

Answer = TypeVar("Answer")

FEWEST_PART_ROWS = 128  # on average, since the phrases need large batches


def keep_ops_whole() -> None:
    """For a process that only translates: the setting is global, and fixed once TensorFlow has run an op."""
    import_quietly()
    import tensorflow as tf

    if "TF_NUM_INTRAOP_THREADS" not in os.environ:
        with suppress(RuntimeError):
            tf.config.threading.set_intra_op_parallelism_threads(1)


def in_requests(
    function: Callable[..., Sequence[Answer]], columns: Sequence[Sequence[Any]], batch_size: int
) -> list[Answer]:
    """Each row's answer from `function(*columns)`, which gets a few batches of similar length at a time."""
    batches = 2 if _free_cores() > 1 else 8  # more fill up better, but leave fewer requests to share out
    requests = _requests(_sizes(columns), min(batches * batch_size, REQUEST_TEXTS))
    return _answers(function, columns, list(requests), _free_cores())


def overlapped(
    function: Callable[[Sequence[str]], list[Answer]], texts: Sequence[str], batch_size: int
) -> list[Answer]:
    """`function(texts)`, two parts at a time: Python works on one while the network searches the other."""
    free = _free_cores()
    if free < 2 or len(texts) < 2 * FEWEST_PART_ROWS:
        return function(texts)
    pairs = max(1, len(texts) // (2 * max(2 * batch_size * free, FEWEST_PART_ROWS)))
    return _answers(function, [texts], _equal_parts(_sizes([texts]), 2 * pairs), 2)


def _answers(
    function: Callable[..., Sequence[Answer]],
    columns: Sequence[Sequence[Any]],
    parts: list[list[int]],
    threads: int,
) -> list[Answer]:
    def answer(rows: list[int]) -> Iterable[tuple[int, Answer]]:
        return zip(rows, function(*([column[row] for row in rows] for column in columns)), strict=True)

    longest_first = parts[::-1]  # so that the threads end together
    answers = dict(chain.from_iterable(in_threads(answer, longest_first, threads)))
    return [answers[row] for row in range(len(answers))]


def _sizes(columns: Sequence[Sequence[Any]]) -> list[int]:
    return [
        max(len(each.encode(errors="replace")) for each in row if isinstance(each, str))
        for row in zip(*columns, strict=True)
    ]


def _equal_parts(sizes: list[int], count: int) -> list[list[int]]:
    """Row numbers, in groups of similar length that have about as many bytes each."""
    order, total = sorted(range(len(sizes)), key=sizes.__getitem__), sum(sizes) + len(sizes)
    parts: list[list[int]] = [[] for _ in range(count)]
    for row, end in zip(order, accumulate(sizes[row] + 1 for row in order), strict=True):
        parts[(end - 1) * count // total].append(row)
    return [part for part in parts if part]


def _requests(sizes: list[int], most_rows: int) -> Iterator[list[int]]:
    """Row numbers, in groups of similar length, small enough to share out among threads."""
    rows: list[int] = []
    total = 0
    for row in sorted(range(len(sizes)), key=sizes.__getitem__):
        if rows and (len(rows) == most_rows or total + sizes[row] > TEXT_BYTES):
            yield rows
            rows, total = [], 0
        rows.append(row)
        total += sizes[row]
    if rows:
        yield rows


def _free_cores() -> int:
    """As many as TensorFlow's own splitting of ops leaves, if a back end has imported it."""
    config = getattr(
        sys.modules.get("tensorflow"), "config", None
    )  # another thread may still be importing it
    if config is None:
        return own_cores()
    if config.get_visible_devices("GPU"):
        return 1
    return min(own_cores(), cores() // (config.threading.get_intra_op_parallelism_threads() or cores()))
