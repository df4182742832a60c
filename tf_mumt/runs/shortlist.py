"""The vocabulary shortlist of a run of format 2: the few pieces that a sentence's softmax needs to cover."""

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tf_mumt.errors import ARCHIVE_ERRORS, ModelError, refuse_later_format

SHORTLIST_FORMAT = 1


class Shortlist(NamedTuple):
    """A sentence may be translated with its target language's `common` pieces and its own pieces' `likely` ones."""

    common: np.ndarray  # int32 [languages, count], ascending, so the reserved ids come first
    # int32 [target languages, source pieces, count]: the piece itself, then its translations, likeliest first.
    # None is common, and all are in the language's target vocabulary; PAD fills the gaps.
    likely: np.ndarray

    @classmethod
    def load(cls, path: Path, vocabulary_mask: np.ndarray) -> "Shortlist | None":
        """For a network with this mask. None if there is no such file."""
        if not path.exists():
            return None
        try:
            with np.lib.npyio.NpzFile(io.BytesIO(path.read_bytes()), allow_pickle=False) as stored:
                refuse_later_format(path, int(stored["format"]), SHORTLIST_FORMAT)
                shortlist = cls(stored["common"], stored["likely"])
            if shortlist.likely.shape[:2] != vocabulary_mask.shape:
                raise ValueError("it does not fit the network's languages or vocabulary")
            return shortlist
        except ARCHIVE_ERRORS as error:
            raise ModelError(
                f"{path} is damaged ({error}). Delete it to translate with the whole vocabulary.", file=path
            ) from None
