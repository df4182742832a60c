"""The optimizer of `mumt train`."""

from collections.abc import Sequence

import keras
import tensorflow as tf

FIRST_LOSS_SCALE = 2.0**15
LOSS_SCALE_GROWTH = 2.0 ** (1 / 1000)  # doubles over 1,000 good updates; a bad one halves it


class ClippedAdam(keras.optimizers.Adam):
    """Keras's Adam, on gradients that are summed over the replicas, then clipped, and skipped if not finite.

    Keras's `apply` cannot do that: it clips each replica's share and then sums, and it cannot stand in a
    `cond` under a strategy. `LossScaleOptimizer` tests the first replica's share alone.
    """

    def __init__(
        self,
        learning_rate: float = 1e-3,
        global_clipnorm: float = 1.0,
        ema_momentum: float = 0.995,
        dynamic_loss_scale: bool = False,
    ) -> None:
        super().__init__(
            learning_rate,
            beta_2=0.98,
            epsilon=1e-8,
            global_clipnorm=global_clipnorm,
            use_ema=True,
            ema_momentum=ema_momentum,
        )
        self.dynamic_loss_scale = dynamic_loss_scale
        start = keras.initializers.Constant(FIRST_LOSS_SCALE if dynamic_loss_scale else 1.0)
        self.loss_scale = self.add_variable((), start, "float32", name="loss_scale")

    def build(self, variables: Sequence[keras.Variable]) -> None:
        if not self.built:
            super().build(variables)
            for average, weight in zip(self.slots("average"), variables, strict=True):
                average.assign(weight)

    def slots(self, name: str) -> list[keras.Variable]:
        """Each weight's `momentum`, `velocity` or `average`."""
        return [variable for variable in self.variables if variable.name.endswith(f"_{name}")]

    def scale_loss(self, loss: tf.Tensor) -> tf.Tensor:
        return loss * self.loss_scale.value

    def apply(self, grads: Sequence[tf.Tensor], trainable_variables: Sequence[keras.Variable]) -> None:
        """Every replica gets the same summed gradients, and updates its own copy of each variable."""
        gradients = sum_over_replicas(list(grads))
        scale = tf.convert_to_tensor(self.loss_scale.value)
        norm = tf.linalg.global_norm(gradients) / scale
        finite = tf.math.is_finite(norm)

        def update() -> None:
            factor = tf.minimum(self.global_clipnorm / norm, 1.0) / scale
            # Early averages forget sooner than Keras's, which would lag through most of a short run.
            pull = tf.maximum(1 - self.ema_momentum, 9 / tf.cast(self.iterations + 10, tf.float32))
            count = tf.cast(self.iterations + 1, tf.float32)
            constants = {
                "lr": tf.convert_to_tensor(self.learning_rate),
                "beta1": tf.constant(self.beta_1),
                "beta2": tf.constant(self.beta_2),
                "beta1_power": self.beta_1**count,
                "beta2_power": self.beta_2**count,
                "epsilon": tf.constant(self.epsilon),
            }
            slots = map(self.slots, ("momentum", "velocity", "average"))
            for gradient, *variables in zip(gradients, trainable_variables, *slots, strict=True):
                weight, mean, square, average = (each.value for each in variables)
                # Keras's `update_step` gives the same in a dozen passes over memory. These work in place.
                tf.raw_ops.ResourceApplyAdam(
                    var=weight.handle, m=mean.handle, v=square.handle, grad=gradient * factor, **constants
                )
                tf.raw_ops.ResourceApplyGradientDescent(
                    var=average.handle, alpha=pull, delta=average - weight
                )

        tf.cond(finite, update, lambda: None)
        self.assign_add(self.iterations, finite)
        if self.dynamic_loss_scale:
            self.assign(self.loss_scale, tf.maximum(scale * tf.where(finite, LOSS_SCALE_GROWTH, 0.5), 1.0))


def sum_over_replicas(tensors: list[tf.Tensor]) -> list[tf.Tensor]:
    replicas = tf.distribute.get_replica_context()
    if replicas.num_replicas_in_sync == 1:
        return tensors
    return replicas.all_reduce(tf.distribute.ReduceOp.SUM, tensors)
