"""Short notices in the corner of the screen."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from textual.app import App
from textual.notifications import SeverityLevel

from tui.backend import MumtError, can_train, error_text, printable_lines
from tui.labels import NO_TRAINING


def say(app: App[Any], message: str, error: bool = False, seconds: float = 4) -> None:
    severity: SeverityLevel = "error" if error else "information"
    app.notify(printable_lines(message), severity=severity, timeout=12 if error else seconds, markup=False)


def refuses_training(app: App[Any]) -> bool:
    """Whether this install cannot train, which is then said."""
    if refused := not can_train():
        say(app, NO_TRAINING, error=True)
    return refused


@contextmanager
def errors_to(show: Callable[[str], object]) -> Iterator[None]:
    """A mistake of the user's, or a fault of the disk, ends the block and is shown."""
    try:
        yield
    except (MumtError, OSError) as error:
        show(error_text(error))


def reporting_errors(app: App[Any]) -> AbstractContextManager[None]:
    return errors_to(lambda text: say(app, text, error=True))
