import json
import shutil
import subprocess
import sys
import zipfile

import keras
import numpy as np
import pytest
import tensorflow as tf
import yaml

import tf_mumt
from tf_mumt.config.train import OBJECTIVES
from tf_mumt.errors import ModelError
from tf_mumt.model.loading import load_keras_file
from tf_mumt.runs.status import read_status
from tf_mumt.text.pieces import END

STEPS = 4
IDS = np.array([[40, 41, 42, END]], np.int32)


@pytest.fixture(scope="module")
def config(bench):
    settings = yaml.safe_load(bench.config.read_text())
    objectives = {"back_translation": 1, "cross_translation": 1, "lexicon": 0.7, "supervised": 0.4}
    stages = [{"name": "first", "objectives": {"lexicon": 1}}, {"name": "EM", "objectives": objectives}]
    settings["train"] |= {"steps": STEPS, "stages": stages}
    bench.prepare("own", f"train={json.dumps(settings['train'])}")
    bench.run("own").status.unlink()
    bench.config.write_text(yaml.safe_dump(settings))
    return bench.config


@pytest.fixture(scope="module")
def fitted(bench, config):
    """With a stock optimizer, and with the supervised rows as an objective of its own."""
    model, batches = tf_mumt.prepare(config, bench.folder / "own")
    own = model.add_objective("own", 0.25)

    def renamed(step):
        objective = tf.where(
            step.batch.objective == OBJECTIVES.index("supervised"), own, step.batch.objective
        )
        return step._replace(batch=step.batch._replace(objective=objective))

    batches = batches.map(renamed)
    model.compile(keras.optimizers.Adam(global_clipnorm=1.0))
    model.fit(batches, steps_per_epoch=STEPS, verbose=0)
    return model, batches


@pytest.fixture
def saved(fitted, tmp_path):
    fitted[0].save(tmp_path / "own.keras")
    return tmp_path / "own.keras"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    described = json.loads(members["config.json"])
    change(described["config"])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"config.json": json.dumps(described)}).items():
            archive.writestr(name, content)


def test_fit_with_no_optimizer_given_ends_where_mumt_train_does(bench, config, copying_monitor):
    model, batches = tf_mumt.prepare(config, bench.folder / "own")
    model.compile()
    model.fit(batches, epochs=2, steps_per_epoch=STEPS // 2, verbose=0)
    weights = model.named_arrays()
    assert read_status(bench.run("own")).state == "stopped"
    shutil.copytree(bench.folder / "own", bench.folder / "command")
    assert bench.train("command") == 0
    stored = bench.last("command").arrays
    resumed, _ = tf_mumt.prepare(config, bench.folder / "command")
    for name, weight in resumed.named_weights().items():
        average = stored[f"average/{name}"]
        np.testing.assert_allclose(weights[name], average, atol=1e-4, err_msg=name)
        np.testing.assert_array_equal(weight.numpy(), stored.get(f"weight/{name}", average))
    assert read_status(bench.run("command")).state == "finished"


def test_the_loss_falls_under_stock_callbacks_with_no_further_trace(fitted, tmp_path, monkeypatch):
    model, batches = fitted
    monkeypatch.setattr(type(model.optimizer), "apply", None)  # only a trace would call it
    model.optimizer.learning_rate = 0.01
    each_step = []
    callbacks = [
        keras.callbacks.ModelCheckpoint(tmp_path / "best.keras", monitor="loss", save_best_only=True),
        keras.callbacks.CSVLogger(tmp_path / "log.csv"),
        keras.callbacks.TensorBoard(tmp_path / "board"),
        keras.callbacks.EarlyStopping(patience=3),
        keras.callbacks.TerminateOnNaN(),
        keras.callbacks.LambdaCallback(on_train_batch_end=lambda _, logs: each_step.append(logs["loss"])),
    ]
    history = model.fit(
        batches, epochs=6, steps_per_epoch=20, validation_data=batches.take(1), callbacks=callbacks
    ).history
    assert history["loss"][-1] < history["loss"][0]
    assert history["lexicon"][-1] < 0.95 * history["lexicon"][0]
    assert history["loss"][0] == pytest.approx(np.mean(each_step[:20]), rel=1e-4)
    assert {"val_loss", *OBJECTIVES} <= history.keys()
    assert load_keras_file(tmp_path / "best.keras").config.languages == ("en", "fr", "de")


def test_a_saved_model_comes_back_with_its_optimizer_and_vocabulary_and_no_path(bench, fitted, saved):
    model, loaded = fitted[0], keras.saving.load_model(saved, safe_mode=True)
    for mine, theirs in (
        (model.weights, loaded.weights),
        (model.optimizer.variables, loaded.optimizer.variables),
    ):
        for one, other in zip(mine, theirs, strict=True):
            np.testing.assert_array_equal(one.numpy(), other.numpy())
    trained = load_keras_file(saved)
    assert trained.vocabulary.proto == bench.run("own").vocabulary.read_bytes()
    np.testing.assert_array_equal(
        trained.model.log_probabilities(IDS, IDS, 1), model.log_probabilities(IDS, IDS, 1)
    )
    assert str(bench.folder).encode() not in saved.read_bytes()


def test_importing_tf_mumt_is_enough_to_load_a_file_and_imports_no_tensorflow(saved):
    script = (
        "import sys, tf_mumt; assert not {'tensorflow', 'keras'} & set(sys.modules);"
        "import keras; print(keras.saving.load_model(sys.argv[1]).run_config.languages)"
    )
    result = subprocess.run([sys.executable, "-c", script, saved], capture_output=True, text=True)
    assert result.stdout == "('en', 'fr', 'de')\n", result.stderr


def test_an_objective_of_ones_own_has_its_name_and_weight(fitted):
    model, batches = fitted
    step = next(iter(batches))
    logs = model.test_step(step)
    weights = {**dict(zip(OBJECTIVES, step.weights.numpy(), strict=True)), "own": 0.25}
    assert logs["own"] > 0 == logs["supervised"]
    assert logs["loss"].numpy() == pytest.approx(sum(logs[name].numpy() * weights[name] for name in weights))
    with pytest.raises(tf_mumt.MumtError, match="named mass already"):
        model.add_objective("mass")


IN_A_SCOPE = """
import json, sys, keras, tensorflow as tf, tf_mumt
tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)
for devices in (["CPU:0"], ["CPU:0", "CPU:1"]):
    with tf.distribute.MirroredStrategy(devices).scope():
        model, batches = tf_mumt.prepare(*sys.argv[1:])
        model.compile(keras.optimizers.SGD(0.5, global_clipnorm=0.5))
    print(json.dumps(model.fit(batches, epochs=3, steps_per_epoch=1, verbose=0).history["loss"]))
"""


@pytest.mark.slow
def test_fit_in_a_strategys_scope_has_the_same_loss_on_two_replicas_as_on_one(bench, config):
    settings = yaml.safe_load(config.read_text())
    settings["model"]["dropout"] = 0
    (plain := config.with_name("plain.yaml")).write_text(yaml.safe_dump(settings))
    command = [sys.executable, "-c", IN_A_SCOPE, plain, bench.folder / "own"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    one, two = map(json.loads, result.stdout.splitlines()[-2:])
    assert len(one) == 3 and two == pytest.approx(one, rel=1e-4)


def test_a_saved_model_starts_a_run(bench, config, fitted, saved, tmp_path):
    settings = yaml.safe_load(config.read_text())
    settings["train"] |= {
        "start_from": str(saved),
        "stages": [{"name": "a", "objectives": {"supervised": 1}}],
    }
    del settings["model"]
    (further := config.with_name("further.yaml")).write_text(yaml.safe_dump(settings))
    started = tf_mumt.prepare(further, tmp_path / "further")[0].named_weights()
    for name, weight in fitted[0].named_weights().items():
        if weight.trainable:
            np.testing.assert_array_equal(started[name].numpy(), weight.numpy())


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (lambda path: path.unlink(), "no such file"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "is damaged"),
        (flip_a_bit, "checksum"),
        (lambda path: rewrite(path, lambda config: config.update(format=3)), "format 3, from a later"),
        (lambda path: rewrite(path, lambda config: config.update(vocabulary="AAAA")), "is damaged"),
        (
            lambda path: rewrite(path, lambda config: config["settings"]["model"].update(width=32)),
            "is damaged",
        ),
        (lambda path: keras.Sequential([keras.Input([2]), keras.layers.Dense(1)]).save(path), "another kind"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_with_the_cause(saved, spoil, named):
    spoil(saved)
    with pytest.raises(ModelError, match=named) as caught:
        load_keras_file(saved)
    assert caught.value.file == saved and str(saved) in str(caught.value)
