"""Errors that a user can act on. The command line prints them as one message, with no traceback."""

import zipfile
import zlib
from pathlib import Path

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
        super().__init__(*message)
        self.setting = setting  # dotted, such as train.minutes
        self.file = None if file is None else Path(file)
        self.line = line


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
