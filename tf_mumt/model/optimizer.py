"""Adam with clipping, loss scaling and a moving average of the weights.

Keras's optimizers clip before the all-reduce, and cannot skip an update under a strategy. Here every replica
gets the same reduced gradients and applies them to its own copies with one fused op a weight.
"""

from collections.abc import Mapping, Sequence

import tensorflow as tf

BETA_1, BETA_2, EPSILON = 0.9, 0.98, 1e-8
FIRST_LOSS_SCALE = 2.0**15
LOSS_SCALE_GROWTH = 2.0 ** (1 / 1000)  # doubles over 1,000 good updates; a bad one halves it


class AveragedAdam:
    def __init__(
        self, weights: Mapping[str, tf.Variable], clip_norm: float, averaging: float, scale_loss: bool
    ) -> None:
        self._weights = dict(weights)
        self._clip_norm = clip_norm
        self._averaging = averaging
        self._scale_loss = scale_loss
        self.updates = tf.Variable(0, dtype=tf.int64, trainable=False)
        self.loss_scale = tf.Variable(FIRST_LOSS_SCALE if scale_loss else 1.0, trainable=False)
        self.means, self.squares, self.averages = (
            {name: tf.Variable(start(weight), trainable=False) for name, weight in weights.items()}
            for start in (tf.zeros_like, tf.zeros_like, tf.identity)
        )

    def named_variables(self) -> dict[str, tf.Variable]:
        slots = {"mean": self.means, "square": self.squares, "average": self.averages}
        named = {f"{slot}/{name}": each for slot, group in slots.items() for name, each in group.items()}
        return {**named, "updates": self.updates, "loss_scale": self.loss_scale}

    def apply(self, gradients: Sequence[tf.Tensor], loss: tf.Tensor, learning_rate: tf.Tensor) -> tf.Tensor:
        """One update from gradients of the scaled loss, or none if anything is not finite. Says which."""
        scale = tf.convert_to_tensor(self.loss_scale)
        norm = tf.linalg.global_norm(gradients) / scale
        finite = tf.math.is_finite(norm) & tf.math.is_finite(loss)
        factor = tf.where(finite, tf.minimum(self._clip_norm / norm, 1.0) / scale, 0.0)
        count = tf.cast(self.updates + 1, tf.float32)
        # A skipped update is one with no gradient, no rate and decays of 1.
        rate, beta_1, beta_2, pull = (
            tf.where(finite, value, skipped)
            for value, skipped in (
                (learning_rate, 0.0),
                (BETA_1, 1.0),
                (BETA_2, 1.0),
                (tf.maximum(1 - self._averaging, 9 / (count + 9)), 0.0),
            )
        )
        powers = {"beta1_power": BETA_1**count, "beta2_power": BETA_2**count}
        for (name, weight), gradient in zip(self._weights.items(), gradients, strict=True):
            tf.raw_ops.ResourceApplyAdam(
                var=weight.handle,
                m=self.means[name].handle,
                v=self.squares[name].handle,
                lr=rate,
                beta1=beta_1,
                beta2=beta_2,
                epsilon=EPSILON,
                grad=tf.math.multiply_no_nan(gradient, factor),
                **powers,
            )
            average = self.averages[name]
            tf.raw_ops.ResourceApplyGradientDescent(var=average.handle, alpha=pull, delta=average - weight)
        tf.raw_ops.AssignAddVariableOp(resource=self.updates.handle, value=tf.cast(finite, tf.int64))
        if self._scale_loss:
            scale = tf.maximum(scale * tf.where(finite, LOSS_SCALE_GROWTH, 0.5), 1.0)
            tf.raw_ops.AssignVariableOp(resource=self.loss_scale.handle, value=scale)
        return finite
