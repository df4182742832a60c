"""Files that appear whole or not at all."""

import json
import os
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from tf_mumt.errors import NO_ROOM

PARTIAL = ".partial"
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def scratch(path: Path) -> Iterator[Path]:
    """A name for a file or a folder that is gone after the block, even if SIGTERM or SIGHUP ends it."""

    def remove() -> None:
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            path.unlink()

    def end(number: int, _: object) -> None:  # raises nothing: TensorFlow could swallow it
        remove()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    endings = _ENDINGS if threading.current_thread() is threading.main_thread() else []
    fatal = [each for each in endings if signal.getsignal(each) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, end)
    try:
        yield path
    finally:
        remove()
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def failures_of(path: Path) -> Iterator[None]:
    """A failed write names no file, or one that the user has never heard of."""
    try:
        yield
    except OSError as error:
        if str(error.filename).endswith(PARTIAL) or (error.errno in NO_ROOM and not error.filename):
            error.filename = str(path)
        raise


@contextmanager
def atomic_file(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A new file gets `mode`, less the umask. One that is replaced keeps those of its permissions that `mode` has."""
    with failures_of(path), scratch(path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")) as unfinished:
        with open(unfinished, "wb", opener=partial(os.open, mode=mode)) as file:  # noqa: PTH123 (no opener)
            with suppress(OSError):  # a new file, or a disk without permissions
                unfinished.chmod(path.stat().st_mode & (mode | 0o711))
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as file:
        file.write(text.encode())


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1) + "\n")
