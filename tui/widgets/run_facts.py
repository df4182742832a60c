"""A run's status in words."""

from textual.content import Content

from tui.backend import RunFolder, RunSummary, cause_of_end, duration
from tui.labels import MUTED, STATES, badge, bar, dotted, paragraphs, plain, stacked


def facts(run: RunSummary) -> list[Content]:
    status = run.status
    if run.damage:
        return []
    parts = [plain(" ".join(status.languages), "$text-primary")]
    parts.append(
        plain(f"{status.activity}…", "$text-accent") if status.activity else plain(f"step {status.step:,}")
    )
    if status.seconds:
        parts.append(plain(f"trained for {duration(status.seconds)}"))
    if status.best_score is not None:
        best = plain(f"{status.best_score:.1f} {status.metric or ''}".strip(), "bold $text-accent")
        when = f" at {status.best_step:,}" if status.best_step else ""
        parts.append(Content.assemble("best network ", best, (when, MUTED)))
    if not status.best_step and RunFolder(run.path).phrases.exists():
        parts.append(plain("phrase-based translator ready", "$text-success"))
    return parts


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
