"""Logit processors: they ban the outputs that may not come next. `...` is [batch, width]."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tf_mumt.decoding.constants import BANNED, LONGEST_PERIOD, LONGEST_STREAKS
from tf_mumt.decoding.stepper import INDEX, filled
from tf_mumt.onnx_ops import put_along
from tf_mumt.text.pieces import END, FIRST_PLACEHOLDER, PAD, RESERVED

_RESERVED_IDS = np.arange(RESERVED, dtype=np.int64)


class ReservedPieceFilter(NamedTuple):
    """Bans PAD, UNKNOWN, MASK, and a placeholder that has been used as often as its source has it."""

    left: tf.Tensor  # [..., RESERVED]

    @classmethod
    def start(cls, placeholders: tf.Tensor, may_end: bool = True) -> "ReservedPieceFilter":
        left = tf.pad(placeholders, [[0, 0], [FIRST_PLACEHOLDER, 0]]) + may_end * (_RESERVED_IDS == END)
        return cls(tf.cast(tf.expand_dims(left, 1), INDEX))

    def banned(self) -> tf.Tensor:
        return _where(self.left <= 0, _RESERVED_IDS)

    def after(self, choice: tf.Tensor) -> "ReservedPieceFilter":
        return ReservedPieceFilter(self.left - tf.cast(tf.equal(choice, _RESERVED_IDS), INDEX))


class RepetitionBlocker(NamedTuple):
    """Bans a phrase from standing three times in a row, and a single piece four times."""

    recent: tf.Tensor  # [..., periods]: the outputs 1, 2, ... steps ago
    streaks: tf.Tensor  # [..., periods]: for how many steps the output has repeated at that distance

    @classmethod
    def start(cls, batch: tf.Tensor) -> "RepetitionBlocker":
        return cls(filled([batch, 1, LONGEST_PERIOD], PAD), filled([batch, 1, LONGEST_PERIOD], 0))

    def banned(self) -> tf.Tensor:
        return _where(self.streaks >= LONGEST_STREAKS, self.recent)

    def after(self, choice: tf.Tensor) -> "RepetitionBlocker":
        streaks = _where(tf.equal(self.recent, choice), self.streaks + 1)
        return RepetitionBlocker(tf.concat([choice, self.recent[:, :, :-1]], axis=2), streaks)


# `banned` gives outputs [..., count], with PAD, which is always banned, in the places that it does not need.
LogitProcessors = tuple[ReservedPieceFilter | RepetitionBlocker, ...]


def process_logits(processors: LogitProcessors, scores: tf.Tensor) -> tf.Tensor:
    """`scores` [..., outputs], with BANNED at each banned output."""
    banned = tf.concat([processor.banned() for processor in processors], axis=2)
    return put_along(scores, banned, tf.fill(tf.shape(banned, INDEX), BANNED))


def advance_processors(processors: LogitProcessors, choice: tf.Tensor) -> LogitProcessors:
    """After the outputs `choice` [..., 1]."""
    return tuple(processor.after(choice) for processor in processors)


def _where(condition: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """Elsewhere 0, which is PAD. ONNX Runtime's own Where takes three passes."""
    return tf.cast(condition, INDEX) * values
