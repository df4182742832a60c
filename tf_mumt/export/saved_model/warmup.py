"""Requests in the form that TF Serving replays when it loads a version: a TFRecord file of PredictionLogs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import tensorflow as tf
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

WARMUP = Path("assets.extra/tf_serving_warmup_requests")
# Nothing from the corpora. Whatever its language, this text runs every part of the graph.
WARMUP_TEXTS = ["A short line.", "It costs 12,50 at https://example.org/shop. Ask {name}! \U0001f642", ""]


class Request(NamedTuple):
    signature: str
    inputs: dict[str, list[str]]


def requests_for(texts: Sequence[str], languages: Sequence[str], scoring: bool = True) -> list[Request]:
    """Each text into each language, through each signature."""
    rows = {
        "text": [text for text in texts for _ in languages],
        "target_language": list(languages) * len(texts),
    }
    searches = [Request("serving_default", rows), Request("greedy", rows)]
    return [*searches, Request("score", {**rows, "translation": rows["text"]})] if scoring else searches


def write_requests(path: Path, requests: Sequence[Request]) -> None:
    with tf.io.TFRecordWriter(str(path)) as writer:
        for signature, inputs in requests:
            log = PredictionLog()
            log.predict_log.request.model_spec.signature_name = signature
            for name, values in inputs.items():
                log.predict_log.request.inputs[name].CopyFrom(tf.make_tensor_proto(values, tf.string))
            writer.write(log.SerializeToString())
