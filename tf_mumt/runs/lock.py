"""One trainer a run. The kernel frees the lock when its holder dies, so it also tells who is alive."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tf_mumt.errors import MumtError
from tf_mumt.runs.folder import RunFolder


@contextmanager
def trainer_lock(run: RunFolder) -> Iterator[None]:
    with run.lock.open("a") as file:
        for _ in range(20):  # is_locked holds it for an instant
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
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
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        return False
    return False
