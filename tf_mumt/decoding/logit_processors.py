"""Logit processors: they ban the outputs that may not come next. `...` is [batch], or [batch, width]."""

from typing import NamedTuple

import tensorflow as tf

from tf_mumt.decoding.constants import BANNED, LONGEST_PERIOD, LONGEST_STREAKS
from tf_mumt.decoding.stepper import INDEX
from tf_mumt.text.pieces import END, FIRST_PLACEHOLDER, RESERVED


class ReservedPieceFilter(NamedTuple):
    """Bans PAD, UNKNOWN, MASK, and a placeholder that has been used as often as its source has it."""

    left: tf.Tensor  # [..., RESERVED]

    @classmethod
    def start(cls, placeholders: tf.Tensor, may_end: bool = True) -> "ReservedPieceFilter":
        padding = [[0, 0]] * (placeholders.shape.rank - 1) + [[FIRST_PLACEHOLDER, 0]]
        return cls(tf.cast(tf.pad(placeholders, padding) + tf.one_hot(END, RESERVED, int(may_end), 0), INDEX))

    def banned(self) -> tf.Tensor:
        return tf.where(self.left <= 0)

    def after(self, choice: tf.Tensor) -> "ReservedPieceFilter":
        return ReservedPieceFilter(self.left - tf.one_hot(choice, RESERVED, dtype=INDEX))


class RepetitionBlocker(NamedTuple):
    """Bans a phrase from standing three times in a row, and a single piece four times."""

    recent: tf.Tensor  # [..., periods]: the outputs 1, 2, ... steps ago
    streaks: tf.Tensor  # [..., periods]: for how many steps the output has repeated at that distance

    @classmethod
    def start(cls, placeholders: tf.Tensor) -> "RepetitionBlocker":
        zeros = tf.zeros_like(placeholders[..., :1], INDEX) + tf.zeros([LONGEST_PERIOD], INDEX)
        return cls(zeros - 1, zeros)

    def banned(self) -> tf.Tensor:
        loops = tf.where(self.streaks >= LONGEST_STREAKS)
        outputs = tf.gather_nd(self.recent, loops)
        return tf.concat([loops[:, :-1], tf.expand_dims(outputs, 1)], axis=1)

    def after(self, choice: tf.Tensor) -> "RepetitionBlocker":
        choice = tf.expand_dims(choice, -1)
        streaks = tf.where(tf.equal(self.recent, choice), self.streaks + 1, 0)
        return RepetitionBlocker(tf.concat([choice, self.recent[..., :-1]], axis=-1), streaks)


LogitProcessors = tuple[ReservedPieceFilter | RepetitionBlocker, ...]


def process_logits(processors: LogitProcessors, scores: tf.Tensor) -> tf.Tensor:
    """`scores` [..., outputs], with BANNED at each banned output."""
    cells = tf.concat([processor.banned() for processor in processors], axis=0)
    return tf.tensor_scatter_nd_update(scores, cells, tf.fill(tf.shape(cells)[:1], BANNED))


def advance_processors(processors: LogitProcessors, choice: tf.Tensor) -> LogitProcessors:
    return tuple(processor.after(choice) for processor in processors)
