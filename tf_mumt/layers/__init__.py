"""Attention layers that also work alone, in any Keras model on the TensorFlow backend."""

from tf_mumt.layers.attention import FullAttention
from tf_mumt.layers.linformer import LinformerAttention
from tf_mumt.layers.projection import SequenceProjection

__all__ = ["FullAttention", "LinformerAttention", "SequenceProjection"]
