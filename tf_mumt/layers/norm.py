from typing import Any

import keras
import tensorflow as tf

from tf_mumt.layers.linear import read
from tf_mumt.onnx_ops import onnx_op

EPSILON = 1e-6


@onnx_op("RMSNormalization", epsilon=EPSILON)
def _normalised(x: tf.Tensor, scale: tf.Tensor) -> tf.Tensor:
    return keras.ops.rms_normalization(x, scale, epsilon=EPSILON)


@keras.saving.register_keras_serializable("tf_mumt")
class RMSNorm(keras.layers.Layer):
    """It computes in float32, and gives its input's type."""

    def __init__(self, width: int, **kwargs: Any) -> None:
        super().__init__(autocast=False, **kwargs)
        self.scale = self.add_weight(name="scale", shape=(width,), initializer="ones", autocast=False)
        self.built = True

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "width": self.scale.shape[0]}

    def call(self, x: tf.Tensor) -> tf.Tensor:
        return _normalised(x, read(self.scale, tf.float32))
