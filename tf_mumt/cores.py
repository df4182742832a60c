"""The cores that a process may use, and threads that share them out."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import TypeVar

Job = TypeVar("Job")
Answer = TypeVar("Answer")

MOST_THREADS = 8  # each holds a batch in memory
OWN_CORES = ContextVar("own_cores", default=0)  # of a thread that `in_threads` started


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def own_cores() -> int:
    return OWN_CORES.get() or min(cores(), MOST_THREADS)


def in_threads(work: Callable[[Job], Answer], jobs: Sequence[Job], most: int = MOST_THREADS) -> list[Answer]:
    """The threads share out the caller's cores, so a job that starts threads of its own gets only what is left."""
    if (threads := min(own_cores(), len(jobs), most)) < 2:
        return list(map(work, jobs))
    with ThreadPoolExecutor(threads, initializer=OWN_CORES.set, initargs=(own_cores() // threads,)) as pool:
        return list(pool.map(work, jobs))
