import signal

import numpy as np
import pytest

from tf_mumt.config.loading import load_config
from tf_mumt.model.schedule import Schedule
from tf_mumt.runs.status import read_status
from tf_mumt.training.batches.drawing import Batches
from tf_mumt.training.batches.prepared import open_prepared

# So few tokens that some updates have one row, which leaves a replica with none.
STAGES = (
    "[{name: first, share: 0.3, objectives: {lexicon: 1, mass: 1, supervised: 1}},"
    " {name: alone, share: 0.3, objectives: {back_translation: 1}},"
    " {name: all, share: 0.4, objectives: {back_translation: 1, cross_translation: 1, supervised: 1}}]"
)
SAME = (
    "model.dropout=0",
    "train.softmax_samples=16",
    "train.batch_tokens=16",
    "train.clip_norm=0.5",
    f"train.stages={STAGES}",
)
ENDLESS = (
    "train.steps=1000000",
    "train.checkpoint_minutes=0.002",
    "distribute.timeout_seconds=8",
    "model.lexicon_bias=false",
)


@pytest.fixture(scope="module")
def one_device(bench, copying_monitor):
    bench.prepare("one", *SAME)
    assert bench.train("one", *SAME) == 0
    return bench.last("one")


@pytest.fixture
def prepared(bench, request):
    """The name of a run that has not trained."""
    bench.prepare(request.node.name, *SAME)
    return request.node.name


def assert_matches(checkpoint, expected):
    assert checkpoint.arrays["updates"] == 10
    assert checkpoint.state["positions"] == expected.state["positions"]
    for name, array in expected.arrays.items():
        np.testing.assert_allclose(checkpoint.arrays[name], array, rtol=0, atol=1e-4, err_msg=name)


def test_these_updates_have_uneven_and_empty_shares_and_em_steps(bench, one_device):
    config = load_config(bench.run("one").config)
    batches, schedule, positions = (
        Batches(open_prepared(bench.run("one")), config),
        Schedule(config.train),
        {},
    )
    drawn = [batches.draw(step, schedule.stage(step / 10).objectives, positions)[0] for step in range(10)]
    assert {1, 3} <= {len(batch.source) for batch in drawn}
    assert sum((batch.via >= 0).any() for batch in drawn) == 7


def test_two_replicas_that_accumulate_match_one_device(bench, one_device, prepared):
    shared_out = bench.start(prepared, *SAME, "distribute.replicas=2", "train.accumulation=2")
    assert "2 replicas" in bench.finish(shared_out)
    assert_matches(bench.last(prepared), one_device)


@pytest.mark.slow
def test_two_workers_match_one_device(bench, one_device):
    bench.prepare("workers", *SAME)
    chief, other = bench.start_workers("workers", *SAME)
    assert "2 replicas" in bench.finish(other, chief)
    assert_matches(bench.last("workers"), one_device)
    assert [event["step"] for event in bench.events("workers", "evaluation")] == [0, 10]  # 0: the phrases


@pytest.mark.slow
def test_a_killed_or_stalled_worker_ends_the_others_and_the_run_resumes(bench):
    step = 0
    for fault in (signal.SIGKILL, signal.SIGSTOP):
        chief, other = bench.start_workers("faults", *ENDLESS)
        bench.await_checkpoint("faults", chief, beyond=step)
        other.send_signal(fault)
        printed = bench.finish(chief, code=1)
        other.kill()
        assert "Start all workers again" in printed
        assert not step or f"Resuming at step {step:,}" in printed
        assert read_status(bench.run("faults")).state == "failed"
        step = bench.last("faults").state["step"]


@pytest.mark.slow
@pytest.mark.parametrize("signalled", [[1], [0, 1]], ids=["other", "all"])
def test_sigterm_to_any_worker_saves_and_stops_all(bench, signalled, request):
    prepared = request.node.name
    bench.prepare(prepared, *SAME, *ENDLESS)
    workers = bench.start_workers(prepared, *SAME, *ENDLESS, "distribute.timeout_seconds=120")
    bench.await_checkpoint(prepared, workers[0])
    for index in signalled:
        workers[index].terminate()
    assert "Stopped and saved" in bench.finish(*workers[::-1], code=143)
    status = read_status(bench.run(prepared))
    assert (status.state, status.step) == ("stopped", bench.last(prepared).state["step"])


@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
def test_mixed_precision_follows_float32(bench, one_device, prepared, precision):
    assert bench.train(prepared, *SAME, f"train.precision={precision}") == 0
    arrays = bench.last(prepared).arrays
    assert arrays["updates"] >= 7 and (arrays["loss_scale"] > 1) == (precision == "float16")
    name = "mean/decoder_norm/scale"
    assert arrays[name].dtype == np.float32
    assert np.corrcoef(arrays[name].ravel(), one_device.arrays[name].ravel())[0, 1] > 0.7
    assert 0.5 < np.linalg.norm(arrays[name]) / np.linalg.norm(one_device.arrays[name]) < 2


@pytest.mark.parametrize(
    "described", ["{", '{"cluster": {"ps": ["a:1"]}, "task": {"type": "ps", "index": 0}}']
)
def test_a_bad_tf_config_is_named(bench, described, monkeypatch, capsys):
    monkeypatch.setenv("TF_CONFIG", described)
    assert bench.train("never") == 2
    assert "TF_CONFIG cannot be used" in capsys.readouterr().err
