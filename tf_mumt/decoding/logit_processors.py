"""The outputs that a hypothesis may not take next. `...` is [batch], or [batch, width] in a beam."""

from typing import NamedTuple

import tensorflow as tf

from tf_mumt.text.pieces import END, FIRST_PLACEHOLDER, RESERVED

BARRED = -1e9
LONGEST_PERIOD = 16


class Allowance(NamedTuple):
    """Bars PAD, UNKNOWN, MASK, and a placeholder that has been used as often as its source has it."""

    left: tf.Tensor  # [..., RESERVED]

    @classmethod
    def start(cls, placeholders: tf.Tensor, may_end: bool = True) -> "Allowance":
        padding = [[0, 0]] * (placeholders.shape.rank - 1) + [[FIRST_PLACEHOLDER, 0]]
        return cls(tf.pad(placeholders, padding) + tf.one_hot(END, RESERVED, int(may_end), 0))

    def barred(self) -> tf.Tensor:
        return tf.where(self.left <= 0)

    def after(self, choice: tf.Tensor) -> "Allowance":
        return Allowance(self.left - tf.one_hot(choice, RESERVED, dtype=tf.int32))


class LoopGuard(NamedTuple):
    """Bars a phrase from standing three times in a row, and a single piece four times."""

    recent: tf.Tensor  # [..., periods]: the outputs 1, 2, ... steps ago
    streaks: tf.Tensor  # [..., periods]: for how many steps the output has repeated at that distance

    @classmethod
    def start(cls, placeholders: tf.Tensor) -> "LoopGuard":
        zeros = tf.zeros_like(placeholders[..., :1]) + tf.zeros([LONGEST_PERIOD], tf.int32)
        return cls(zeros - 1, zeros)

    def barred(self) -> tf.Tensor:
        longest = [max(2 * period - 1, 2) for period in range(1, LONGEST_PERIOD + 1)]
        loops = tf.where(self.streaks >= longest)
        outputs = tf.cast(tf.gather_nd(self.recent, loops), tf.int64)
        return tf.concat([loops[:, :-1], tf.expand_dims(outputs, 1)], axis=1)

    def after(self, choice: tf.Tensor) -> "LoopGuard":
        choice = tf.expand_dims(choice, -1)
        streaks = tf.where(tf.equal(self.recent, choice), self.streaks + 1, 0)
        return LoopGuard(tf.concat([choice, self.recent[..., :-1]], axis=-1), streaks)


Bars = tuple[Allowance | LoopGuard, ...]


def apply_bars(bars: Bars, scores: tf.Tensor) -> tf.Tensor:
    """`scores` [..., outputs], with BARRED at each barred output."""
    cells = tf.concat([bar.barred() for bar in bars], axis=0)
    return tf.tensor_scatter_nd_update(scores, cells, tf.fill(tf.shape(cells)[:1], BARRED))


def advance_bars(bars: Bars, choice: tf.Tensor) -> Bars:
    return tuple(bar.after(choice) for bar in bars)
