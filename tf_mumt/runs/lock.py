"""One trainer a run. The kernel frees the lock when its holder dies, so it also tells who is alive."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import portalocker

from tf_mumt.errors import MumtError
from tf_mumt.runs.folder import RunFolder


@contextmanager
def trainer_lock(run: RunFolder) -> Iterator[None]:
    with run.lock.open("a") as file:
        for _ in range(20):  # is_locked holds it for an instant
            if _take(file, portalocker.LockFlags.EXCLUSIVE):
                break
            time.sleep(0.05)
        else:
            raise already_training(run)
        yield


def already_training(run: RunFolder) -> MumtError:
    return MumtError(
        f"{run.path} is already being trained. End that with `mumt stop`, or give another --run."
    )


def is_locked(run: RunFolder) -> bool:
    try:
        with run.lock.open() as file:
            return not _take(file, portalocker.LockFlags.SHARED)
    except FileNotFoundError:
        return False


def _take(file: IO[str], kind: portalocker.LockFlags) -> bool:
    """Until the file is closed. On POSIX it is `flock`, as in every release, so their trainers see each other."""
    try:
        portalocker.lock(file, kind | portalocker.LockFlags.NON_BLOCKING)
    except portalocker.AlreadyLocked:
        return False
    except portalocker.LockException as error:
        raise MumtError(
            f"{file.name} cannot be locked ({error}). Keep the run on a file system with locks.",
            file=file.name,
        ) from None
    return True
