import json
import shlex
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import tensorflow as tf
from google.protobuf import text_format
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from tests.translation.copier import Copier, config, vocabulary
from tf_mumt import Translator
from tf_mumt.errors import ModelError, MumtError
from tf_mumt.export.contents import Contents
from tf_mumt.export.result import FailedCheck
from tf_mumt.export.saved_model.checks import check_answers, check_ops
from tf_mumt.export.saved_model.commands import serving_commands
from tf_mumt.export.saved_model.graph import build_graph
from tf_mumt.export.saved_model.ops import graph_ops, linked_ops
from tf_mumt.export.saved_model.phrases.tables import Tables
from tf_mumt.export.saved_model.signatures import save_graph
from tf_mumt.export.saved_model.versions import export_folder, next_version
from tf_mumt.export.saved_model.warmup import WARMUP, WARMUP_TEXTS, requests_for, write_requests
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.translation.backends.network.graph import COUNT, STRINGS, NetworkGraph, Sources
from tf_mumt.translation.backends.saved_model import ExportedModel
from tf_mumt.translation.model_folder import CARD, find_model


@pytest.fixture(scope="module")
def export(version):
    return Translator.load(version.parent)


def echo(score):
    """A graph with the real one's functions, which copies its text."""

    def search(text, *_):
        return text[:, None], tf.fill([tf.size(text), 1], score)

    graph = tf.Module()
    graph.beam = graph.greedy = search
    graph.score = lambda text, *_: tf.fill([tf.size(text)], score)
    return graph


@pytest.mark.parametrize("to", ["de", "fr"])
def test_an_export_does_all_that_its_run_does(export, checkpoint, english, demo_corpus, to):
    others = [
        (demo_corpus / f"val.{tag}").read_text(encoding="utf-8").splitlines()[:4] for tag in ("de", "fr")
    ]
    texts = [*english, *others[0], *others[1], *map("".join, others), "Zbyszek. The dog.", "the"]
    for method, options in [
        ("alternatives", {"n": 6}),
        ("alternatives", {"n": 1, "beam": 1}),
        ("alternatives", {"n": 2, "source": "de"}),
        ("sample", {"n": 2}),
    ]:
        ours, its = (getattr(model, method)(texts, to, **options) for model in (checkpoint, export))
        assert its == [[(text, pytest.approx(score, abs=1e-4)) for text, score in row] for row in ours]
    assert export.score(english, english, "de") == pytest.approx(
        checkpoint.score(english, english, "de"), abs=1e-4
    )


def test_an_export_uses_terms(export, tmp_path):
    (terms := tmp_path / "terms.tsv").write_text("en\tde\nwoman\tDame\n")
    assert "Dame" in export.translate(["A woman sleeps."], "de", terms=terms)[0]


@pytest.mark.slow
def test_models_with_different_vocabularies_can_share_a_process(export, checkpoint, english, tmp_path):
    graph = build_graph(Contents(Copier(), vocabulary(), config()))
    del graph.score, graph.beam, graph.sample
    tf.saved_model.save(graph, str(tmp_path))
    copier = Translator(ExportedModel.load(tmp_path, ["same"]), ["same"])
    texts = [*english[:3], "\u0645\u06cc\u200c\u0631\u0648\u0645"]  # its joiner must survive an export
    assert copier.translate(texts, "same", beam=1) == texts
    assert export.translate(english[:3], "de") == checkpoint.translate(english[:3], "de")


def test_the_warmup_file_calls_every_signature(version):
    records = tf.data.TFRecordDataset(str(version / WARMUP)).as_numpy_iterator()
    requests = [PredictionLog.FromString(record).predict_log.request for record in records]
    assert [request.model_spec.signature_name for request in requests] == [
        "serving_default",
        "greedy",
        "score",
    ]
    assert set(requests[0].inputs["target_language"].string_val) == {b"en", b"fr", b"de"}


def test_the_card_gives_languages_data_scores_and_limits(version, demo_corpus):
    card = json.loads((version / CARD).read_bytes())
    assert (card["format"], card["languages"], card["limits"]["text_bytes"]) == (
        2,
        ["en", "fr", "de"],
        65_536,
    )
    assert 0 < card["data"]["parallel"]["en:fr"] <= (demo_corpus / "pairs.en").read_bytes().count(b"\n")
    assert len(card["scores"]) == 6
    text = (version / CARD.with_suffix(".md")).read_text(encoding="utf-8")
    assert "| en→fr | network |" in text and "| fr→en | phrases |" in text and "can read" in text


def test_no_path_or_optimizer_state_is_inside(version, trained_run, demo_corpus):
    contents = b"".join(file.read_bytes() for file in version.rglob("*") if file.is_file())
    private = [
        version.parents[3],
        demo_corpus,
        Path(tf.__file__).parent,
        Path(__file__).parents[3] / "tf_mumt",
    ]
    for path in private:
        assert str(path).encode() not in contents
    stored = tf.train.list_variables(str(version / "variables" / "variables"))
    others = ("alphabet/", "orthographies/")
    stored = [(name, shape) for name, shape in stored if not name.startswith(others)]
    values = sum(np.prod(shape) for name, shape in stored if name.endswith("VARIABLE_VALUE"))
    tables = sum(
        np.prod(each.shape) for each in Tables(load_phrases(RunFolder(trained_run).phrases)).variables
    )
    assert values == json.loads((version / CARD).read_bytes())["parameters"] + tables


def test_the_check_fails_when_the_answers_differ_from_the_consoles(tmp_path):
    warmup = requests_for(WARMUP_TEXTS, ["en"])
    save_graph(echo(-1.0), tmp_path)
    (tmp_path / WARMUP).parent.mkdir()
    write_requests(tmp_path / WARMUP, warmup)
    with pytest.raises(FailedCheck, match="serving_default differs from the console"):
        check_answers(tmp_path, Translator(ExportedModel(echo(-1.1), ["en"]), ["en"]), warmup, [])


def test_a_cancelled_check_ends_its_process(tmp_path, monkeypatch):
    children, start = [], subprocess.Popen

    def spy(*arguments, **options):
        children.append(start(*arguments, **options))
        return children[0]

    monkeypatch.setattr(subprocess, "Popen", spy)
    cancelled = Mock(targets=["en"], alternatives=Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        check_answers(tmp_path, cancelled, [], requests_for(["cat"], ["en"]))
    assert children[0].wait() == -signal.SIGKILL


def test_the_check_fails_on_an_op_that_a_server_lacks(tmp_path):
    module = tf.Module()
    module.call = tf.function(
        lambda: tf.py_function(lambda: 1, [], tf.int32), input_signature=[], autograph=False
    )
    tf.saved_model.save(module, str(tmp_path))
    with pytest.raises(FailedCheck, match="does not link EagerPyFunc"):
        check_ops(tmp_path)


@pytest.mark.parametrize(
    "linformer",
    [
        {"places": ["encoder", "cross", "decoder"], "sharing": "none"},
        {"places": ["encoder", "cross"], "projection": "pooled"},
    ],
    ids=["learned", "pooled"],
)
def test_other_kinds_of_model_use_only_ops_that_a_server_has(linformer):
    sizes = {"width": 16, "encoder_layers": 1, "decoder_layers": 1, "convolution": True}
    settings = config(**sizes, language_projections=True, linformer={**linformer, "k": 4})
    model = EncoderDecoder(settings.model, np.ones((len(settings.languages), vocabulary().size), bool))
    network = NetworkGraph(model, vocabulary(), settings.model.max_length)

    @tf.function(input_signature=[STRINGS, tf.TensorSpec([None], tf.int32), COUNT], autograph=False)
    def search_and_score(texts, languages, count):
        found = network.beam(Sources(texts, languages, languages >= 0), count, count)
        return found, network.score(texts, texts, languages, count)

    assert graph_ops(search_and_score.get_concrete_function().graph.as_graph_def()) <= linked_ops()


def test_a_version_appears_only_when_it_is_whole(tmp_path):
    (tmp_path / "9").mkdir()
    with pytest.raises(OSError), next_version(tmp_path) as (staging, _):
        (staging / "half").touch()
        assert [entry.name for entry in tmp_path.iterdir() if entry.name.isdigit()] == ["9"]
        raise OSError("the disk is full")
    assert [entry.name for entry in tmp_path.iterdir()] == ["9"]

    def publish(name):
        with next_version(tmp_path) as (staging, version):
            (staging / name).touch()
        return version.name, [file.name for file in version.iterdir()]

    with ThreadPoolExecutor(3) as pool:
        numbers, files = zip(*pool.map(publish, "abc"), strict=True)
    assert sorted(numbers) == ["10", "11", "12"] and files == (["a"], ["b"], ["c"])


def test_the_highest_version_is_the_one_loaded(version, tmp_path):
    for number in ("2", "10"):
        shutil.copytree(version, tmp_path / number)
    assert find_model(tmp_path).path == tmp_path / "10"


def test_versions_are_not_written_into_a_model(version, trained_run):
    for out in (version, trained_run):
        with pytest.raises(MumtError, match="is itself a model"):
            export_folder(RunFolder(trained_run), out)


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("saved_model.pb", lambda data: data[:1000], "is damaged"),
        (
            "variables/variables.data-00000-of-00001",
            lambda data: data[:5000] + b"oops" + data[5004:],
            "is damaged",
        ),
        (CARD, lambda data: b"[]", "is damaged"),
        (CARD, lambda data: data.replace(b'"format": 2', b'"format": 3'), "later tf-mumt"),
    ],
    ids=["graph", "weights", "card", "format"],
)
def test_a_damaged_export_is_refused(version, tmp_path, file, damage, cause):
    copy = shutil.copytree(version, tmp_path / "1")
    small = echo(0.0)  # the real graph takes seconds to load
    small.weights = tf.Variable(tf.ones(2000))
    save_graph(small, copy)
    (copy / file).write_bytes(damage((copy / file).read_bytes()))
    with pytest.raises(ModelError, match=cause):
        Translator.load(tmp_path)


def test_the_printed_commands_survive_any_folder_name(tmp_path):
    docker, curl = map(shlex.split, serving_commands(tmp_path / "it's $HOME, à", ["en", "de"]))
    assert f'type=bind,"source={tmp_path}/it\'s $HOME, à",target=/models/it_s_HOME,readonly' in docker
    assert "MODEL_NAME=it_s_HOME" in docker and curl[-1].endswith("/v1/models/it_s_HOME:predict")
    assert json.loads(curl[2])["instances"][0]["target_language"] == "de"


def test_the_model_config_is_one_that_a_server_parses():
    text = (Path(__file__).parents[3] / "saved_models" / "models.config").read_text()
    (model,) = text_format.Parse(text, ModelServerConfig()).model_config_list.config
    assert model.base_path == f"/models/{model.name}"
