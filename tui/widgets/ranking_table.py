"""Each target's sources, the best first."""

from textual.content import Content

from tui.backend import Ranking
from tui.labels import MUTED, cell, dotted, plain, stacked


def ranking_table(rankings: list[Ranking]) -> Content:
    margin = max((len(each.target) for each in rankings), default=0) + len("into :  ")
    lines = []
    for ranking in rankings:
        best, *others = (f"from {each.source} {each.chrf:.1f}" for each in ranking.sources)
        parts = [
            plain(best, "bold $text-accent"),
            *map(plain, others),
            plain(f"{ranking.lines:,} lines", MUTED),
        ]
        lines.append(cell(f"into {ranking.target}:", margin, "bold") + dotted(parts))
        lines += [plain(ranking.tie, MUTED)] * bool(ranking.tie)
    return stacked(lines)
