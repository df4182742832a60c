"""How large a network with a lexicon is, and how it trains, given its budget and its data."""

from typing import Any, NamedTuple

import numpy as np


class Shape(NamedTuple):
    width: int
    layers: int  # of the encoder, and of the decoder
    heads: int

    @property
    def weights(self) -> int:
        """In the blocks, with a feed-forward of three times the width."""
        return 24 * self.layers * self.width**2

    @property
    def cost(self) -> float:
        """Of a piece, against the smallest's. About half of that one's time goes to what does not grow."""
        return (1 + self.weights / SHAPES[0].weights) / 2


SHAPES = (Shape(128, 2, 4), Shape(192, 3, 4), Shape(256, 4, 4), Shape(384, 6, 6), Shape(512, 6, 8))
# Rough speeds of the smallest. A GPU's is bound by launching ops, and so hardly falls for a larger one.
CORE_PIECES_A_MINUTE, GPU_PIECES_A_MINUTE = 500_000, 5_000_000
# A larger shape is taken once it would train on so many pieces for each weight, and the pairs have so many.
TRAINED_A_WEIGHT, DATA_A_WEIGHT = 8.0, 0.5
CORE_BATCH, GPU_BATCH = 1200, 8192
FREE_PASSES, DROPOUT_A_DOUBLING = 1.5, 0.15
LEAST_DROPOUT, MOST_DROPOUT = 0.05, 0.4
LEARNING_RATE = 0.005  # of the smallest
SOFTMAX_SAMPLES = 1024


def pieces_trained(shape: Shape, minutes: float, replicas: int, gpus: int) -> float:
    return minutes * (gpus * GPU_PIECES_A_MINUTE or replicas * CORE_PIECES_A_MINUTE / shape.cost)


def shape_for(minutes: float, paired_pieces: int, replicas: int, gpus: int) -> Shape:
    affordable = [
        shape
        for shape in SHAPES
        if pieces_trained(shape, minutes, replicas, gpus) >= TRAINED_A_WEIGHT * shape.weights
        and paired_pieces >= DATA_A_WEIGHT * shape.weights
    ]
    return max(affordable, default=SHAPES[0])


def training_for(shape: Shape, trained: float, paired_pieces: int) -> dict[str, Any]:
    """By the settings' names.

    Dropout grows with the passes over the pairs, and more slowly where they are too many to learn by heart. It
    stays open until it is needed.
    """
    room = min(shape.weights / paired_pieces, 1) ** 0.5
    dropout = min(DROPOUT_A_DOUBLING * room * np.log2(trained / paired_pieces / FREE_PASSES), MOST_DROPOUT)
    return {
        "model.feed_forward": 3 * shape.width,
        "model.dropout": round(float(dropout), 2) if dropout >= LEAST_DROPOUT else None,
        "train.optimizer": "muon",
        "train.learning_rate": round(LEARNING_RATE * min(SHAPES[0].weights / shape.weights, 1) ** 0.25, 6),
        "train.label_smoothing": 0.0,
        "train.softmax_samples": SOFTMAX_SAMPLES,
    }
