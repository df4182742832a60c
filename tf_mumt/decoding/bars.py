"""The outputs that a hypothesis may not take next. Each state has one row a hypothesis."""

from typing import NamedTuple

import tensorflow as tf

from tf_mumt.text.pieces import END, FIRST_PLACEHOLDER, RESERVED

BARRED = -1e9
LONGEST_PERIOD = 16


class Allowance(NamedTuple):
    """Bars PAD, UNKNOWN, MASK, and a placeholder that has been used as often as its source has it."""

    left: tf.Tensor  # [rows, RESERVED]

    @classmethod
    def start(cls, placeholders: tf.Tensor) -> "Allowance":
        special = [[int(piece == END) for piece in range(FIRST_PLACEHOLDER)]]
        return cls(tf.concat([tf.tile(special, [tf.shape(placeholders)[0], 1]), placeholders], axis=1))

    def barred(self) -> tf.Tensor:
        return tf.where(self.left <= 0)

    def after(self, choice: tf.Tensor) -> "Allowance":
        return Allowance(self.left - tf.one_hot(choice, RESERVED, dtype=tf.int32))


class LoopGuard(NamedTuple):
    """Bars a phrase from standing three times in a row, and a single piece four times."""

    recent: tf.Tensor  # [rows, periods]: the outputs 1, 2, ... steps ago
    streaks: tf.Tensor  # [rows, periods]: for how many steps the output has repeated at that distance

    @classmethod
    def start(cls, rows: tf.Tensor) -> "LoopGuard":
        return cls(tf.fill([rows, LONGEST_PERIOD], -1), tf.zeros([rows, LONGEST_PERIOD], tf.int32))

    def barred(self) -> tf.Tensor:
        longest = [max(2 * period - 1, 2) for period in range(1, LONGEST_PERIOD + 1)]
        loops = tf.where(self.streaks >= longest)
        return tf.stack([loops[:, 0], tf.cast(tf.gather_nd(self.recent, loops), tf.int64)], axis=1)

    def after(self, choice: tf.Tensor) -> "LoopGuard":
        choice = choice[:, None]
        streaks = tf.where(tf.equal(self.recent, choice), self.streaks + 1, 0)
        return LoopGuard(tf.concat([choice, self.recent[:, :-1]], axis=1), streaks)


Bars = tuple[Allowance | LoopGuard, ...]


def start_bars(placeholders: tf.Tensor, guard_loops: bool) -> Bars:
    allowance = Allowance.start(placeholders)
    return (allowance, LoopGuard.start(tf.shape(placeholders)[0])) if guard_loops else (allowance,)


def apply_bars(bars: Bars, scores: tf.Tensor) -> tf.Tensor:
    """`scores` [rows, outputs], with BARRED at each barred output."""
    cells = tf.concat([bar.barred() for bar in bars], axis=0)
    return tf.tensor_scatter_nd_update(scores, cells, tf.fill(tf.shape(cells)[:1], BARRED))


def advance_bars(bars: Bars, choice: tf.Tensor) -> Bars:
    return tuple(bar.after(choice) for bar in bars)
