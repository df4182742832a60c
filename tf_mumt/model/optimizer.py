"""The optimizer of `mumt train`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeAlias

import keras
import tensorflow as tf

from tf_mumt.layers.linear import read_rows
from tf_mumt.model.muon import muon_steps, wide_shape

FIRST_LOSS_SCALE = 2.0**15
LOSS_SCALE_GROWTH = 2.0 ** (1 / 1000)  # doubles over 1,000 good updates; a bad one halves it
BETA_1, BETA_2, EPSILON = 0.9, 0.98, 1e-8  # Adam's
TABLE = "rows"  # the names of weights
MATRICES = ("query", "key", "value", "out", "expand", "contract", "summary")
MATRIX_RATE, TABLE_RATE = 2.0, 10.0  # times the learning rate
ROW_DECAY, ROW_EPSILON = 0.99, 1e-11
TABLE_WEIGHT_DECAY = 0.1  # of the rows in use; without it, a long run learns rare words' sentences by heart

Gradient: TypeAlias = tf.Tensor | tf.IndexedSlices


@keras.saving.register_keras_serializable("tf_mumt")
class Optimizer(keras.optimizers.Optimizer):
    """Adam, on gradients that are summed over the replicas, then clipped, and skipped if not finite.

    With `muon`, the blocks' matrices take Muon's steps. A table moves only in the rows that have a gradient, with
    one second moment a row. Every other weight has a moving average.

    Keras's `apply` cannot do that: it clips each replica's share and then sums, and it cannot stand in a
    `cond` under a strategy. `LossScaleOptimizer` tests the first replica's share alone.
    """

    def __init__(
        self,
        learning_rate: float = 1e-3,
        global_clipnorm: float = 1.0,
        averaging: float = 0.995,
        muon: bool = False,
        precision: str = "float32",
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, global_clipnorm=global_clipnorm, **kwargs)
        self.averaging, self.muon, self.precision = averaging, muon, precision
        start = keras.initializers.Constant(FIRST_LOSS_SCALE if precision == "float16" else 1.0)
        self.loss_scale = self.add_variable((), start, "float32", name="loss_scale")

    def get_config(self) -> dict[str, Any]:
        own = {"averaging": self.averaging, "muon": self.muon, "precision": self.precision}
        return super().get_config() | own

    def build(self, variables: Sequence[keras.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        # By a slot's name and its weight's place. The momentum of a stack of matrices goes by the first one's.
        self.slots: dict[str, dict[int, keras.Variable]] = {
            name: {} for name in ("mean", "square", "average", "momentum", "row_square")
        }
        stacks = defaultdict(list)
        for place, weight in enumerate(variables):
            if weight.name == TABLE:
                self._add_slot("row_square", place, (weight.shape[0], 2))  # a decaying sum, and its count
                continue
            self._add_slot("average", place, weight.shape).assign(weight)
            if self.muon and weight.name in MATRICES:
                stacks[wide_shape(weight.shape)].append(place)
            else:
                self._add_slot("mean", place, weight.shape)
                self._add_slot("square", place, weight.shape)
        self._stacks = tuple(map(tuple, stacks.values()))
        for shape, places in stacks.items():
            count = sum(variables[place].shape[:-2].num_elements() for place in places)
            self._add_slot("momentum", places[0], (count, *shape))

    def _add_slot(self, name: str, place: int, shape: Any) -> keras.Variable:
        self.slots[name][place] = self.add_variable(shape, dtype="float32", name=f"{name}_{place}")
        return self.slots[name][place]

    def finalize_variable_values(self, variables: Sequence[keras.Variable]) -> None:
        """`fit` ends with the averages, which are what a run translates with."""
        for place, average in self.slots["average"].items():
            variables[place].assign(average)

    def scale_loss(self, loss: tf.Tensor) -> tf.Tensor:
        return loss * self.loss_scale.value

    def apply(self, grads: Sequence[Gradient], trainable_variables: Sequence[keras.Variable]) -> None:
        """Every replica gets the same summed gradients, and updates its own copy of each variable."""
        gradients = list(map(_with_distinct_rows, sum_over_replicas(list(grads)), trainable_variables))
        scale = tf.convert_to_tensor(self.loss_scale.value)
        norm = tf.linalg.global_norm(gradients) / scale
        finite = tf.math.is_finite(norm)
        weights = [each.value for each in trainable_variables]

        factor = tf.minimum(self.global_clipnorm / norm, 1.0) / scale
        dtype = "bfloat16" if self.precision == "bfloat16" else "float32"
        by_muon = {  # replicas cannot exchange anything inside a `cond`
            places: muon_steps(
                [gradients[each] * factor for each in places], self.slots["momentum"][places[0]].value, dtype
            )
            for places in self._stacks
        }

        def update() -> None:
            rate = tf.convert_to_tensor(self.learning_rate)
            for place, squares in self.slots["row_square"].items():
                _update_rows(trainable_variables[place], squares, gradients[place], factor, rate * TABLE_RATE)
            for places, (momentum, steps) in by_muon.items():
                tf.raw_ops.AssignVariableOp(
                    resource=self.slots["momentum"][places[0]].value.handle, value=momentum
                )
                for place, step in zip(places, steps, strict=True):
                    _descend(weights[place], rate * MATRIX_RATE, step)
            self._update_by_adam(weights, gradients, factor, rate)
            # Early averages forget sooner than Keras's, which would lag through most of a short run.
            pull = tf.maximum(1 - self.averaging, 9 / tf.cast(self.iterations + 10, tf.float32))
            for place, average in self.slots["average"].items():
                _descend(average.value, pull, average.value - weights[place])

        tf.cond(finite, update, lambda: None)
        self.assign_add(self.iterations, finite)
        if self.precision == "float16":
            self.assign(self.loss_scale, tf.maximum(scale * tf.where(finite, LOSS_SCALE_GROWTH, 0.5), 1.0))

    def _update_by_adam(
        self, weights: list[tf.Variable], gradients: list[Gradient], factor: tf.Tensor, rate: tf.Tensor
    ) -> None:
        count = tf.cast(self.iterations + 1, tf.float32)
        constants = {
            "lr": rate,
            "beta1": tf.constant(BETA_1),
            "beta2": tf.constant(BETA_2),
            "beta1_power": BETA_1**count,
            "beta2_power": BETA_2**count,
            "epsilon": tf.constant(EPSILON),
        }
        for place, mean in self.slots["mean"].items():
            # Keras's `update_step` gives the same in a dozen passes over memory. This works in place.
            tf.raw_ops.ResourceApplyAdam(
                var=weights[place].handle,
                m=mean.value.handle,
                v=self.slots["square"][place].value.handle,
                grad=gradients[place] * factor,
                **constants,
            )


def _descend(variable: tf.Variable, rate: tf.Tensor, step: tf.Tensor) -> None:
    tf.raw_ops.ResourceApplyGradientDescent(var=variable.handle, alpha=rate, delta=step)


def _with_distinct_rows(gradient: Gradient, weight: keras.Variable) -> Gradient:
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    rows, places = tf.unique(gradient.indices)
    shape = [tf.size(rows), weight.shape[1]]
    return tf.IndexedSlices(tf.scatter_nd(places[:, None], gradient.values, shape), rows)


def _update_rows(
    table: keras.Variable,
    squares: keras.Variable,
    gradient: tf.IndexedSlices,
    factor: tf.Tensor,
    rate: tf.Tensor,
) -> None:
    rows, values = gradient.indices, gradient.values
    square = tf.reduce_mean(values * values, axis=1) * factor**2
    # A row's average forgets only when the row is used.
    sums = ROW_DECAY * read_rows(squares, rows) + tf.stack([square, tf.ones_like(square)], axis=1)
    tf.raw_ops.ResourceScatterUpdate(resource=squares.value.handle, indices=rows, updates=sums)
    sizes = rate * factor * tf.math.rsqrt(sums[:, :1] / sums[:, 1:] + ROW_EPSILON)
    steps = values * sizes + rate * TABLE_WEIGHT_DECAY * read_rows(table, rows)
    tf.raw_ops.ResourceScatterSub(resource=table.value.handle, indices=rows, updates=steps)


def dense(gradient: Gradient) -> tf.Tensor:
    """TensorFlow's own conversion is far slower."""
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    indices = tf.cast(gradient.indices, tf.int64)[:, None]
    return tf.scatter_nd(indices, gradient.values, tf.cast(gradient.dense_shape, tf.int64))


def apply_gradients(
    optimizer: keras.optimizers.Optimizer, gradients: list[Gradient], variables: Sequence[keras.Variable]
) -> None:
    """A stock optimizer clips each replica's share before it sums them, so the first replica's is the whole."""
    if not isinstance(optimizer, Optimizer):
        is_first = tf.equal(tf.distribute.get_replica_context().replica_id_in_sync_group, 0)
        gradients = [dense(each) * tf.cast(is_first, tf.float32) for each in sum_over_replicas(gradients)]
    optimizer.apply(gradients, variables)


def sum_over_replicas(tensors: list[Any]) -> list[Any]:
    """Of a table's gradient, they exchange only the rows that they used."""
    replicas = tf.distribute.get_replica_context()
    if replicas.num_replicas_in_sync == 1:
        return tensors
    return replicas.all_reduce(tf.distribute.ReduceOp.SUM, tensors)
