"""Short notices in the corner of the screen."""

from collections.abc import Iterator
from contextlib import contextmanager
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
def reporting_errors(app: App[Any]) -> Iterator[None]:
    try:
        yield
    except (MumtError, OSError) as error:
        say(app, error_text(error), error=True)
