"""M-UNMT's training step: back-translate (E), then one gradient update (M)."""

import base64
from collections.abc import Callable, Iterator
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf

from tf_mumt.config.settings import Config
from tf_mumt.config.train import OBJECTIVES
from tf_mumt.decoding.greedy import greedy
from tf_mumt.decoding.limits import placeholder_counts
from tf_mumt.decoding.stepper import take_rows
from tf_mumt.errors import refuse_later_format
from tf_mumt.layers.dropout import Dropout, no_dropout, seeded_dropout
from tf_mumt.layers.linear import quick_gradients
from tf_mumt.layers.output import Sample
from tf_mumt.layers.packing import Packing
from tf_mumt.model.batch import STEP_SPEC, Batch, StepInput, trimmed
from tf_mumt.model.encoder_decoder import EncoderDecoder, decoded_mask, decoder_input
from tf_mumt.model.objectives import DIRECT
from tf_mumt.model.optimizer import TABLE, Gradient, sum_over_replicas
from tf_mumt.model.precision import decoding_precision
from tf_mumt.text.pieces import PAD

KERAS_FORMAT = 2  # of a saved model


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
    """An embedding's gradient is its rows alone until here. TensorFlow's own conversion is far slower."""
    if not isinstance(gradient, tf.IndexedSlices) or weight.name == TABLE:
        return gradient
    indices = tf.cast(gradient.indices, tf.int64)[:, None]
    return tf.scatter_nd(indices, gradient.values, tf.cast(gradient.dense_shape, tf.int64))


def _logs(loss: tf.Tensor, losses: tf.Tensor) -> dict[str, tf.Tensor]:
    """The step's loss and each objective's NLL a piece, over all replicas."""
    (summed,) = sum_over_replicas([tf.concat([[loss], losses], 0)])
    return dict(zip(("loss", *OBJECTIVES), tf.unstack(summed, 1 + len(OBJECTIVES)), strict=True))


@keras.saving.register_keras_serializable("tf_mumt")
class EMModel(EncoderDecoder):
    """The network with its training step. `vocabulary` is the SentencePiece model, which is saved with it."""

    def __init__(
        self, settings: Config, vocabulary: bytes, vocabulary_mask: np.ndarray, **kwargs: Any
    ) -> None:
        super().__init__(settings.model, vocabulary_mask, **kwargs)
        self.run_config = settings
        self.vocabulary = vocabulary
        self.train_function: Callable | None = None
        self.test_function: Callable | None = None
        self.objective_means = [keras.metrics.Mean(name, "float32") for name in OBJECTIVES]

    def get_config(self) -> dict[str, Any]:
        paths: Any = {"data": True, "train": {"start_from"}}  # they stay on the machine that trained
        return super().get_config() | {
            "format": KERAS_FORMAT,
            "settings": self.run_config.model_dump(mode="json", exclude=paths),
            "vocabulary": base64.b64encode(self.vocabulary).decode(),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        config = dict(config)
        refuse_later_format("The model", config.pop("format"), KERAS_FORMAT)
        return cls(
            Config.model_validate(config.pop("settings")),
            base64.b64decode(config.pop("vocabulary")),
            decoded_mask(config.pop("vocabulary_mask")),
            **config,
        )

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
        self.optimizer.apply(gradients, variables)  # the M-step
        return _logs(loss, losses)

    def test_step(self, data: StepInput) -> dict[str, tf.Tensor]:
        whole = Sample.whole(self.vocabulary_mask)
        return _logs(*self.loss_terms(self.e_step(data.batch), data.weights, whole, no_dropout))

    def e_step(self, batch: Batch) -> Batch:
        """Each posterior's mode in place of the source: greedy, with no dropout and no gradient."""
        latent_languages = tf.unique(batch.via[tf.not_equal(batch.via, DIRECT)]).y

        def padded(ids: tf.Tensor) -> tf.Tensor:
            return tf.pad(ids, [[0, 0], [0, self.max_length - tf.shape(ids)[1]]])

        def translate_into(index: tf.Tensor, sources: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            language = latent_languages[index]
            rows = tf.where(tf.equal(batch.via, language))
            x = trimmed(tf.gather_nd(batch.source, rows))
            limits = latent_limits(x, self.max_length)
            with decoding_precision(self):
                y = greedy(self.stepper(x, language), limits, placeholder_counts(x))
            return index + 1, tf.tensor_scatter_nd_update(sources, rows, padded(y))

        _, sources = tf.while_loop(
            lambda index, _: index < tf.size(latent_languages),
            translate_into,
            (0, padded(batch.source)),
            shape_invariants=(tf.TensorShape([]), tf.TensorShape([None, None])),
        )
        return batch._replace(source=tf.stop_gradient(trimmed(sources)))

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
        loss = tf.reduce_sum(smoothed * sample_weights * tf.gather(weights, objectives))
        return loss, tf.math.unsorted_segment_sum(nll * sample_weights, objectives, len(OBJECTIVES))

    def make_train_function(self, force: bool = False) -> None:
        if not self.optimizer.built:  # or the step would be traced twice
            self.optimizer.build(self.trainable_weights)
        if force or self.train_function is None:
            self.train_function = self._traced_once(self.train_step)

    def make_test_function(self, force: bool = False) -> None:
        if force or self.test_function is None:
            self.test_function = self._traced_once(self.test_step)

    def _traced_once(self, step: Callable) -> Callable:
        """Keras would trace again for each dimension that it sees change, and a trace takes seconds."""

        def with_means(data: StepInput) -> dict[str, tf.Tensor]:
            logs = step(data)
            for metric in self.metrics:  # the history holds their results
                if (value := logs.get(metric.name)) is not None:
                    metric.update_state(value, tf.not_equal(value, 0))  # 0 stands for a term with no rows
            return logs

        traced = tf.function(with_means, input_signature=[STEP_SPEC], autograph=False)

        def run(batches: Iterator[StepInput]) -> dict[str, tf.Tensor]:
            for _ in range(self.steps_per_execution):
                logs = (with_means if self.run_eagerly else traced)(StepInput(*next(batches)))
            return logs

        return run
