"""Each folder here was written by the released commit that names it, from the demo's sample.

Only the folder's own path was taken out of the runs. 629816c was asked for a shortlist of 64 common pieces, since
it makes none for so small a vocabulary. Its export and its lite file are of the improved run.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tf_mumt import Translator
from tf_mumt.cli.main import main
from tf_mumt.config.loading import load_config
from tf_mumt.evaluation.scores import score
from tf_mumt.export.contents import Contents
from tf_mumt.export.lite.publish import NOTABLE_CHANGE
from tf_mumt.runs.checkpoints import newest_first, read_checkpoint
from tf_mumt.runs.folder import RunFolder

HERE = Path(__file__).parent
OUTPUTS = {path.parent.name: json.loads(path.read_bytes()) for path in sorted(HERE.glob("*/outputs.json"))}
MODELS = [(commit, name) for commit, outputs in OUTPUTS.items() for name in outputs["models"]]


def moved(commit, tmp_path):
    return shutil.copytree(HERE / commit, tmp_path / "moved")


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def assert_translates_as_released(model, commit, name, engines=None):
    translator, texts = Translator.load(model), OUTPUTS[commit]["texts"]
    # The first release cut a sentence only past max_length. These leave a translation too little room.
    cut = {0, 4, 8, 13} if (commit, name) == ("9060eaf", "run") else ()
    for engine, by_language in OUTPUTS[commit]["models"][name].items():
        for to, stored in by_language.items() if engine in (engines or [engine]) else ():
            for search, options in (("beam", {}), ("greedy", {"beam": 1})):
                found = translator.translate(texts, to, engine=engine, **options)
                assert all(found[row] for row in cut)
                assert found == [
                    found[row] if row in cut else text for row, text in enumerate(stored[search])
                ]
            assert translator.score(texts, stored["beam"], to) == pytest.approx(stored["scores"], abs=1e-3)


def assert_translates_as_sifted(model, commit, run):
    """The phrases lose what one sentence alone has, so they may choose other words. The network is as it was."""
    export, console, texts = (
        Translator.load(model),
        Contents.of_run(run).translator(),
        OUTPUTS[commit]["texts"],
    )
    for to, stored in OUTPUTS[commit]["models"]["run"]["auto"].items():
        found = export.translate(texts, to)
        assert found == console.translate(texts, to)
        assert score(found, stored["beam"], to).chrf > 85
        assert export.score(texts, stored["beam"], to) == pytest.approx(stored["scores"], abs=1e-3)


@pytest.mark.parametrize(("commit", "name"), MODELS)
def test_a_released_model_translates_as_it_did_and_is_only_read(commit, name, tmp_path):
    release = moved(commit, tmp_path)
    assert_translates_as_released(release / name, commit, name)
    assert contents(release) == contents(HERE / commit)


@pytest.mark.parametrize("commit", OUTPUTS)
def test_a_released_run_exports(commit, tmp_path, monkeypatch):
    # The stored outputs are a stricter check than the export's own, which would load it once more.
    monkeypatch.setattr("tf_mumt.export.saved_model.publish.check_answers", lambda *_: [])
    release = moved(commit, tmp_path)
    assert main(["export", str(release / "run"), "--out", str(release / "new")]) == 0
    if (run := RunFolder.open(release / "run")).phrases.exists():
        assert_translates_as_sifted(release / "new", commit, run)
    else:
        assert_translates_as_released(release / "new", commit, "run", ["auto"])
    assert contents(release / "run") == contents(HERE / commit / "run")


@pytest.mark.slow
def test_a_released_keras_file_exports_as_a_lite_file(tmp_path):
    outputs, lite = OUTPUTS["629816c"], tmp_path / "own.mumt"
    assert main(["export", str(HERE / "629816c" / "model.keras"), "--out", str(lite)]) == 0
    for to, stored in outputs["models"]["model.keras"]["auto"].items():
        scores = Translator.load(lite).score(outputs["texts"], stored["beam"], to)
        assert scores == pytest.approx(stored["scores"], abs=NOTABLE_CHANGE)  # its weights are rounded


@pytest.mark.parametrize("commit", OUTPUTS)
def test_a_released_run_resumes_from_its_original_config_as_it_did(commit, tmp_path):
    release = moved(commit, tmp_path)
    stored, run = OUTPUTS[commit]["resumed"], RunFolder(release / "run")
    config, before = release / "corpus" / "config.yaml", load_config(run.config)
    assert main(["train", str(config), f"--run={run.path}", f"--set=train.steps={stored['step']}"]) == 0
    checkpoint = read_checkpoint(newest_first(run)[0])
    assert (checkpoint.state["step"], checkpoint.state["positions"]) == (stored["step"], stored["positions"])
    has_convolution = commit != "9060eaf"
    assert any("convolution" in name for name in checkpoint.arrays) == has_convolution
    resumed = load_config(run.config)
    assert resumed.model.convolution == has_convolution
    assert resumed.train.softmax_samples == (before.train.softmax_samples if has_convolution else 0)
    weights = checkpoint.arrays["weight/embedding/languages"]
    np.testing.assert_allclose(weights, stored["language_embeddings"], atol=1e-4)
