import subprocess
import sys

import pytest

from tf_mumt import Translator
from tf_mumt.cli.main import main
from tf_mumt.config.loading import load_config, recipe_names
from tf_mumt.config.mistakes import setting_keys
from tf_mumt.config.model import ModelConfig
from tf_mumt.config.train import TrainConfig
from tf_mumt.files.lines import read_lines
from tf_mumt.runs.folder import RunFolder
from tf_mumt.text.normalizing import normalize
from tf_mumt.text.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("data.monolingual.de={folder}/absent.de", "absent.de"),
        ("data.monolingual.de={folder}/empty.de", "empty.de"),
        ("data.monolingual.es={folder}/mono.de", "'es'"),
        ("train.step=5", "train.steps"),
        ("model.heads=3", "model.heads"),
        ("model.linformer={{places: [decoder], projection: pooled}}", "model.linformer.places"),
        ("train.start_from={folder}/absent", "absent is not a run"),
    ],
)
def test_a_mistake_is_refused_in_one_message_and_leaves_no_run(bench, setting, named, capsys):
    (bench.folder / "empty.de").write_text("\n")
    assert bench.train("refused", setting.format(folder=bench.folder)) == 2
    printed = capsys.readouterr().err
    assert named in printed and printed.count("mumt: ") == 1
    assert not (bench.folder / "refused").exists()


def test_a_stage_with_nothing_to_learn_from_is_refused(bench, capsys):
    assert (
        bench.train("refused", "data.parallel=[]", "train.stages=[{name: x, objectives: {supervised: 1}}]")
        == 2
    )
    assert "nothing to learn from" in capsys.readouterr().err


def test_a_detached_launch_reports_a_refusal(bench, capsys):
    assert (
        main([*bench.words("detached", [f"data.monolingual.de={bench.folder}/absent.de"]), "--detach"]) == 2
    )
    assert "absent.de" in capsys.readouterr().err


def test_help_imports_no_tensorflow():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tf_mumt", "--help"], capture_output=True
    )
    assert b"translate" in result.stdout and b"tf_mumt.cli" in result.stderr
    assert b"tensorflow" not in result.stderr


@pytest.mark.parametrize("recipe", recipe_names())
def test_every_recipe_loads(bench, recipe):
    assert load_config(bench.config, [f"recipe={recipe}"]).languages == ("en", "fr", "de")


def test_the_tour_shows_every_setting():
    from importlib.resources import files

    tour = files("tf_mumt_configs").joinpath("tour.yaml").read_text()
    assert [key for key in setting_keys() if f"{key.rpartition('.')[2]}:" not in tour] == []


def test_the_tour_shows_the_defaults():
    assert load_config("tour").train == TrainConfig(minutes=10) and load_config("tour").model == ModelConfig()


def test_the_paper_recipe_trains_and_a_poor_model_is_named_in_the_log(bench):
    assert bench.train("paper", "recipe=paper", "train.steps=4") == 0
    losses = {name for event in bench.events("paper", "progress") for name in event["losses"]}
    assert losses == {"mass", "supervised", "back_translation", "cross_translation"}
    warnings = [event["message"] for event in bench.events("paper", "log") if event["level"] == "warning"]
    assert any("en→de" in warning and "the model" in warning for warning in warnings)  # after four updates


@pytest.mark.slow
def test_a_long_paragraph_goes_whole_through_em_and_the_export(bench, demo_corpus, tmp_path):
    paragraphs = {}
    for tag in ("en", "fr", "de"):
        lines = list(read_lines(demo_corpus / f"mono.{tag}"))
        paragraphs[tag] = [" ".join(lines[start : start + 50]) for start in range(0, 200, 50)]
        (tmp_path / tag).write_text("\n".join(paragraphs[tag]))
    data = f"data={{monolingual: {{en: {tmp_path}/en, de: {tmp_path}/de}}}}"
    stages = "train.stages=[{name: first, objectives: {lexicon: 1}}, {name: EM, objectives: {back_translation: 1}}]"
    assert (
        bench.train("documents", "recipe=documents", "languages=[en, de]", data, stages, "train.steps=2") == 0
    )
    run = bench.run("documents")
    assert "back_translation" in bench.events("documents", "progress")[-1]["losses"]
    (ids,) = Vocabulary.load(run.vocabulary).encode(paragraphs["en"][:1])
    assert 500 < len(ids) <= 1024

    assert main(["export", str(run.path), "--out", str(tmp_path / "export"), "--engine=network"]) == 0
    whole, exported = (Translator.load(path) for path in (run.path, tmp_path / "export"))
    (found,) = exported.alternatives(paragraphs["en"][:1], "de", n=1, beam=1)[0]
    assert [found.text] == whole.translate(paragraphs["en"][:1], "de", beam=1, engine="network")
    by_sentence = whole.translate(
        list(read_lines(demo_corpus / "mono.en"))[:2], "de", beam=1, engine="network"
    )
    assert not found.text.startswith(" ".join(by_sentence))


@pytest.mark.slow
@pytest.mark.parametrize("fourteen_languages", ["model-written"], indirect=True)
def test_fourteen_languages_train_export_and_survive_their_vocabulary(fourteen_languages, tmp_path):
    files = fourteen_languages
    config = tmp_path / "ntrex.yaml"
    config.write_text(
        f"languages: [{', '.join(files)}]\n"
        f"data: {{monolingual: {{{', '.join(f'{tag}: {path}' for tag, path in files.items())}}}}}\n"
        "model: {width: 16, encoder_layers: 1, decoder_layers: 1, max_length: 32, lexicon_bias: false}\n"
        # No lexicon objective: phrase tables for fourteen languages would take minutes.
        "train: {steps: 4, evaluations: 1, stages: [{name: EM, objectives: {mass: 1, back_translation: 1}}]}\n"
        "distribute: {replicas: 1}\n"
    )
    assert main(["train", str(config), "--run", str(tmp_path / "run")]) == 0
    assert main(["export", str(tmp_path / "run"), "--out", str(tmp_path / "export")]) == 0
    assert len(Translator.load(tmp_path / "export").languages) == 14
    vocabulary = Vocabulary.load(RunFolder(tmp_path / "run").vocabulary)
    for path in files.values():
        lines = normalize(list(read_lines(path)))
        assert len(lines) >= 64 and vocabulary.decode(vocabulary.encode(lines)) == lines
