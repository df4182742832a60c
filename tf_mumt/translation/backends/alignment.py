"""Which source words the decoder attended to while it wrote each word of a translation."""

import unicodedata
from collections.abc import Callable

import numpy as np

from tf_mumt.results import Alignment
from tf_mumt.text.pieces import END
from tf_mumt.text.spans import protect_row
from tf_mumt.text.vocabulary import Vocabulary

# (source ids, target ids), each ending in END -> weights [target pieces, source pieces]
Attention = Callable[[list[int], list[int]], np.ndarray]


def align(
    attend: Attention, vocabulary: Vocabulary, max_length: int, source: str, translation: str
) -> Alignment | None:
    """None if a side is empty, or longer than the model reads at once."""
    words = [unicodedata.normalize("NFC", text).split() for text in (source, translation)]
    protected = [text.split(" ") for text in protect_row(tuple(" ".join(side) for side in words))]
    if list(map(len, protected)) != list(map(len, words)):  # a span had a space in it
        protected = words
    pieces = [vocabulary.encode(side) for side in protected]
    ids = [[piece for word in side for piece in word] for side in pieces]
    if not all(0 < len(side) < max_length for side in ids):
        return None

    attention = attend([*ids[0], END], [*ids[1], END])[:-1, :-1]
    of_source, of_target = (np.repeat(np.eye(len(side)), list(map(len, side)), axis=1) for side in pieces)
    weights = of_target @ attention @ of_source.T
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
    return Alignment(words[0], words[1], weights.tolist())
