"""The features of the log-linear model, and their weights before any tuning."""

import numpy as np

# What a phrase pair has, whatever its context.
PHRASE_FEATURES = (
    "forward",  # log p(target | source)
    "backward",
    "lexical_forward",
    "lexical_backward",
    "stem_forward",  # lexical weights over the words' first letters
    "stem_backward",
    "rarity",  # 1 / its count
    "phrases",
    "words",
    "letters",
    "dropped",
    "frequency",  # the log unigram frequency of its target words
)
ORIENTATION_FEATURES = tuple(
    f"{kind}_{side}" for side in ("before", "after") for kind in ("monotone", "swap", "jump")
)
SEARCH_FEATURES = ("word_model", "class_model", "distortion")
FEATURES = PHRASE_FEATURES + ORIENTATION_FEATURES + SEARCH_FEATURES


def weights(**values: float) -> np.ndarray:
    vector = np.zeros(len(FEATURES), np.float32)
    vector[list(map(FEATURES.index, values))] = list(values.values())
    return vector


_REORDERING = dict.fromkeys(ORIENTATION_FEATURES, 0.4)
FROM_PAIRS = weights(
    forward=0.8, backward=0.25, lexical_forward=0.1, lexical_backward=0.23, stem_forward=0.11, stem_backward=0.28,
    rarity=-0.4, phrases=-0.2, words=1.75, letters=0.2, dropped=-1.0, word_model=0.62, class_model=0.22,
    distortion=-0.27, **_REORDERING,
)  # fmt: skip
# Back-translation makes its own choices look certain in reverse, so the reverse probabilities count for less.
FROM_SYNTHETIC = weights(
    forward=0.82, backward=-0.14, lexical_forward=0.04, lexical_backward=-0.03, stem_forward=0.21, stem_backward=0.4,
    rarity=-0.65, phrases=0.3, words=1.0, letters=0.06, dropped=-0.8, frequency=-0.14, word_model=0.55,
    class_model=0.23, distortion=-0.41, **_REORDERING,
)  # fmt: skip
# Guessed words have no reverse probabilities to trust, so a word scores by how much its context favours it.
FROM_SEEDS = weights(forward=1.0, frequency=-0.7, word_model=0.7, distortion=-0.6)
