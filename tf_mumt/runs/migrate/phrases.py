"""Phrases of format 1, whose tables are plain, and whose n-grams have one cell for fingerprint, gain and back-off."""

from functools import cache

import numpy as np

from tf_mumt.runs.parts import Read

_WHOLE_WORD = 2  # an affix key's low two bits


def upgraded_part(read: Read, version: int) -> Read:
    """Reads the fields of a table or a language model as today's format has them."""
    if version > 1:
        return read
    stored = cache(read)

    def is_part() -> np.ndarray:
        flags = np.zeros(len(stored("identical")), bool)
        flags[stored("affix_words")[stored("affix_keys") & 3 == _WHOLE_WORD]] = True
        return flags

    made = {
        "is_part": is_part,
        "orientations": lambda: stored("orientations").reshape(-1, 6),
        "fingerprints": lambda: (stored("cells") >> 15).astype(np.uint16),
        "codes": lambda: stored("cells").astype(np.uint16) & 2**15 - 1,
        "gains": lambda: np.arange(2**8, dtype=np.uint8).repeat(2**7),
        "penalties": lambda: np.tile(np.arange(2**7, dtype=np.uint8), 2**8),
    }
    return lambda field: made[field]() if field in made else stored(field)
