"""The sizes of a network's lexicon. Stored weights depend on the constants."""

CANDIDATES = 16  # of a source piece; the first is the piece itself, for copying
COMMON = 4096  # pieces that stand for all in a score's sum, beside the source's candidates


def commonest_count(width: int) -> int:
    """Of those, with the reserved ids, that a search has beside the candidates. A wider network can afford more."""
    return max(2 * width, 64)
