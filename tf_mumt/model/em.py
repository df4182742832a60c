"""M-UNMT's training step: back-translate (E), then one gradient update (M)."""

import base64
from collections.abc import Callable
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf

from tf_mumt.config.settings import Config
from tf_mumt.decoding.greedy import Chooser, greedy, likeliest
from tf_mumt.decoding.limits import placeholder_counts
from tf_mumt.decoding.sampling import quick_sampler
from tf_mumt.decoding.stepper import take_rows
from tf_mumt.layers.dropout import Dropout, no_dropout, seeded_dropout
from tf_mumt.layers.linear import quick_gradients
from tf_mumt.layers.output import Sample
from tf_mumt.layers.packing import Packing
from tf_mumt.model.batch import Batch, StepInput, trimmed
from tf_mumt.model.encoder_decoder import decoded_mask, decoder_input
from tf_mumt.model.fitting import TrainableModel
from tf_mumt.model.objectives import DIRECT
from tf_mumt.model.optimizer import TABLE, Gradient, apply_gradients, dense, sum_over_replicas
from tf_mumt.model.precision import decoding_precision
from tf_mumt.runs.keras_file import KERAS_FORMAT, KerasFile
from tf_mumt.text.pieces import PAD

SAMPLING_TEMPERATURE = 0.8


def latent_limits(source: tf.Tensor, max_length: int) -> tf.Tensor:
    """Tighter than a translation's: one row that runs on holds up the whole step."""
    lengths = tf.reduce_sum(tf.cast(tf.not_equal(source, PAD), tf.int32), axis=1)
    return tf.minimum(lengths * 3 // 2 + 5, max_length)


def _accumulated(of_part: Callable[[Any], list[Gradient]], parts: int) -> list[Gradient]:
    """Gradient accumulation: the sums over all parts, with one part in memory at a time."""
    first = of_part(0)
    if parts == 1:
        return first

    def added(a: Gradient, b: Gradient) -> Gradient:
        if not isinstance(a, tf.IndexedSlices):
            return tf.ensure_shape(a + b, a.shape)
        values, indices = (tf.concat(each, 0) for each in ([a.values, b.values], [a.indices, b.indices]))
        return tf.IndexedSlices(values, indices, a.dense_shape)

    def add(part: tf.Tensor, sums: list[Gradient]) -> tuple[tf.Tensor, list[Gradient]]:
        return part + 1, list(map(added, sums, of_part(part)))

    return tf.while_loop(lambda part, _: part < parts, add, (1, first), parallel_iterations=1)[1]


def _dense_unless_table(gradient: Gradient, weight: keras.Variable) -> Gradient:
    """An embedding's gradient is its rows alone until here."""
    return gradient if weight.name == TABLE else dense(gradient)


@keras.saving.register_keras_serializable("tf_mumt")
class EMModel(TrainableModel):
    """The network with its training step. `vocabulary` is the SentencePiece model, which is saved with it."""

    def __init__(
        self, settings: Config, vocabulary: bytes, vocabulary_mask: np.ndarray, **kwargs: Any
    ) -> None:
        super().__init__(settings, vocabulary_mask, **kwargs)
        self.vocabulary = vocabulary

    def get_config(self) -> dict[str, Any]:
        paths: Any = {"data": True, "train": {"start_from"}}  # they stay on the machine that trained
        return super().get_config() | {
            "format": KERAS_FORMAT,
            "settings": self.run_config.model_dump(mode="json", exclude=paths),
            "vocabulary": base64.b64encode(self.vocabulary).decode(),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        saved = KerasFile.of(config)
        common = {name: config[name] for name in ("name", "trainable", "dtype")}
        return cls(saved.config, saved.vocabulary.proto, decoded_mask(config["vocabulary_mask"]), **common)

    def train_step(self, data: StepInput) -> dict[str, tf.Tensor]:
        """One EM update, for `fit` and `mumt train` alike. Under a strategy, `data` has this replica's rows."""
        batch, weights, seed, sampled = data
        parts, variables = self.run_config.train.accumulation, self.trainable_weights
        replica = tf.cast(tf.distribute.get_replica_context().replica_id_in_sync_group, tf.int32)

        def losses_and_gradients(part: tf.Tensor | int) -> list[Gradient]:
            completed = self.e_step(batch.shard(part, parts))
            own_seed = seed + tf.cast(replica * parts + part, tf.int64) * [0, 1 << 40]
            drop = seeded_dropout(self.settings.dropout or 0.0, own_seed)
            with tf.GradientTape() as tape, quick_gradients():
                loss, losses = self.loss_terms(completed, weights, sampled, drop)
                scaled = self.optimizer.scale_loss(loss)
            return [loss, losses, *map(_dense_unless_table, tape.gradient(scaled, variables), variables)]

        loss, losses, *gradients = _accumulated(losses_and_gradients, parts)
        apply_gradients(self.optimizer, gradients, variables)  # the M-step
        return self._logs(loss, losses)

    def test_step(self, data: StepInput) -> dict[str, tf.Tensor]:
        whole = Sample.whole(self.vocabulary_mask)
        return self._logs(*self.loss_terms(self.e_step(data.batch), data.weights, whole, no_dropout))

    def e_step(self, batch: Batch) -> Batch:
        """The batch with each source that has a `via` translated into it, with no dropout and no gradient."""
        latent_languages = tf.unique(batch.via[tf.not_equal(batch.via, DIRECT)]).y

        def padded(ids: tf.Tensor) -> tf.Tensor:
            return tf.pad(ids, [[0, 0], [0, self.max_length - tf.shape(ids)[1]]])

        def translate_into(index: tf.Tensor, sources: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            language = latent_languages[index]
            rows = tf.where(tf.equal(batch.via, language))
            y = self._latents(trimmed(tf.gather_nd(batch.source, rows)), language)
            return index + 1, tf.tensor_scatter_nd_update(sources, rows, padded(y))

        _, sources = tf.while_loop(
            lambda index, _: index < tf.size(latent_languages),
            translate_into,
            (0, padded(batch.source)),
            shape_invariants=(tf.TensorShape([]), tf.TensorShape([None, None])),
        )
        return batch._replace(source=tf.stop_gradient(trimmed(sources)))

    def _latents(self, x: tf.Tensor, language: tf.Tensor) -> tf.Tensor:
        """Each posterior's mode, or a draw from it."""
        choose: Chooser = likeliest
        if self.run_config.train.e_step == "sample":
            updates = tf.cast(self.optimizer.iterations if self.compiled else 0, tf.int64)
            choose = quick_sampler(x, tf.stack([self.run_config.seed, updates]), SAMPLING_TEMPERATURE)
        with decoding_precision(self):
            stepper = self.stepper(x, language)
            return greedy(stepper, latent_limits(x, self.max_length), placeholder_counts(x), choose)

    def loss_terms(
        self, batch: Batch, weights: tf.Tensor, sampled: Sample, drop: Dropout
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """These rows' part of the sum over terms of weight × NLL / pieces, and of each term's NLL / pieces."""
        encoded = self.encode(batch.source, batch.language, drop, counted=batch.target)
        packing = Packing(tf.not_equal(batch.target, PAD))
        offsets, sample_weights, objectives = take_rows(
            (batch.offset, batch.sample_weight, batch.objective), packing.rows
        )
        previous, positions = packing.pack(decoder_input(batch.target)), packing.columns + offsets
        decoded, _ = self.decode(encoded, previous, positions, batch.language, packing, drop)
        nll, smoothed = self.output_layer.cross_entropy(
            decoded,
            batch.target,
            batch.language,
            Sample(*sampled),
            self.run_config.train.label_smoothing or 0.0,
        )
        weights = tf.concat([weights, list(self.own_objectives.values())], 0)
        loss = tf.reduce_sum(smoothed * sample_weights * tf.gather(weights, objectives))
        return loss, tf.math.unsorted_segment_sum(nll * sample_weights, objectives, len(self.objectives))

    def _logs(self, loss: tf.Tensor, losses: tf.Tensor) -> dict[str, tf.Tensor]:
        """The step's loss and each objective's NLL a piece, over all replicas."""
        (summed,) = sum_over_replicas([tf.concat([[loss], losses], 0)])
        names = "loss", *self.objectives
        return dict(zip(names, tf.unstack(summed, len(names)), strict=True))
