"""The sizes of a network's lexicon. Stored weights depend on them."""

CANDIDATES = 16  # of a source piece; the first is the piece itself, for copying
COMMON = 4096  # pieces that stand for all in a score's sum, beside the source's candidates
