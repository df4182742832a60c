"""Errors that a user can act on. The command line prints them as one message, with no traceback."""

import errno
import os
import zipfile
import zlib
from pathlib import Path
from typing import Self

from tf_mumt.printable import printable_lines

# What reading a damaged .npz or .keras file can raise.
ARCHIVE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    OSError,
    EOFError,
    ValueError,
    KeyError,
    TypeError,
    RuntimeError,
)
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Where a library has no class for it: a thread's stack, a shared library, NumPy's or TensorFlow's C++.
_NO_MEMORY = ("can't start new thread", "failed to map segment", "Cannot allocate memory", "std::bad_alloc")


class MumtError(Exception):
    """Names the place, the cause and the way out. The place is in its fields too, where it is known."""

    exit_code = 2

    def __init__(
        self,
        *message: object,
        setting: str | None = None,
        file: Path | str | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(*(printable_lines(str(part)) for part in message))
        self.setting = setting  # dotted, such as train.minutes
        self.file = None if file is None else Path(str(file))  # an archive's member is no PathLike
        self.line = line

    @classmethod
    def at(cls, name: Path | str, problem: str, line: int | None = None) -> Self:
        """`problem` goes on from the place: with a verb, or a colon. A stream has a name, but is no file."""
        place = f"{name}, line {line}" if line else name
        message = f"{place}{'' if problem.startswith(':') else ' '}{problem}"
        return cls(message, file=name if isinstance(name, Path) else None, line=line or None)


class ConfigError(MumtError):
    """A bad setting."""

    def __init__(
        self,
        message: str,
        setting: str | None = None,
        file: Path | str | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(message, setting=setting, file=file, line=line)


class CorpusError(MumtError):
    """A text file that cannot be read as it is."""


class DocumentError(CorpusError):
    """A document that is damaged, past a limit or of an unsupported format."""


class ModelError(MumtError):
    """A run or an export that is missing, damaged or of a later format."""


class TrainingError(MumtError):
    """Training ended through a fault that is not in the user's input."""

    exit_code = 1


class MumtWarning(UserWarning):
    """A fault that the work could go round. The command line prints it as one line."""


class OutOfMemory(MumtError):
    """The machine, a GPU or a limit on the process gave too little."""

    exit_code = 1


def refuse_later_format(stored: Path | str, found: int, latest: int) -> None:
    """`stored` is a file, or words for a thing whose file is not known."""
    if found > latest:
        raise ModelError(
            f"{stored} has format {found}, from a later tf-mumt. Upgrade to open it.",
            file=None if isinstance(stored, str) else stored,
        )


def is_out_of_memory(error: BaseException | None) -> bool:
    """Also when a library has wrapped it in an error of its own. It needs no TensorFlow."""
    # TensorFlow raises the same error for a full disk.
    if error is None or any(os.strerror(number) in str(error) for number in NO_ROOM):
        return False
    return (
        isinstance(error, MemoryError)
        or type(error).__name__ == "ResourceExhaustedError"
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or (isinstance(error, RuntimeError | ImportError) and any(each in str(error) for each in _NO_MEMORY))
        or is_out_of_memory(error.__cause__ or error.__context__)
    )
