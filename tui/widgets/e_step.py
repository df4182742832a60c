"""The E-step at work: a sentence, its latent translation, and what the model makes of that."""

from collections.abc import Sequence

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from tui.backend import SampleEvent
from tui.labels import MUTED, cell, hanging, marked_against, plain, stacked

NOT_YET = "No samples yet. Each shows a sentence, its latent translation and its reconstruction."


class EStep(Widget):
    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._samples: list[SampleEvent] = []

    def show(self, samples: list[SampleEvent]) -> None:
        if samples != self._samples:
            self._samples = samples
            self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return _cards(self._samples, width).plain.count("\n") + 1

    def render(self) -> Content:
        return _cards(self._samples, self.size.width)


def _cards(samples: Sequence[SampleEvent], width: int) -> Content:
    lines: list[Content] = []
    for sample in samples:
        margin = max(len(sample.language), len(sample.via)) + 2
        for role, language, text in (
            ("sentence", sample.language, plain(sample.text, "bold")),
            ("↳ latent", sample.via, plain(sample.latent, "$text-secondary")),
            ("↳ back", sample.language, marked_against(sample.reconstruction, sample.text)),
        ):
            name = f"step {sample.step:,}" if role == "sentence" else role
            label = cell(name, max(11, len(name) + 1), MUTED) + cell(language, margin, "$text-primary")
            lines += hanging(label, text, width)
        lines.append(Content())
    return stacked(lines[:-1]) if lines else stacked(plain(NOT_YET, MUTED).wrap(max(10, width)))
