"""Errors that a user can act on. The command line prints them as one message, with no traceback."""


class MumtError(Exception):
    """Names the place, the cause and the way out."""

    exit_code = 2


class ConfigError(MumtError):
    """A bad setting. `key` is its dotted name, where one setting is to blame."""

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


class CorpusError(MumtError):
    """A text file that cannot be read as it is."""


class ModelError(MumtError):
    """A run or an export that is missing, damaged or of a later format."""


class TrainingError(MumtError):
    """Training ended through a fault that is not in the user's input."""

    exit_code = 1
