"""What every full screen has: the bar on top, help, and polling while it is in front."""

from collections.abc import Callable
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from tui.labels import MUTED, plain
from tui.widgets.key_hints import KeyHints, key_hints, shown_key
from tui.workspace import Workspace

POLL_SECONDS = 1.0
WIDE, TALL = 120, 34  # columns and rows from which more is shown
BACK = Binding("escape", "back", "Back", tooltip="Go back")


class Page(Screen[Any]):
    """A binding's tooltip is its line in the help and the command palette; `$` starts its shell equal."""

    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (TALL, "-tall")]
    ABOUT = ""
    HELP_KEY = "?"
    SHOWN_IF_WIDE: tuple[str, ...] = ()  # actions for which a narrow footer has no room

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._footer = KeyHints(id="footer")
        self._hints: list[tuple[str, str, str]] = []

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def crumbs(self) -> list[str]:
        raise NotImplementedError

    def poll(self) -> None:
        """Look at the disk again."""

    def compose(self) -> ComposeResult:
        # Textual sets these only after a first layout, which would flash by and cost as much as the second.
        width, height = self.app.size
        self.add_class("-wide" if width >= WIDE else "-narrow", "-tall" if height >= TALL else "-short")
        links = [
            (self.HELP_KEY, "Help", "app.help"),
            ("^p", "Commands", "app.command_palette"),
            ("^q", "Quit", "app.quit"),
        ]
        with HorizontalGroup(id="top"):
            yield Static("mumt", id="brand")
            yield Static(self._trail(), id="crumbs")
            yield KeyHints(key_hints(links), id="links")
        yield from self.body()
        yield self._footer

    def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, self.poll_if_seen)
        self.refresh_bindings()

    def refresh_bindings(self) -> None:
        super().refresh_bindings()
        further = self.SHOWN_IF_WIDE if self.has_class("-wide") else ()
        hints = [
            (shown_key(self.app, key), key.description, f"screen.{key.action}")
            for key in self.BINDINGS
            if isinstance(key, Binding) and (key.show or key.action in further)
            if self.check_action(key.action.partition("(")[0], ())
        ]
        if hints != self._hints:
            self._hints = hints
            self._footer.update(key_hints(hints), layout=False)

    def on_screen_resume(self) -> None:
        self.poll()

    def poll_if_seen(self) -> None:
        if self.is_current:
            self.poll()

    def retitle(self) -> None:
        self.query_one("#crumbs", Static).update(self._trail())

    def leave(self, then: Callable[[], object]) -> None:
        """Comes before going back and before quitting. A screen with unsaved work asks first."""
        then()

    def action_back(self) -> None:
        self.leave(self.app.pop_screen)

    def _trail(self) -> Content:
        *above, here = self.crumbs()
        return plain(" › ", MUTED).join([*(plain(crumb, MUTED) for crumb in above), plain(here, "bold")])
