"""Which source words each output word looked at."""

from collections.abc import Sequence

from textual.content import Content

from tui.labels import MUTED, cell, plain, stacked

NARROWEST, ROOMY = 4, 10
MOST_WORDS = 60


def heat_map(
    source_words: Sequence[str], target_words: Sequence[str], weights: Sequence[Sequence[float]], width: int
) -> Content:
    """`weights` is [target word][source word]. Each row's peak is also written out, in percent."""
    if max(len(source_words), len(target_words)) > MOST_WORDS:
        return plain(f"The map is drawn for up to {MOST_WORDS} words.", MUTED)
    margin = 1 + max((plain(word).cell_length for word in target_words), default=0)
    even = min(ROOMY, (width - margin) // max(1, len(source_words)))
    widths = [max(NARROWEST, plain(word).cell_length + 1) for word in source_words]
    if sum(max(even, size) for size in widths) <= width - margin:
        widths = [max(even, size) for size in widths]
    headings = (
        cell(" " * ((size - plain(word).cell_length) // 2) + word, size, "bold")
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
