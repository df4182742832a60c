"""The SavedModel: the translation graph, and the signatures that a server offers over it."""

from collections.abc import Callable
from pathlib import Path

import tensorflow as tf

from tf_mumt.export.saved_model.memory import MemoryGraph
from tf_mumt.translation.backends.saved_model import IDENTIFY
from tf_mumt.translation.limits import DEFAULT_BATCH_SIZE, DEFAULT_BEAM

Outputs = dict[str, tf.Tensor]


def serving_signatures(
    graph: tf.Module, memory: MemoryGraph | None = None
) -> dict[str, tf.types.experimental.PolymorphicFunction]:
    """Every input and output has one entry a row, so a server can join requests into batches."""

    def best(function: Callable, *settings: int) -> Callable[[tf.Tensor, tf.Tensor], Outputs]:
        def search(text: tf.Tensor, target_language: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            translations, scores = function(text, target_language, DEFAULT_BATCH_SIZE, *settings, IDENTIFY)
            return translations[:, 0], scores[:, 0]

        def answer(text: tf.Tensor, target_language: tf.Tensor) -> Outputs:
            found = memory.around(search, text, target_language) if memory else search(text, target_language)
            return {"translation": found[0], "score": found[1]}

        return answer

    beam, greedy = best(graph.beam, DEFAULT_BEAM, 1), best(graph.greedy)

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


def save_graph(graph: tf.Module, folder: Path, memory: MemoryGraph | None = None) -> None:
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(graph, str(folder), serving_signatures(graph, memory), options)
