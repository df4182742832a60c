"""Older SavedModels run as they are. Only the way to call them has changed."""

from types import SimpleNamespace
from typing import Any


def upgraded_graph(graph: Any, export_format: int) -> Any:
    """Format 1 takes no source language, and gives as many hypotheses as its beam is wide."""
    if export_format > 1:
        return graph
    return SimpleNamespace(
        greedy=lambda text, target, batch_size, source: graph.greedy(text, target, batch_size),
        beam=lambda text, target, batch_size, width, n, source: graph.beam(text, target, batch_size, width),
        sample=graph.sample,
        score=graph.score,
    )
