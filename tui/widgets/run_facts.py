"""A run's status in words."""

from textual.content import Content

from tui.backend import RunFolder, RunSummary, cause_of_end, duration
from tui.labels import MUTED, STATES, badge, bar, dotted, paragraphs, plain, stacked


def facts(run: RunSummary) -> list[Content]:
    status = run.status
    if run.damage:
        return []
    parts = [*_forecast(run), plain(" ".join(status.languages), "$text-primary")]
    parts.append(
        plain(f"{status.activity}…", "$text-accent") if status.activity else plain(f"step {status.step:,}")
    )
    if status.seconds:
        parts.append(plain(f"trained for {duration(status.seconds)}"))
    if status.best_score and not status.forecasts:
        best = plain(f"{status.best_score:.1f} {status.metric or ''}".strip(), "bold $text-accent")
        when = f" at {status.best_step:,}" if status.best_step else ""
        parts.append(Content.assemble("best network ", best, (when, MUTED)))
    if not (status.best_step or status.forecasts) and RunFolder(run.path).phrases.exists():
        parts.append(plain("phrase-based translator ready", "$text-success"))
    return parts


def _forecast(run: RunSummary) -> list[Content]:
    """Of more directions than a line holds, the range."""
    if not (forecasts := run.status.forecasts):
        return []
    scores = sorted(each.chrf for each in forecasts)
    figures = ", ".join(f"{each.source}→{each.target} {each.chrf:.1f}" for each in forecasts)
    if len(forecasts) > 2:
        figures = f"{scores[0]:.1f} to {scores[-1]:.1f}"
    text = "next book" if all(each.books for each in forecasts) else "held-out lines"
    engines = ", ".join(dict.fromkeys(each.engine for each in forecasts))
    return [
        Content.assemble(f"{text}: ", plain(f"chrF {figures}", "bold $text-accent"), (f" ({engines})", MUTED))
    ]


def progress_line(run: RunSummary, state: str, width: int) -> Content:
    left = Content.assemble(badge(state), "  ", plain("" if run.damage else run.status.stage), "  ")
    right = dotted([plain(f" {run.done:.0%}"), plain(run.time_left and f"{run.time_left} left")])
    length = max(0, width - left.cell_length - right.cell_length)
    return left + bar(run.done, length, f"${STATES[state][1]}") + right


def trouble(run: RunSummary, state: str) -> Content:
    """Why the run is not going on, where there is a reason."""
    cause = cause_of_end(run) if state == run.state else ""
    return paragraphs(cause, "$text-error" if state in ("failed", "dead", "broken") else "$text-warning")


def shortcomings(run: RunSummary) -> Content:
    found = run.status.shortcomings if run.state == "finished" else ()
    return stacked([plain(f"! {each}", "$text-warning") for each in found])
