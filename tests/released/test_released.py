"""Each folder here was written by the released commit that names it, from the demo's sample."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tf_mumt import Translator
from tf_mumt.cli.main import main
from tf_mumt.config.loading import load_config
from tf_mumt.runs.checkpoints import newest_first, read_checkpoint
from tf_mumt.runs.folder import RunFolder

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/outputs.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "moved")


def outputs_of(release):
    return json.loads((release / "outputs.json").read_text(encoding="utf-8"))


def assert_translates_as_released(model, release):
    translator, outputs = Translator.load(model), outputs_of(release)
    texts = outputs["texts"]
    for to, stored in outputs["translations"].items():
        assert translator.translate(texts, to) == stored["beam"]
        assert translator.translate(texts, to, beam=1) == stored["greedy"]
        assert translator.score(texts, stored["beam"], to) == pytest.approx(stored["scores"], abs=1e-3)


@pytest.mark.parametrize("model", ["run", "export"])
def test_a_released_model_translates_as_it_did(release, model):
    assert_translates_as_released(release / model, release)


def test_a_released_run_exports(release, monkeypatch):
    # The stored outputs are a stricter check than the export's own, which would load it once more.
    monkeypatch.setattr("tf_mumt.export.saved_model.publish.check_answers", lambda *_: [])
    assert main(["export", str(release / "run"), "--out", str(release / "new")]) == 0
    assert_translates_as_released(release / "new", release)


def test_a_released_run_resumes_from_its_original_config_as_it_did(release):
    stored, run = outputs_of(release)["resumed"], RunFolder(release / "run")
    config = release / "corpus" / "config.yaml"
    assert main(["train", str(config), f"--run={run.path}", f"--set=train.steps={stored['step']}"]) == 0
    checkpoint = read_checkpoint(newest_first(run)[0])
    assert (checkpoint.state["step"], checkpoint.state["positions"]) == (stored["step"], stored["positions"])
    assert not any("convolution" in name for name in checkpoint.arrays)
    resumed = load_config(run.config)
    assert (resumed.model.convolution, resumed.train.softmax_samples) == (False, 0)
    weights = checkpoint.arrays["weight/embedding/languages"]
    np.testing.assert_allclose(weights, stored["language_embeddings"], atol=1e-4)
