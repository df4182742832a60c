"""The SavedModel: the translation graph, and the signatures that a server offers over it."""

from pathlib import Path

import tensorflow as tf

from tf_mumt.inference.backends.saved_model import IDENTIFY
from tf_mumt.inference.limits import DEFAULT_BATCH_SIZE, DEFAULT_BEAM

Outputs = dict[str, tf.Tensor]


def serving_signatures(graph: tf.Module) -> dict[str, tf.types.experimental.PolymorphicFunction]:
    """Every input and output has one entry a row, so a server can join requests into batches."""

    def beam(text: tf.Tensor, target_language: tf.Tensor) -> Outputs:
        return _best(*graph.beam(text, target_language, DEFAULT_BATCH_SIZE, DEFAULT_BEAM, 1, IDENTIFY))

    def greedy(text: tf.Tensor, target_language: tf.Tensor) -> Outputs:
        return _best(*graph.greedy(text, target_language, DEFAULT_BATCH_SIZE, IDENTIFY))

    def score(text: tf.Tensor, target_language: tf.Tensor, translation: tf.Tensor) -> Outputs:
        return {"score": graph.score(text, target_language, DEFAULT_BATCH_SIZE, translation)}

    request = [tf.TensorSpec([None], tf.string, name) for name in ("text", "target_language", "translation")]
    signatures = {
        "serving_default": tf.function(beam, input_signature=request[:2], autograph=False),
        "greedy": tf.function(greedy, input_signature=request[:2], autograph=False),
    }
    if hasattr(graph, "score"):
        signatures["score"] = tf.function(score, input_signature=request, autograph=False)
    return signatures


def _best(translations: tf.Tensor, scores: tf.Tensor) -> Outputs:
    return {"translation": translations[:, 0], "score": scores[:, 0]}


def save_graph(graph: tf.Module, folder: Path) -> None:
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(graph, str(folder), serving_signatures(graph), options)
