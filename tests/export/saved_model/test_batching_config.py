import re
from pathlib import Path

from tf_mumt.translation.limits import REQUEST_BYTES, REQUEST_TEXTS, TEXT_BYTES

BATCHING = Path(__file__).parents[3] / "saved_models" / "batching.config"


def test_the_server_takes_every_allowed_request_and_joins_none_past_the_limit():
    settings = dict(re.findall(r"^(\w+) \{ value: (\w+) \}$", BATCHING.read_text(), re.MULTILINE))
    batch = int(settings["max_execution_batch_size"])
    assert settings["enable_large_batch_splitting"] == "true"
    assert batch * TEXT_BYTES <= REQUEST_BYTES
    assert REQUEST_TEXTS <= int(settings["max_batch_size"]) <= batch * int(settings["max_enqueued_batches"])
