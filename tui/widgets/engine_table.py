"""Each engine on held-out text, beside copying the source."""

from textual.content import Content

from tui.backend import DirectionScores, EvaluationEvent
from tui.labels import MUTED, cell, plain, stacked

COLUMNS = {"copy": "copying", "phrases": "phrases", "network": "network", "both": "both"}
WIDTH = 9
CHOSEN = "▶"
HELD_OUT = {"validation": "validation pairs", "pairs": "real pairs", "synthetic": "back-translations"}
NO_PAIRS = "With no real pairs, each engine back-translates real lines: a rough guide."


def engine_table(evaluation: EvaluationEvent | None) -> Content:
    """Empty for a run that has only a network."""
    directions = [one for one in evaluation.directions if one.held_out] if evaluation else []
    if not directions:
        return Content()
    names = [f"{one.source} → {one.target}" for one in directions]
    margin = max(map(len, names))
    headings = "".join(heading.rjust(WIDTH) for heading in COLUMNS.values())
    lines = [plain(f"{'':{margin}}{headings}   held-out text", MUTED)]
    lines += [cell(name, margin, "bold") + _figures(one) for name, one in zip(names, directions, strict=True)]
    if any(one.held_out and one.held_out.kind == "synthetic" for one in directions):
        lines.append(plain(NO_PAIRS, MUTED))
    return stacked(lines)


def _figures(direction: DirectionScores) -> Content:
    scores, parts = direction.held_out, []
    assert scores
    for name in COLUMNS:
        value, is_chosen = getattr(scores, name), name == direction.engine
        text = f"{CHOSEN * is_chosen} {'–' if value is None else f'{value:4.1f}'}"
        style = "bold $text-accent" if is_chosen else MUTED if name == "copy" else ""
        parts.append(plain(text.rjust(WIDTH), style))
    text = f"verses of {' '.join(scores.books)}" if scores.books else HELD_OUT[scores.kind]
    return Content.assemble(*parts, plain(f"   {scores.lines:,} {text}", MUTED))
