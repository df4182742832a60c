"""Independent jobs on several cores. NumPy, SciPy and the compiled loops release the interpreter's lock."""

import ctypes
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import TypeVar

from tf_mumt.cores import OWN_CORES

Job = TypeVar("Job")
Result = TypeVar("Result")

THREADS = 2  # each holds a few hundred megabytes
_M_ARENA_MAX = -8  # from malloc.h


def in_turn(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """The results in order, with only a few of them worked out ahead."""
    if OWN_CORES.get() == 1:
        yield from map(work, jobs)
        return
    with ThreadPool(THREADS) as pool:  # unlike an executor, it does not hold up Ctrl-C
        waiting: deque[AsyncResult[Result]] = deque()
        for job in jobs:
            waiting.append(pool.apply_async(work, (job,)))
            if len(waiting) > THREADS:
                yield waiting.popleft().get()
        while waiting:
            yield waiting.popleft().get()


def release_memory() -> None:
    """The GNU C library keeps what each thread has freed for that thread, which adds up to a gigabyte."""
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.malloc_trim(0)


def share_one_heap() -> None:
    """For a process that only translates. With a heap for each thread, the GNU C library keeps 100 MB more."""
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "mallopt"):
        library.mallopt(_M_ARENA_MAX, 1)


def side_by_side(work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    return list(in_turn(work, jobs))
