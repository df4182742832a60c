"""Against a real TF Serving on this machine, where one is installed."""

import json
import shutil
import socket
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

import grpc
import pytest
import tensorflow as tf
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

SERVER = shutil.which("tensorflow_model_server")
BATCHING = Path(__file__).parents[3] / "saved_models" / "batching.config"


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


def fetch(url, body=None):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, body and json.dumps(body).encode(), timeout=60) as response:
        return json.load(response)


def wait_until_available(server, url):
    for _ in range(240):
        assert server.poll() is None, "the server ended"
        try:
            if fetch(url)["model_version_status"][0]["state"] == "AVAILABLE":
                return
        except OSError:
            pass
        time.sleep(0.5)
    pytest.fail("the server did not load the model")


@pytest.mark.skipif(SERVER is None, reason="tensorflow_model_server is not on PATH")
def test_a_real_server_gives_the_checkpoints_text_over_rest_and_grpc(version, checkpoint, english):
    grpc_port, rest_port = free_ports()
    url = f"http://127.0.0.1:{rest_port}/v1/models/test"
    flags = [f"--port={grpc_port}", f"--rest_api_port={rest_port}", "--model_name=test"]
    flags += [
        f"--model_base_path={version.parent}",
        "--enable_batching",
        f"--batching_parameters_file={BATCHING}",
    ]
    server = subprocess.Popen([SERVER, *flags])
    try:
        wait_until_available(server, url)
        answer = fetch(
            f"{url}:predict", {"instances": [{"text": text, "target_language": "de"} for text in english]}
        )
        assert [row["translation"] for row in answer["predictions"]] == checkpoint.translate(english, "de")

        with pytest.raises(urllib.error.HTTPError) as refusal:
            fetch(f"{url}:predict", {"instances": [{"text": "cat", "target_language": "xx"}]})
        assert refusal.value.code == 400 and b"Unknown language" in refusal.value.read()

        request = predict_pb2.PredictRequest(model_spec={"name": "test", "signature_name": "greedy"})
        request.inputs["text"].CopyFrom(tf.make_tensor_proto([english[0].encode(), b"caf\xe9"]))
        request.inputs["target_language"].CopyFrom(tf.make_tensor_proto(["fr", "de"]))
        with grpc.insecure_channel(f"127.0.0.1:{grpc_port}", [("grpc.enable_http_proxy", 0)]) as channel:
            response = prediction_service_pb2_grpc.PredictionServiceStub(channel).Predict(request, timeout=60)
        first, _ = response.outputs["translation"].string_val
        assert [first.decode()] == checkpoint.translate(english[:1], "fr", beam=1)
    finally:
        server.kill()
        server.wait()
