"""The work that every contestant gets: one plain Transformer with random weights, and lines of one length."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tf_mumt.runs.checkpoints import VOCABULARY_MASK, chosen_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.text.pieces import END, RESERVED
from tf_mumt.text.vocabulary import Vocabulary

LENGTH = 16  # pieces of every source and output, the end included
SOURCE, TARGET = "en", "de"


class Shape(NamedTuple):
    width: int
    feed_forward: int
    heads: int
    layers: int  # of the encoder, and of the decoder


SHAPES = {"default": Shape(128, 384, 4, 2), "base": Shape(512, 2048, 8, 6)}


class Job(NamedTuple):
    shape: Shape
    vocabulary: bytes
    outputs: np.ndarray  # the ids that the softmax covers
    scratch: Path
    run: RunFolder

    @classmethod
    def of(cls, run: RunFolder, shape: Shape, scratch: Path) -> "Job":
        mask = chosen_checkpoint(run).arrays[VOCABULARY_MASK][-1]
        return cls(shape, Vocabulary.load(run.vocabulary).proto, np.flatnonzero(mask), scratch, run)

    def pairs(self, tokens: int) -> np.ndarray:
        """int32 [source or target, rows, LENGTH]"""
        ids = np.random.default_rng(0).choice(self.outputs[RESERVED:], (2, tokens // LENGTH, LENGTH))
        ids[..., -1] = END
        return ids.astype(np.int32)

    def operations_a_token(self) -> int:
        """In the weight matrices' products of a forward pass, for one source and one target piece."""
        width, hidden, _, layers = self.shape
        return 2 * width * (layers * (12 * width + 4 * hidden) + len(self.outputs))
