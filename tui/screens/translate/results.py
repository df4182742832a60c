"""Each translation, with how sure the model is of it, its warnings and its round trip."""

from dataclasses import dataclass, field

from textual.content import Content
from textual.widgets import OptionList

from tui.labels import MUTED, cell, hanging, marked_against, paragraphs, plain, stacked, sureness, warned


@dataclass
class Answer:
    text: str = ""
    confidence: float | None = None
    warnings: list[str] = field(default_factory=list)
    round_trip: str = ""


class Results(OptionList):
    def __init__(self) -> None:
        super().__init__(id="results", classes="panel")
        self.border_title = "Translations, with their confidence"
        self.answers: dict[str, Answer] = {}  # by language
        self._source_text = ""

    @property
    def chosen(self) -> str | None:
        """The language of the chosen translation."""
        targets = list(self.answers)
        return targets[min(self.highlighted or 0, len(targets) - 1)] if targets else None

    @property
    def translation(self) -> str:
        return self.answers[to].text if (to := self.chosen) else ""

    def say(self, state: str, style: str = MUTED) -> None:
        self.border_subtitle = plain(state, style)

    def show_error(self, error: str) -> None:
        self.say("✗ not ready", "$text-error")
        self.answers = {}
        self.set_options([paragraphs(error, "$text-error")])

    def show(self, source_text: str) -> None:
        self._source_text = source_text
        highlighted = self.highlighted or 0
        with self.prevent(OptionList.OptionHighlighted):
            self.set_options([self._row(tag, answer) for tag, answer in self.answers.items()])
            self.highlighted = min(highlighted, len(self.answers) - 1)

    def _row(self, tag: str, answer: Answer) -> Content:
        width, margin = self.size.width - 2, max(map(len, self.answers)) + 2
        sure = sureness(answer.confidence)
        room = width - sure.cell_length - 2
        first, *rest = hanging(cell(tag, margin, "bold $text-primary"), plain(answer.text, "bold"), room)
        back = marked_against(answer.round_trip, self._source_text).stylize_before(MUTED)
        return stacked(
            [first.truncate(room + 2, pad=True) + sure, *rest]
            + warned(answer.warnings, width, margin)
            + hanging(cell("↩" * bool(self._source_text), margin, MUTED), back, width)
        )
