from pathlib import Path

import pytest

from tf_mumt.config.loading import load_config
from tf_mumt.runs.folder import RunFolder
from tf_mumt.training.batches.prepared import open_prepared
from tf_mumt.training.distribute import precision
from tf_mumt.training.preparing.sizing import sized_from_data

RELEASED = Path(__file__).parents[2] / "released" / "629816c"


@pytest.mark.parametrize(
    ("flags", "gpus", "settings", "expected"),
    [
        ("avx2 avx512_bf16", 0, [], "bfloat16"),
        ("avx2 avx512f", 0, [], "float32"),
        (None, 0, [], "float32"),
        ("avx2 avx512_bf16", 1, [], "float32"),
        ("avx2 avx512_bf16", 0, ["train.precision=float32"], "float32"),
    ],
)
def test_precision_follows_the_processor_unless_set(tmp_path, monkeypatch, flags, gpus, settings, expected):
    monkeypatch.setattr(precision, "PROCESSOR", tmp_path / "cpuinfo")
    if flags:
        precision.PROCESSOR.write_text(f"flags\t: {flags}\n")
    config = load_config(RELEASED / "corpus" / "config.yaml", ["train.precision=", *settings])
    sized = sized_from_data(config, open_prepared(RunFolder(RELEASED / "run")), 1, gpus)
    assert sized.train.precision == expected
