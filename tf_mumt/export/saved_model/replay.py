"""A stranger to the project: `python replay.py VERSION ANSWERS REQUESTS...`.

Loads a version into a session, as TF Serving does, runs files of PredictionLogs and writes their outputs as
JSON. It cannot import tf_mumt, so it succeeds only if the SavedModel needs nothing of ours.
"""

import json
import sys
from pathlib import Path


def replay(version: str, answers: str, *request_files: str) -> None:
    import tensorflow as tf
    import tensorflow_text  # noqa: F401 (registers the ops that TF Serving links)
    from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

    outputs = []
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        signatures = tf.compat.v1.saved_model.loader.load(session, ["serve"], version).signature_def
        for file in request_files:
            for record in tf.compat.v1.io.tf_record_iterator(file):
                request = PredictionLog.FromString(record).predict_log.request
                signature = signatures[request.model_spec.signature_name]
                feeds = {
                    signature.inputs[key].name: tf.make_ndarray(value)
                    for key, value in request.inputs.items()
                }
                fetched = session.run({key: value.name for key, value in signature.outputs.items()}, feeds)
                outputs.append({key: value.tolist() for key, value in fetched.items()})
    Path(answers).write_text(json.dumps(outputs, default=bytes.decode))


if __name__ == "__main__":
    sys.modules["tf_mumt"] = None  # type: ignore[assignment]
    replay(*sys.argv[1:])
