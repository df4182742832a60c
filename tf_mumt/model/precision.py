"""The precision in which the E-step decodes."""

from collections.abc import Iterator
from contextlib import contextmanager

import keras
import tensorflow as tf

from tf_mumt.model.encoder_decoder import EncoderDecoder

WIDEST_IN_FLOAT32 = 256


@contextmanager
def decoding_precision(model: EncoderDecoder) -> Iterator[None]:
    """float32 for a narrow model on a CPU, where products of a few rows are slower in 16 bits."""
    small = model.settings.width <= WIDEST_IN_FLOAT32 and not tf.config.get_visible_devices("GPU")
    policies = [(layer, layer.dtype_policy) for layer in _layers(model)] if small else []
    for layer, _ in policies:
        layer.dtype_policy = "float32"
    try:
        yield
    finally:
        for layer, policy in policies:
            layer.dtype_policy = policy


def _layers(layer: keras.layers.Layer) -> Iterator[keras.layers.Layer]:
    yield layer
    for sublayer in layer.sublayers() if hasattr(layer, "sublayers") else ():
        yield from _layers(sublayer)
