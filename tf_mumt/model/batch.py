"""What one update is given, and what it reports."""

from typing import Any, NamedTuple

import tensorflow as tf

from tf_mumt.config.train import OBJECTIVES
from tf_mumt.layers.output import Sample
from tf_mumt.text.pieces import PAD


class Batch(NamedTuple):
    """The examples of all terms together, one a row, as NumPy arrays or tensors."""

    source: Any  # int32 [rows, length]
    target: Any  # int32 [rows, length]
    language: Any  # int32 [rows], the target's
    via: Any  # int32 [rows], the latent language or DIRECT
    offset: Any  # int32 [rows]
    objective: Any  # int32 [rows], an index into OBJECTIVES
    # float32 [rows]: 1 / (latent languages × the term's target pieces in the whole update). Since it is worked
    # out before the rows are sharded over workers, replicas and accumulation, their losses simply add up.
    sample_weight: Any

    def shard(self, index: tf.Tensor | int, shards: int) -> "Batch":
        """Every `shards`-th row, starting with row `index`."""
        if shards == 1:
            return self
        rows = Batch(*(column[index::shards] for column in self))
        return rows._replace(source=trimmed(rows.source), target=trimmed(rows.target))


_IDS, _COLUMN = tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None], tf.int32)
BATCH_SPEC = Batch(_IDS, _IDS, _COLUMN, _COLUMN, _COLUMN, _COLUMN, tf.TensorSpec([None]))


class StepInput(NamedTuple):
    batch: Batch
    weights: Any  # float32 [objectives]
    seed: Any  # int64 [2]: the run's seed and the step
    sampled: Sample  # for this step's softmax


_SAMPLE_SPEC = Sample(tf.TensorSpec([None, None], tf.int64), tf.TensorSpec([None, None]))
STEP_SPEC = StepInput(
    BATCH_SPEC, tf.TensorSpec([len(OBJECTIVES)]), tf.TensorSpec([2], tf.int64), _SAMPLE_SPEC
)


class StepResult(NamedTuple):
    loss: Any  # the weighted sum, with label smoothing
    losses: Any  # float32 [objectives]: each term's NLL a piece
    applied: Any  # False if the update was skipped as not finite


def trimmed(ids: tf.Tensor) -> tf.Tensor:
    """Without the columns that hold only padding, though never without all."""
    used = tf.reduce_sum(tf.cast(tf.reduce_any(tf.not_equal(ids, PAD), axis=0), tf.int32))
    return ids[:, : tf.maximum(used, 1)]
