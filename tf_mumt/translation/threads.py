"""One thread a request. Decoding is a chain of small ops, which run slower when split over threads."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, TypeVar

from tf_mumt.cores import cores, in_threads, own_cores
from tf_mumt.tensorflow_startup import import_quietly
from tf_mumt.translation.limits import REQUEST_TEXTS, TEXT_BYTES

Answer = TypeVar("Answer")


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
    return _answers(function, columns, min(batches * batch_size, REQUEST_TEXTS), _free_cores())


def overlapped(
    function: Callable[[Sequence[str]], list[Answer]], texts: Sequence[str], batch_size: int
) -> list[Answer]:
    """`function(texts)`, two parts at a time: Python works on one while the network searches the other."""
    free = _free_cores()
    if free < 2 or len(texts) <= (rows := 2 * batch_size * free):
        return function(texts)
    return _answers(function, [texts], rows, 2)


def _answers(
    function: Callable[..., Sequence[Answer]], columns: Sequence[Sequence[Any]], most_rows: int, threads: int
) -> list[Answer]:
    def answer(rows: list[int]) -> Iterable[tuple[int, Answer]]:
        return zip(rows, function(*([column[row] for row in rows] for column in columns)), strict=True)

    sizes = [
        max(len(each.encode(errors="replace")) for each in row if isinstance(each, str))
        for row in zip(*columns, strict=True)
    ]
    longest_first = list(_requests(sizes, most_rows))[::-1]  # so that the threads end together
    answers = dict(chain.from_iterable(in_threads(answer, longest_first, threads)))
    return [answers[row] for row in range(len(sizes))]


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
