"""The one rule for all that a command writes for its user.

- Nothing is written over a file that the command reads.
- A file that is there and differs is kept beside the new one, as a numbered backup.
- A new file is no more readable than those that it was made from.
- It appears whole, and a failure leaves nothing behind.
"""

import os
import shutil
import stat
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from tf_mumt.errors import MumtError, MumtWarning
from tf_mumt.files.atomic import PARTIAL, atomic_file, failures_of

BLOCK_BYTES = 2**20

Input = Path | int  # or a descriptor, such as stdin's
Notify = Callable[[str], None]


def warn(notice: str) -> None:
    warnings.warn(notice, MumtWarning, stacklevel=2)


class Outputs:
    """Of one command, which has these `inputs`. `notify` hears of each backup."""

    def __init__(self, inputs: Iterable[Input] = (), notify: Notify = warn) -> None:
        self._inputs = {
            (each.st_dev, each.st_ino) for each in _statuses(inputs) if stat.S_ISREG(each.st_mode)
        }
        self._notify = notify

    def check(self, path: Path, in_place: bool = False) -> None:
        """Refuses what `open` would, before any work is done."""
        if path.is_dir() or not path.parent.is_dir():
            cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
            raise MumtError(f"{path} cannot be written: {cause}.", file=path)
        if not in_place and any((each.st_dev, each.st_ino) in self._inputs for each in _statuses([path])):
            raise MumtError(f"{path} is an input too, and would be lost. Name another file.", file=path)

    @contextmanager
    def open(self, path: Path, mode: int = 0o666, in_place: bool = False) -> Iterator[BinaryIO]:
        """`in_place` is for a new version of a file that holds all that the old one did."""
        self.check(path, in_place)
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            with path.open("wb") as stream:
                yield stream
            return
        real = path.resolve() if path.is_symlink() else path
        # It has no name while the work lasts, so that not even a killed process leaves a part.
        with failures_of(path), tempfile.TemporaryFile(dir=real.parent, suffix=PARTIAL) as content:
            yield content
            if real.exists() and _holds(real, content):
                return
            with atomic_file(real, mode) as file:
                content.seek(0)
                shutil.copyfileobj(content, file)
                file.flush()
                if not in_place and real.exists() and real.stat().st_size:
                    self._notify(f"{path} was there and differs. It is kept as {_back_up(real).name}.")


def mode_from(sources: Iterable[Input]) -> int:
    """For a folder that is made from these files and folders: open only to those who may read them all."""
    mode = 0o777
    for each in _statuses(sources):
        if stat.S_ISREG(each.st_mode) or stat.S_ISDIR(each.st_mode):
            group = stat.S_IRWXG if each.st_mode & stat.S_IRGRP else 0
            others = stat.S_IRWXO if each.st_mode & stat.S_IROTH else 0
            mode &= stat.S_IRWXU | group | others
    return mode


def file_mode_from(sources: Iterable[Input]) -> int:
    return mode_from(sources) & 0o666


def restrict(folder: Path, sources: Iterable[Input]) -> None:
    """Closes a folder that is about to hold these sources' text to those who may not read them."""
    with suppress(OSError):  # a disk without permissions
        folder.chmod(folder.stat().st_mode & (mode_from(sources) | ~0o777))


def _statuses(inputs: Iterable[Input]) -> Iterator[os.stat_result]:
    for each in inputs:
        with suppress(OSError):  # whoever reads it will say what is wrong
            yield os.stat(each)  # noqa: PTH116 (takes a descriptor too)


def _holds(path: Path, content: BinaryIO) -> bool:
    if content.seek(0, os.SEEK_END) != path.stat().st_size:
        return False
    content.seek(0)
    with path.open("rb") as file:
        return all(block == file.read(len(block)) for block in iter(lambda: content.read(BLOCK_BYTES), b""))


def _back_up(path: Path) -> Path:
    """It keeps its extension, so that it still opens: book.de.docx becomes book.de.backup-1.docx."""
    names = (path.with_name(f"{path.stem}.backup-{number}{path.suffix}") for number in count(1))
    return path.rename(next(name for name in names if not os.path.lexists(name)))
