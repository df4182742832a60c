"""The sizes of a network's lexicon. Stored weights depend on the first two."""

CANDIDATES = 16  # of a source piece; the first is the piece itself, for copying
COMMON = 4096  # pieces that stand for all in a score's sum, beside the source's candidates
LISTED_COMMON = 44  # the commonest of them, which a search may write without a source piece's support
