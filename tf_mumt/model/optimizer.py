"""The optimizer of `mumt train`."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

FIRST_LOSS_SCALE = 2.0**15
LOSS_SCALE_GROWTH = 2.0 ** (1 / 1000)  # doubles over 1,000 good updates; a bad one halves it


@keras.saving.register_keras_serializable("tf_mumt")
class FusedAdam(keras.optimizers.Adam):
    """Keras's Adam and moving average, applied by TensorFlow's fused kernels.

    Keras's own `apply` clips each replica's gradients before it adds them up, so its result depends on the
    devices. This one adds first, then clips, and skips an update that is not finite.
    """

    def __init__(
        self,
        learning_rate: float = 1e-3,
        global_clipnorm: float = 1.0,
        ema_momentum: float = 0.995,
        dynamic_loss_scale: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(
            learning_rate,
            beta_2=0.98,
            epsilon=1e-8,
            global_clipnorm=global_clipnorm,
            use_ema=True,
            ema_momentum=ema_momentum,
            name=name,
        )
        self.dynamic_loss_scale = dynamic_loss_scale
        start = keras.initializers.Constant(FIRST_LOSS_SCALE if dynamic_loss_scale else 1.0)
        self.loss_scale = self.add_variable((), start, "float32", name="loss_scale")

    def get_config(self) -> dict[str, Any]:
        config = super().get_config()
        kept = {key: config[key] for key in ("learning_rate", "global_clipnorm", "ema_momentum", "name")}
        return {**kept, "dynamic_loss_scale": self.dynamic_loss_scale}

    def build(self, variables: Sequence[keras.Variable]) -> None:
        if not self.built:
            super().build(variables)
            self.restart_averages(variables)

    def slots(self, name: str) -> list[keras.Variable]:
        """Each weight's `momentum`, `velocity` or `average`."""
        return [variable for variable in self.variables if variable.name.endswith(f"_{name}")]

    def restart_averages(self, weights: Sequence[keras.Variable]) -> None:
        with tf.init_scope():
            for average, weight in zip(self.slots("average"), weights, strict=True):
                average.assign(weight.numpy())

    def scale_loss(self, loss: tf.Tensor) -> tf.Tensor:
        return loss * self.loss_scale.value

    def apply(self, grads: Sequence[tf.Tensor], trainable_variables: Sequence[keras.Variable]) -> None:
        """Every replica gets the same summed gradients, and updates its own copy of each variable."""
        self.build(trainable_variables)
        gradients = sum_over_replicas(list(grads))
        scale = tf.convert_to_tensor(self.loss_scale.value)
        norm = tf.linalg.global_norm(gradients) / scale
        finite = tf.math.is_finite(norm)
        factor = tf.where(finite, tf.minimum(self.global_clipnorm / norm, 1.0) / scale, 0.0)
        count = tf.cast(self.iterations.value + 1, tf.float32)
        # A skipped update is one with no gradient, no rate and decays of 1.
        rate, beta_1, beta_2, pull = (
            tf.where(finite, value, skipped)
            for value, skipped in (
                (tf.convert_to_tensor(self.learning_rate), 0.0),
                (self.beta_1, 1.0),
                (self.beta_2, 1.0),
                (tf.maximum(1 - self.ema_momentum, 9 / (count + 9)), 0.0),  # early averages forget sooner
            )
        )
        powers = {"beta1_power": self.beta_1**count, "beta2_power": self.beta_2**count}
        slots = (self.slots(name) for name in ("momentum", "velocity", "average"))
        for gradient, *variables in zip(gradients, trainable_variables, *slots, strict=True):
            weight, momentum, velocity, average = (variable.value for variable in variables)
            tf.raw_ops.ResourceApplyAdam(
                var=weight.handle,
                m=momentum.handle,
                v=velocity.handle,
                lr=rate,
                beta1=beta_1,
                beta2=beta_2,
                epsilon=self.epsilon,
                grad=tf.math.multiply_no_nan(gradient, factor),
                **powers,
            )
            tf.raw_ops.ResourceApplyGradientDescent(var=average.handle, alpha=pull, delta=average - weight)
        iterations = self.iterations.value
        tf.raw_ops.AssignAddVariableOp(resource=iterations.handle, value=tf.cast(finite, iterations.dtype))
        if self.dynamic_loss_scale:
            scale = tf.maximum(scale * tf.where(finite, LOSS_SCALE_GROWTH, 0.5), 1.0)
            tf.raw_ops.AssignVariableOp(resource=self.loss_scale.value.handle, value=scale)


def sum_over_replicas(tensors: list[tf.Tensor]) -> list[tf.Tensor]:
    replicas = tf.distribute.get_replica_context()
    if replicas.num_replicas_in_sync == 1:
        return tensors
    return replicas.all_reduce(tf.distribute.ReduceOp.SUM, tensors)
