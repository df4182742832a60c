"""The latest evaluation: languages × languages, and each direction's health."""

from textual.containers import ScrollableContainer
from textual.content import Content
from textual.widgets import Static

from tui.backend import DirectionScores, EvaluationEvent
from tui.history import METRICS, measure
from tui.labels import FAINT, MUTED, cell, plain, stacked

NOT_YET = "No evaluation yet."


def whose_figures(evaluation: EvaluationEvent) -> str:
    return f"network at step {evaluation.step:,}" if evaluation.step else "phrases"


def _warns_of_other_engine(direction: DirectionScores, step: int) -> bool:
    """Unless the network translates alone, warnings are of the phrases; after step 0 the figures are not."""
    return step > 0 and direction.engine in ("phrases", "both")


class ScoreGrid(ScrollableContainer, can_focus=False):
    def __init__(self, id: str, classes: str = "") -> None:
        self._grid = Static()
        super().__init__(self._grid, id=id, classes=f"panel {classes}")

    def show(self, evaluation: EvaluationEvent | None, choice: int = 0) -> None:
        """Draws the `choice`-th of the metrics that were measured."""
        scored, step = (evaluation.directions, evaluation.step) if evaluation else ((), 0)
        metrics = [
            metric for metric in METRICS if any(measure(one, metric, step) is not None for one in scored)
        ]
        if not evaluation or not metrics:
            self._grid.update(plain(NOT_YET, MUTED))
            self.border_title = "Directions"
            return
        metric = metrics[choice % len(metrics)]
        directions = {(one.source, one.target): one for one in evaluation.directions}
        languages = list(dict.fromkeys(language for pair in directions for language in pair))
        highest = max(1.0, *(measure(one, metric, step) or 0 for one in evaluation.directions))
        width, margin = (8 if len(languages) <= 4 else 6), min(12, max(4, *map(len, languages))) + 1
        roomy = len(languages) <= 3 and self.screen.has_class("-tall")
        headings = (cell(f"→{tag}".center(width), width, "bold") for tag in languages)
        lines = [
            plain(METRICS[metric], "bold $text-accent"),
            Content.assemble(cell("from", margin, MUTED), *headings),
        ]
        for source in languages:
            row = [directions.get((source, tag)) for tag in languages]
            scores = [_score(one, evaluation.step, metric, highest, width) for one in row]
            padding = [Content.assemble(" " * margin, *map(_blank, scores))] * roomy
            lines += [*padding, Content.assemble(cell(source, margin, "bold"), *scores), *padding]
        self._grid.update(stacked(lines))
        self.border_title = whose_figures(evaluation).capitalize()


def _score(direction: DirectionScores | None, step: int, metric: str, highest: float, width: int) -> Content:
    value = measure(direction, metric, step) if direction else None
    flag = "!" if direction and direction.warnings and not _warns_of_other_engine(direction, step) else ""
    if value is None:
        return cell((flag or "·").center(width), width, "$text-warning" if flag else FAINT)
    shade = f"on ${'warning' if flag else 'primary'} {8 + round(40 * value / highest)}%"
    return cell(f"{value:4.1f}{flag}".center(width), width, shade)


def _blank(score: Content) -> Content:
    return Content(" " * len(score), list(score.spans))


def health_table(evaluation: EvaluationEvent | None) -> Content:
    if not evaluation:
        return plain(NOT_YET, MUTED)
    columns = {
        "BLEU": ("bleu", ".1f"),
        "chrF": ("chrf", ".1f"),
        "round trip": ("round_trip", ".1f"),
        "copied": ("copy_rate", ".0%"),
        "wrong language": ("wrong_language", ".0%"),
        "length": ("length_ratio", ".2f"),
    }
    names = [f"{one.source} → {one.target}" for one in evaluation.directions]
    margin = max(map(len, names), default=0)
    lines = [plain(" " * margin + "".join(f"   {heading}" for heading in columns), MUTED)]
    for name, direction in zip(names, evaluation.directions, strict=True):
        figures = ""
        for heading, (field, form) in columns.items():
            value = measure(direction, field, evaluation.step)
            figures += ("–" if value is None else format(value, form)).rjust(len(heading) + 3)
        lines.append(cell(name, margin, "bold") + figures)
        whose = "Phrases: " * _warns_of_other_engine(direction, evaluation.step)
        lines += [plain(f"  ! {whose}{warning}", "$text-warning") for warning in direction.warnings]
    return stacked(lines)
