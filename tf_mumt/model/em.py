"""M-UNMT's training step: back-translate (E), then one gradient update (M)."""

from typing import Any

import numpy as np
import tensorflow as tf

from tf_mumt.config.model import ModelConfig
from tf_mumt.config.train import OBJECTIVES, TrainConfig
from tf_mumt.decoding.greedy import greedy
from tf_mumt.decoding.limits import placeholder_counts
from tf_mumt.layers.dropout import seeded_dropout
from tf_mumt.model.batch import Batch, StepInput, StepResult, trimmed
from tf_mumt.model.cross_entropy import cross_entropy
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.model.objectives import DIRECT
from tf_mumt.model.optimizer import AveragedAdam
from tf_mumt.text.pieces import PAD


def latent_limits(source: tf.Tensor, max_length: int) -> tf.Tensor:
    """Tighter than a translation's: one row that runs on holds up the whole step."""
    lengths = tf.reduce_sum(tf.cast(tf.not_equal(source, PAD), tf.int32), axis=1)
    return tf.minimum(lengths * 3 // 2 + 5, max_length)


class EMModel(EncoderDecoder):
    def __init__(
        self, settings: ModelConfig, vocabulary_mask: np.ndarray, train: TrainConfig, **kwargs: Any
    ) -> None:
        super().__init__(settings, vocabulary_mask, **kwargs)
        self.accumulation = train.accumulation
        self.label_smoothing = train.label_smoothing
        self.optimizer = AveragedAdam(
            self._learned(), train.clip_norm, train.averaging, scale_loss=self.compute_dtype == "float16"
        )

    def _learned(self) -> dict[str, tf.Variable]:
        return {name: weight.value for name, weight in self.named_weights().items() if weight.trainable}

    def train_step(self, data: StepInput) -> StepResult:
        """One update from this replica's rows and those of all the others. Run it with `strategy.run`."""
        replicas = tf.distribute.get_replica_context()
        first_part = tf.cast(replicas.replica_id_in_sync_group, tf.int32) * self.accumulation

        def sums_of_part(part: tf.Tensor | int) -> list[tf.Tensor]:
            batch = self.e_step(data.batch.shard(part, self.accumulation))
            seed = data.seed + tf.cast(first_part + part, tf.int64) * [0, 1 << 40]
            with tf.GradientTape() as tape:
                loss, losses = self.loss_terms(batch, data.weights, seed)
                scaled = loss * self.optimizer.loss_scale
            gradients = tape.gradient(scaled, list(self._learned().values()))
            return [loss, losses, *map(tf.convert_to_tensor, gradients)]

        def add_part(part: tf.Tensor, sums: list[tf.Tensor]) -> tuple[tf.Tensor, list[tf.Tensor]]:
            more = sums_of_part(part)
            return part + 1, [tf.ensure_shape(a + b, a.shape) for a, b in zip(sums, more, strict=True)]

        if self.accumulation == 1:
            sums = sums_of_part(0)
        else:
            shapes = [[], [len(OBJECTIVES)], *(weight.shape for weight in self._learned().values())]
            start = (0, [tf.zeros(shape) for shape in shapes])
            _, sums = tf.while_loop(
                lambda part, _: part < self.accumulation, add_part, start, parallel_iterations=1
            )
        if replicas.num_replicas_in_sync > 1:
            sums = replicas.all_reduce(tf.distribute.ReduceOp.SUM, sums)
        loss, losses, *gradients = sums
        return StepResult(loss, losses, self.optimizer.apply(gradients, loss, data.learning_rate))

    def e_step(self, batch: Batch) -> Batch:
        """Each posterior's mode in place of the source: greedy, with no dropout and no gradient."""
        latent_languages = tf.unique(batch.via[tf.not_equal(batch.via, DIRECT)]).y

        def padded(ids: tf.Tensor) -> tf.Tensor:
            return tf.pad(ids, [[0, 0], [0, self.max_length - tf.shape(ids)[1]]])

        def translate_into(index: tf.Tensor, sources: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            language = latent_languages[index]
            rows = tf.where(tf.equal(batch.via, language))
            x = trimmed(tf.gather_nd(batch.source, rows))
            y = greedy(self.stepper(x, language), latent_limits(x, self.max_length), placeholder_counts(x))
            return index + 1, tf.tensor_scatter_nd_update(sources, rows, padded(y))

        _, sources = tf.while_loop(
            lambda index, _: index < tf.size(latent_languages),
            translate_into,
            (0, padded(batch.source)),
            shape_invariants=(tf.TensorShape([]), tf.TensorShape([None, None])),
        )
        return batch._replace(source=tf.stop_gradient(trimmed(sources)))

    def loss_terms(self, batch: Batch, weights: tf.Tensor, seed: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """These rows' part of the sum over terms of weight × NLL / pieces, and of each term's NLL / pieces."""
        drop = seeded_dropout(self.settings.dropout or 0.0, seed)
        encoded = self.encode(batch.source, drop)
        states, packing, _ = self.decode(encoded, batch.target, batch.language, batch.offset, drop)
        per_piece = (
            states,
            packing.pack(batch.target),
            tf.gather(batch.sample_weight, packing.rows),
            tf.gather(batch.objective, packing.rows),
        )
        languages = tf.gather(batch.language, packing.rows)
        groups = zip(
            *(tf.dynamic_partition(x, languages, self.language_count) for x in per_piece), strict=True
        )
        loss, losses = tf.zeros([]), tf.zeros([len(OBJECTIVES)])
        for language, (state, label, sample_weight, objective) in enumerate(groups):
            nll, smoothed = self._cross_entropy(state, label, language)
            loss += tf.reduce_sum(smoothed * sample_weight * tf.gather(weights, objective))
            losses += tf.math.unsorted_segment_sum(nll * sample_weight, objective, len(OBJECTIVES))
        return loss, losses

    def _cross_entropy(
        self, states: tf.Tensor, labels: tf.Tensor, language: int
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Over one language's pieces: plain, and with label smoothing."""
        _, rows = self.output_layer(language)
        labels = tf.gather(np.cumsum(self.vocabulary_mask[language], dtype=np.int32) - 1, labels)
        nll = cross_entropy(states, rows, labels)
        if not self.label_smoothing:
            return nll, nll
        # The mean logit is the state times the mean row, which saves a pass over all the logits.
        rows = tf.cast(rows, tf.float32)
        margin = tf.cast(states, tf.float32) * (tf.gather(rows, labels) - tf.reduce_mean(rows, axis=0))
        return nll, nll + self.label_smoothing * tf.reduce_sum(margin, axis=1)
