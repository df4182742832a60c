"""A line of keys, each of which can be clicked. Textual's footer mounts a widget a key at every change of
focus, which is a sixth of the time it takes to open a screen."""

from collections.abc import Iterable
from typing import Any

from textual.app import App
from textual.binding import Binding
from textual.content import Content
from textual.style import Style
from textual.widgets import Static


def shown_key(app: App[Any], binding: Binding) -> str:
    """The first of its keys."""
    return app.get_key_display(binding.with_key(binding.key.split(",")[0]))


def key_hints(hints: Iterable[tuple[str, str, str]]) -> Content:
    """Each hint is a key, its label and its action."""
    return Content("  ").join(
        Content.assemble((key, "bold $text-accent"), f" {label}").stylize(Style.from_meta({"@click": action}))
        for key, label, action in hints
    )


class KeyHints(Static):
    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.auto_links = False  # a link's colour would hide the key's
