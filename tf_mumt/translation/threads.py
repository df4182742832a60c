"""One thread a request. Decoding is a chain of small ops, which run slower when split over threads."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from typing import Any, TypeVar

from tf_mumt.tensorflow_startup import cores, import_quietly
from tf_mumt.translation.limits import REQUEST_TEXTS, TEXT_BYTES

Answer = TypeVar("Answer")

MOST_THREADS = 8  # each holds a batch in memory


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

    def answer(rows: list[int]) -> Iterable[tuple[int, Answer]]:
        return zip(rows, function(*([column[row] for row in rows] for column in columns)), strict=True)

    sizes = [
        max(len(each.encode()) for each in row if isinstance(each, str)) for row in zip(*columns, strict=True)
    ]
    requests = list(_requests(sizes, min(2 * batch_size, REQUEST_TEXTS)))
    if (threads := min(_free_cores(), len(requests), MOST_THREADS)) > 1:
        with ThreadPoolExecutor(threads) as pool:
            answers = dict(chain.from_iterable(pool.map(answer, requests)))
    else:
        answers = dict(chain.from_iterable(map(answer, requests)))
    return [answers[row] for row in range(len(sizes))]


def _requests(sizes: list[int], most_rows: int) -> Iterator[list[int]]:
    """Row numbers, in groups of similar length, small enough to share out among threads."""
    rows: list[int] = []
    total = 0
    for row in sorted(range(len(sizes)), key=sizes.__getitem__):
        if len(rows) == most_rows or total + sizes[row] > TEXT_BYTES:
            yield rows
            rows, total = [], 0
        rows.append(row)
        total += sizes[row]
    if rows:
        yield rows


def _free_cores() -> int:
    """As many as TensorFlow's own splitting of ops leaves, if a back end has imported it."""
    if (tf := sys.modules.get("tensorflow")) is None:
        return cores()
    if tf.config.get_visible_devices("GPU"):
        return 1
    return cores() // (tf.config.threading.get_intra_op_parallelism_threads() or cores())
