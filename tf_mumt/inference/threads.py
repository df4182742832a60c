"""One thread a request. Decoding is a chain of small ops, which run slower when split over threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

import tensorflow as tf

from tf_mumt.tensorflow_startup import cores

Request = TypeVar("Request")
Answer = TypeVar("Answer")

MOST_THREADS = 8  # each holds a batch in memory


def keep_ops_whole() -> None:
    """For a process that only translates: the setting is global, and fixed once TensorFlow has run an op."""
    if "TF_NUM_INTRAOP_THREADS" not in os.environ:
        with suppress(RuntimeError):
            tf.config.threading.set_intra_op_parallelism_threads(1)


def answer_all(answer: Callable[[Request], Answer], requests: Sequence[Request]) -> list[Answer]:
    """Side by side, on as many cores as TensorFlow's own splitting of ops leaves free."""
    an_op = tf.config.threading.get_intra_op_parallelism_threads() or cores()
    threads = min(cores() // an_op, len(requests), MOST_THREADS)
    if threads <= 1 or tf.config.get_visible_devices("GPU"):
        return list(map(answer, requests))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(answer, requests))
