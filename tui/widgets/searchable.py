"""Long lists that draw only the rows on screen: the log and the lexicon."""

import re
import textwrap
import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice

from rich.cells import cell_len, chop_cells
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, Vertical
from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual
from textual.widgets import Static

from tui.backend import LexiconEntry, printable
from tui.labels import MUTED, bar, cell, plain
from tui.widgets.text_entry import LineInput

LogLine = tuple[float, int, str, str]
MOST_LOG_MATCHES = 1000
LONGEST_MESSAGE = 4000
LOG_MARGIN = 19
LEVELS = {"warning": ("!", "$text-warning"), "error": ("✗", "$text-error")}


class Rows(ScrollView, can_focus=True):
    def __init__(self) -> None:
        super().__init__()
        self._count = 0
        self._row: Callable[[int], Content] = lambda _: Content()

    def show(self, count: int, row: Callable[[int], Content]) -> None:
        self._count, self._row = count, row
        self.virtual_size = Size(0, count)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        index, width = self.scroll_offset.y + y, self.size.width
        row = self._row(index).truncate(width) if index < self._count else Content(" ")
        return Visual.to_strips(self, row, width, 1, self.visual_style, apply_selection=False, pad=True)[0]


class Searchable(Vertical):
    """Rows under a search box."""

    def __init__(self, placeholder: str) -> None:
        super().__init__()
        self.search = LineInput(placeholder=placeholder)
        self.rows = Rows()
        self._tally = Static(classes="tally")

    def compose(self) -> ComposeResult:
        with HorizontalGroup(classes="search"):
            yield Static("/", classes="slash")
            yield self.search
            yield self._tally
        yield self.rows

    def on_input_submitted(self) -> None:
        self.rows.focus()

    def _highlighted(self, text: Content, words: Sequence[str]) -> Content:
        for word in words:
            text = text.highlight_regex(re.compile(re.escape(word), re.IGNORECASE), style="bold reverse")
        return text


@lru_cache(4 * MOST_LOG_MATCHES)
def _wrapped(message: str, width: int) -> list[str]:
    shown = message[:LONGEST_MESSAGE] + "…" * (len(message) > LONGEST_MESSAGE)
    rows = []
    for line in map(printable, shown.split("\n")):
        if cell_len(line) <= width:
            rows.append(line)
        else:
            rows += chop_cells(line, width) if cell_len(line) > len(line) else textwrap.wrap(line, width)
    return rows


class LogView(Searchable):
    def __init__(self) -> None:
        super().__init__("Search the log")
        self._log: Sequence[LogLine] = ()

    def show(self, log: Sequence[LogLine]) -> None:
        self._log = log
        self._draw(to_end=self.rows.is_vertical_scroll_end)

    def on_input_changed(self) -> None:
        self._draw(to_end=True)

    def on_resize(self) -> None:
        self._draw(to_end=True)

    def _draw(self, to_end: bool) -> None:
        query = self.search.value.strip().lower()
        matches = (line for line in reversed(self._log) if query in line[3].lower() or query == line[2])
        newest = list(islice(matches, MOST_LOG_MATCHES))
        width = max(20, self.size.width - LOG_MARGIN - 2)
        rows = [(line, *part) for line in reversed(newest) for part in enumerate(_wrapped(line[3], width))]

        def row(index: int) -> Content:
            (when, step, level, _), number, text = rows[index]
            sign, style = LEVELS.get(level, (" ", ""))
            head = plain(f"{time.strftime('%H:%M:%S', time.localtime(when))} {step:>7,} ", MUTED)
            margin = Content(" " * LOG_MARGIN) if number else head + plain(f"{sign} ", style)
            return margin + self._highlighted(plain(text, style), [query] if query else [])

        self.rows.show(len(rows), row)
        which = "newest " if len(newest) == MOST_LOG_MATCHES else ""
        self._tally.update(f"{which}{len(newest):,} of {len(self._log):,}")
        if to_end:
            self.rows.scroll_end(animate=False)


class LexiconView(Searchable):
    def __init__(self) -> None:
        super().__init__("Search for a word, a direction such as de>en, or both")
        self.entries: Sequence[LexiconEntry] = ()

    def show(self, entries: Sequence[LexiconEntry]) -> None:
        self.entries = entries
        self.on_input_changed()

    def on_input_changed(self) -> None:
        terms = self.search.value.lower().split()
        words = [term for term in terms if ">" not in term]
        found = self.entries
        for direction in (term for term in terms if ">" in term):
            source, _, target = direction.partition(">")
            found = [one for one in found if one[0].startswith(source) and one[1].startswith(target)]
        for word in words:
            found = [one for one in found if word in one[2].lower() or word in one[3].lower()]
        if words:  # the word itself comes before those that contain it
            found = sorted(found, key=lambda one: (one[2].lower() != words[0], one[3].lower() != words[0]))

        def row(index: int) -> Content:
            if not found:
                return plain("Nothing matches." if self.entries else "This run has no lexicon yet.", MUTED)
            source_language, target_language, source, target, score = found[index]
            width = max(12, min(32, (self.size.width - 36) // 2))
            return Content.assemble(
                cell(f"{source_language} → {target_language}", 14, "$text-primary"),
                self._highlighted(cell(source, width), words),
                self._highlighted(cell(target, width, "bold"), words),
                bar(min(1.0, max(0.0, score)), 10, "$text-secondary"),
                (f" {score:5.2f}", MUTED),
            )

        self.rows.show(max(1, len(found)), row)
        self.rows.scroll_home(animate=False)
        self._tally.update(f"{len(found):,} of {len(self.entries):,}")
