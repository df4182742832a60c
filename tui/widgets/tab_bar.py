"""A row of numbered tabs in one widget. Textual's mounts twenty, a third of the time it takes to open a run."""

from collections.abc import Mapping

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from tui.labels import FAINT, MUTED, plain, stacked


class TabBar(Widget):
    """A click runs the screen's action `tab(id)`."""

    ALLOW_SELECT = False

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self._titles = titles
        self.active = next(iter(titles))

    def on_mount(self) -> None:
        self.auto_links = False

    def activate(self, tab: str) -> None:
        self.active = tab
        self.refresh()

    def render(self) -> Content:
        names, rule = Content(), Content()
        for number, (id, title) in enumerate(self._titles.items(), 1):
            is_active = id == self.active
            name = plain(f"  {number} ", MUTED) + plain(f"{title}  ", "bold" if is_active else MUTED)
            names += name.stylize(Style.from_meta({"@click": f"screen.tab('{id}')"}))
            rule += plain("━" * len(name), "$primary") if is_active else plain("─" * len(name), FAINT)
        return stacked([names, rule + plain("─" * (self.size.width - len(rule)), FAINT)])
