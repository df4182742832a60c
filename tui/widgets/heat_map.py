"""Which source words each output word looked at."""

from collections.abc import Sequence

from textual.content import Content

from tui.labels import MUTED, cell, plain, stacked

NARROWEST, WIDEST = 4, 14
MOST_WORDS = 60


def heat_map(
    source_words: Sequence[str], target_words: Sequence[str], weights: Sequence[Sequence[float]], width: int
) -> Content:
    """`weights` is [target word][source word]. Each row's peak is also written out, in percent."""
    if max(len(source_words), len(target_words)) > MOST_WORDS:
        return plain(f"The map is drawn for up to {MOST_WORDS} words.", MUTED)
    margin = min(WIDEST, 1 + max((plain(word).cell_length for word in target_words), default=0))
    wanted = [max(NARROWEST, plain(word).cell_length + 1) for word in source_words]
    fitting = (
        cap for cap in range(WIDEST, NARROWEST, -1) if sum(min(cap, w) for w in wanted) <= width - margin
    )
    cap = next(fitting, NARROWEST)
    even = min(WIDEST - 4, (width - margin) // max(1, len(wanted)))
    widths = [min(cap, want) for want in wanted]
    if sum(max(even, size) for size in widths) <= width - margin:
        widths = [max(even, size) for size in widths]
    headings = (
        cell(" " * max((size - plain(word).cell_length) // 2, 0) + word, size - 1, "bold") + " "
        for word, size in zip(source_words, widths, strict=True)
    )
    lines = [Content.assemble(" " * margin, *headings)]
    for word, row in zip(target_words, weights, strict=True):
        peak = max(row, default=0)
        cells = (
            plain((f"{100 * weight:.0f}" if weight == peak else "").center(size), _shade(weight))
            for weight, size in zip(row, widths, strict=True)
        )
        lines.append(Content.assemble(cell(word, margin - 1), " ", *cells))
    return stacked(lines)


def _shade(weight: float) -> str:
    return f"on $primary {4 + round(66 * weight**0.8) if 0 < weight <= 1.01 else 4}%"
