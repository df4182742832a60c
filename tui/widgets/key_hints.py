"""A line of keys, each of which can be clicked. Textual's footer mounts a widget a key at every change of
focus, which is a sixth of the time it takes to open a screen."""

from collections.abc import Iterable

from textual.content import Content
from textual.style import Style
from textual.widgets import Static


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
