"""Short notices in the corner of the screen."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from textual.app import App

from tui.backend import MumtError, error_text, printable


def say(app: App[Any], message: str, error: bool = False) -> None:
    text = "\n".join(map(printable, message.split("\n")))
    app.notify(text, severity="error" if error else "information", timeout=12 if error else 4, markup=False)


@contextmanager
def reporting_errors(app: App[Any]) -> Iterator[None]:
    try:
        yield
    except (MumtError, OSError) as error:
        say(app, error_text(error), error=True)
