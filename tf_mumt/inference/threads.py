"""One thread a request. Decoding is a chain of small ops, which run slower when split over threads."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from tf_mumt.tensorflow_startup import cores, import_quietly

Request = TypeVar("Request")
Answer = TypeVar("Answer")

MOST_THREADS = 8  # each holds a batch in memory


def keep_ops_whole() -> None:
    """For a process that only translates: the setting is global, and fixed once TensorFlow has run an op."""
    import_quietly()
    import tensorflow as tf

    if "TF_NUM_INTRAOP_THREADS" not in os.environ:
        with suppress(RuntimeError):
            tf.config.threading.set_intra_op_parallelism_threads(1)


def answer_all(answer: Callable[[Request], Answer], requests: Sequence[Request]) -> list[Answer]:
    """Side by side, where there are cores for it."""
    threads = min(_free_cores(), len(requests), MOST_THREADS)
    if threads <= 1:
        return list(map(answer, requests))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(answer, requests))


def _free_cores() -> int:
    """As many as TensorFlow's own splitting of ops leaves, if a back end has imported it."""
    if (tf := sys.modules.get("tensorflow")) is None:
        return cores()
    if tf.config.get_visible_devices("GPU"):
        return 1
    return cores() // (tf.config.threading.get_intra_op_parallelism_threads() or cores())
