"""Independent jobs on several cores. NumPy and SciPy release the interpreter's lock for most of the work."""

from collections.abc import Callable, Iterable
from multiprocessing.pool import ThreadPool
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

THREADS = 2  # each holds a few hundred megabytes


def side_by_side(work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    with ThreadPool(THREADS) as pool:  # unlike an executor, it does not hold up Ctrl-C
        return pool.map(work, jobs, chunksize=1)
