"""Batches for tuning: the run's old data, and now and then the corrections."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tf_mumt.config.settings import Config
from tf_mumt.config.train import Objective
from tf_mumt.data.encoded import EncodedCorpus, encode_corpus
from tf_mumt.languages import Direction
from tf_mumt.model.batch import Batch
from tf_mumt.runs.folder import RunFolder
from tf_mumt.smt.system import Rows
from tf_mumt.text.spans import protect_row
from tf_mumt.training.batches.drawing import Batches
from tf_mumt.training.batches.prepared import PreparedCorpus, PreparedData

PASSES = 12  # over the corrections, spread over the budget; more would only teach them by heart
EVERY = 3  # updates, at most


def encode_corrections(
    run: RunFolder, config: Config, old: PreparedData, pairs: Mapping[Direction, Rows]
) -> PreparedData:
    """Their target vocabularies are the old ones and more. The manifest does not list them: it is of the old text."""
    corpora, mask = [], old.vocabulary_mask.copy()
    for direction, rows in pairs.items():
        name, languages = (
            ".".join(["corrections", *direction]),
            [config.languages.index(tag) for tag in direction],
        )
        protected = [protect_row(row, old.vocabulary.marks_numbers) for row in rows]
        used, _ = encode_corpus(run.encoded / name, [protected], old.vocabulary, 2, config.model.max_length)
        mask[languages] |= used
        if used.any():
            corpora.append(
                PreparedCorpus(name, "parallel", tuple(languages), EncodedCorpus(run.encoded / name, 2))
            )
    return replace(old, corpora=corpora, vocabulary_mask=mask)


class Replay(Batches):
    def __init__(self, old: PreparedData, corrections: PreparedData, config: Config) -> None:
        mask = corrections.vocabulary_mask
        super().__init__(PreparedData([*old.corpora, *corrections.corpora], mask, old.vocabulary), config)
        self._old, self._corrections = Batches(old, config), Batches(corrections, config)
        self._pieces = corrections.pieces
        self.progress = 0.0

    def draw(
        self, step: int, weights: Mapping[Objective, float], positions: dict[str, int]
    ) -> tuple[Batch, int]:
        drawn = positions.get("corrections", 0)
        if step % EVERY or drawn >= PASSES * self._pieces * np.clip(self.progress, 1e-6, 1):
            return self._old.draw(step, weights, positions)
        batch, pieces = self._corrections.draw(step, {"supervised": 1.0}, positions)
        positions["corrections"] = drawn + pieces
        return batch, pieces
