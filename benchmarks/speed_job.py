"""The work that every contestant gets: one plain Transformer with random weights, and lines of one length."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tf_mumt.config.loading import load_config
from tf_mumt.files.lines import read_lines
from tf_mumt.runs.checkpoints import AVERAGE, chosen_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text import cutting
from tf_mumt.text.pieces import END, PAD, RESERVED
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.preparing.lexicon import LexiconCounts

LENGTH = 16  # pieces of every source and output, the end included
COMMON = 512  # pieces of the shortlist, beside the candidates of the run's lexicon
SOURCE, TARGET = "en", "de"
cutting.GROWTH = 1  # `max_length` is LENGTH here, and a source would be halved to leave its translation room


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
    shortlist: Shortlist  # for (SOURCE, TARGET), both with the target's
    lines: list[str]
    scratch: Path

    @classmethod
    def of(cls, run: RunFolder, data: Path, shape: Shape, lines: int, scratch: Path) -> "Job":
        vocabulary = Vocabulary.load(run.vocabulary)
        text = [line for line in read_lines(data / f"mono.{SOURCE}.gz") if not any(map(str.isdigit, line))]
        fitting = [
            line
            for line, ids in zip(text, vocabulary.encode(text), strict=True)
            if len(ids) == LENGTH - 1 and "." not in line[:-1]
        ]
        arrays, target = chosen_checkpoint(run).arrays, load_config(run.config).languages.index(TARGET)
        lexicon = LexiconCounts.among(arrays, AVERAGE)
        rows = slice(target * vocabulary.size, (target + 1) * vocabulary.size)
        priorities = np.where(np.arange(vocabulary.size) < RESERVED, np.inf, lexicon.log_unigrams[rows])
        common, likely = np.sort(np.argsort(-priorities)[:COMMON]), lexicon.candidates[rows]
        likely = np.where(arrays["writable"][target][likely] & ~np.isin(likely, common), likely, PAD)
        shortlist = Shortlist(*(np.stack([part] * 2).astype(np.int32) for part in (common, likely)))
        outputs = np.flatnonzero(arrays["writable"][target])
        return cls(shape, vocabulary.proto, outputs, shortlist, fitting[:lines], scratch)

    @property
    def lite_file(self) -> Path:
        """The run's own."""
        return self.scratch / "run.mumt"

    def lite_arrays(self, convolution: bool) -> Path:
        return self.scratch / f"random-{convolution}.npz"

    def requests(self, batch: int) -> Iterator[list[str]]:
        """All lines at once or, with a batch of 1, each in turn."""
        return cycle([self.lines] if batch > 1 else ([line] for line in self.lines))

    def pairs(self, tokens: int) -> np.ndarray:
        """int32 [source or target, rows, LENGTH]"""
        ids = np.random.default_rng(0).choice(self.outputs[RESERVED:], (2, tokens // LENGTH, LENGTH))
        ids[..., -1] = END
        return ids.astype(np.int32)

    def operations_a_token(self) -> int:
        """In the weight matrices' products of a forward pass, for one source and one target piece."""
        width, hidden, _, layers = self.shape
        return 2 * width * (layers * (12 * width + 4 * hidden) + len(self.outputs))
