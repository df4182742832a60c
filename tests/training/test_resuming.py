import resource
import shutil
import signal

import numpy as np
import pytest
import tensorflow as tf

from tf_mumt.cli.main import main
from tf_mumt.config.train import OBJECTIVES
from tf_mumt.evaluation.selection import Evaluation
from tf_mumt.runs.checkpoints import (
    AVERAGE,
    best_checkpoint,
    chosen_checkpoint,
    newest_first,
    read_checkpoint,
    write_checkpoint,
)
from tf_mumt.runs.status import read_status
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.distribute.strategy import make_strategy
from tf_mumt.training.trainer import Trainer

TWENTY = ("train.steps=20", "train.evaluations=4", "train.patience=9")
EACH_STEP = "train.checkpoint_minutes=0.000001"
ENDLESS = ("train.steps=1000000", "train.checkpoint_minutes=0.002")


@pytest.fixture(scope="module")
def unbroken(bench, copying_monitor):
    bench.prepare("unbroken")
    assert bench.train("unbroken", *TWENTY, EACH_STEP) == 0
    return bench.last("unbroken")


@pytest.fixture
def copy(bench, unbroken, request):
    """The name of a copy of the finished run."""
    shutil.copytree(bench.folder / "unbroken", bench.folder / request.node.name)
    return request.node.name


def assert_identical(checkpoint, expected):
    assert checkpoint.state | {"seconds": 0} == expected.state | {"seconds": 0}
    assert checkpoint.arrays.keys() == expected.arrays.keys()
    for name, array in expected.arrays.items():
        np.testing.assert_array_equal(checkpoint.arrays[name], array, err_msg=name)


def test_a_run_describes_itself(bench, unbroken):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    run = bench.run("unbroken")
    status = read_status(run)
    assert (status.state, status.step, status.progress) == ("finished", 20, 1)
    assert [path.stem[-2:] for path in newest_first(run)] == ["20", "19", "18"]
    assert [event["step"] for event in bench.events("unbroken", "evaluation")] == [0, 5, 10, 15, 20]
    assert "batch_tokens: 64" in run.config.read_text() and "learning_rate:" in run.config.read_text()
    assert "loss/back_translation" in EventAccumulator(str(run.tensorboard)).Reload().Tags()["tensors"]


def test_em_has_the_updates_that_the_last_evaluation_gave_it(bench, copying_monitor, monkeypatch):
    shares = iter([0.0, 1.0, 0.0, 0.0])
    monkeypatch.setattr(
        "tf_mumt.training.callbacks.evaluating.earned_shares",
        lambda *_: np.full((3, 3), next(shares)).tolist(),
    )
    with_e_step = []

    def step(data, rate, flags):
        with_e_step.append((data.batch.via >= 0).any())
        return (tf.ones([]), tf.ones([len(OBJECTIVES)]), tf.constant(True)), flags

    monkeypatch.setattr("tf_mumt.training.trainer.compile_step", lambda *_: step)
    bench.prepare("earning")
    assert bench.train("earning", *TWENTY) == 0
    # Earned after step 10 and lost after step 15. Each takes a step to reach all workers.
    assert set() < set(np.flatnonzero(with_e_step)) <= set(range(11, 16))


def signal_after(step, number, monkeypatch):
    def update_then_signal(trainer, flags, update=Trainer.update):
        result = update(trainer, flags)
        if trainer.state.step == step:
            signal.raise_signal(number)
        return result

    monkeypatch.setattr(Trainer, "update", update_then_signal)


def test_sigterm_saves_at_once_even_if_tensorflow_has_taken_it(bench, copy, idle_network, monkeypatch):
    def take_sigterm(*arguments):  # as it does when there are several workers
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        return make_strategy(*arguments)

    monkeypatch.setattr("tf_mumt.training.loop.make_strategy", take_sigterm)
    signal_after(23, signal.SIGTERM, monkeypatch)
    with pytest.raises(SystemExit, match="143"):
        bench.train(copy, *TWENTY, "train.steps=40")
    assert (read_status(bench.run(copy)).state, bench.last(copy).state["step"]) == ("stopped", 23)


def test_a_run_that_is_stopped_and_loses_two_checkpoints_ends_bit_for_bit_the_same(
    bench, unbroken, monkeypatch, capsys
):
    bench.prepare("broken")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="130"):
        signal_after(13, signal.SIGINT, patch)  # in the second stage
        bench.train("broken", *TWENTY, EACH_STEP)
    assert (read_status(bench.run("broken")).state, bench.last("broken").state["step"]) == ("stopped", 13)

    newest, second, _ = newest_first(bench.run("broken"))
    newest.write_bytes(newest.read_bytes()[:5000])
    flipped = bytearray(second.read_bytes())
    flipped[len(flipped) // 2] ^= 1
    second.write_bytes(flipped)
    assert bench.train("broken", *TWENTY) == 0
    printed = capsys.readouterr().err
    assert f"{newest} is damaged" in printed and "Resuming at step 11" in printed
    assert_identical(bench.last("broken"), unbroken)


def test_a_run_with_no_whole_checkpoint_is_not_started_afresh(bench, copy, capsys):
    for path in newest_first(bench.run(copy)):
        path.write_bytes(b"")
    assert bench.train(copy, *TWENTY) == 2
    assert "Every checkpoint" in capsys.readouterr().err
    assert len(newest_first(bench.run(copy))) == 3


def test_a_finished_run_takes_more_budget_and_stays_in_its_last_stage(bench, copy, idle_network, capsys):
    assert bench.train(copy, *TWENTY) == 0
    assert "has spent its budget" in capsys.readouterr().err
    assert bench.train(copy, *TWENTY, "train.steps=60", "train.evaluations=1") == 0
    assert bench.last(copy).state["step"] == 60
    assert {event["stage"] for event in bench.events(copy, "progress") if event["step"] > 20} == {"EM"}


def test_a_run_that_goes_on_without_gain_says_which_checkpoint_translates(
    bench, copy, idle_network, capsys, monkeypatch
):
    for steps, score in [(21, 99.0), (22, 1.0)]:
        monkeypatch.setattr(Evaluation, "score", score)
        assert bench.train(copy, *TWENTY, f"train.steps={steps}") == 0
        assert ("step 21 is still the best" in capsys.readouterr().err) == (steps == 22)


def test_patience_ends_a_run_that_gains_nothing(bench, copy, idle_network):
    more = ("train.steps=2000", "train.evaluations=200", "train.patience=2")
    assert bench.train(copy, *more) == 0
    status = read_status(bench.run(copy))
    assert status.state == "finished" and status.step < 100 and "no gain" in status.reason


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("model.width=32", "model.width is 32, not 16"),
        ("seed=5", "seed is 5, not 1"),
        ("data.parallel=[]", "data.parallel.0.en is gone"),
        ("data.monolingual.en={folder}/pairs.en", "pairs.en"),
    ],
)
def test_a_changed_setting_or_corpus_is_named_and_the_run_left_alone(bench, copy, change, named, capsys):
    config = bench.run(copy).config.read_text()
    assert bench.train(copy, *TWENTY, change.format(folder=bench.folder)) == 2
    assert named in capsys.readouterr().err
    assert read_status(bench.run(copy)).state == "finished" and bench.run(copy).config.read_text() == config


def test_other_validation_text_gets_a_best_checkpoint_of_its_own(
    bench, unbroken, copy, idle_network, capsys, monkeypatch
):
    best = best_checkpoint(bench.run(copy))
    write_checkpoint(best, unbroken._replace(state=unbroken.state | {"best_score": 100}))
    monkeypatch.setattr(Evaluation, "score", 5.0)
    validation = f"data.validation=[{{en: {bench.folder}/val.en, de: {bench.folder}/val.de}}]"
    for tag in ("en", "de"):
        (bench.folder / f"val.{tag}").write_text(f"A new line of {tag}.\n")
    assert bench.train(copy, *TWENTY, "train.steps=21", validation) == 0
    assert "validation text has changed" in capsys.readouterr().err
    assert read_checkpoint(best).state["step"] == 21


def test_a_new_run_starts_from_an_old_one_and_adds_a_language(bench, unbroken, idle_network):
    (bench.folder / "mono.xx").write_text((bench.folder / "mono.de").read_text()[::-1])
    no_phrases = "train.stages=[{name: only, objectives: {mass: 1}}]"
    added = ("languages=[xx, en, fr, de]", f"data.monolingual.xx={bench.folder}/mono.xx", no_phrases)
    assert bench.train("child", *added, "train.steps=1", f"train.start_from={bench.folder / 'unbroken'}") == 0
    old, new = (chosen_checkpoint(bench.run(name)).arrays for name in ("unbroken", "child"))
    old_pieces, new_pieces = (
        Vocabulary.load(bench.run(name).vocabulary).pieces() for name in ("unbroken", "child")
    )
    assert old_pieces != new_pieces
    for name, before, after in (
        ("decoder_0/cross/query", slice(None), slice(None)),
        ("embedding/languages", slice(None), slice(1, None)),
    ):
        np.testing.assert_allclose(new[AVERAGE + name][after], old[AVERAGE + name][before], atol=1e-6)


def test_losses_that_stay_not_finite_end_the_run_and_reach_no_checkpoint(bench, copy, capsys):
    assert (
        bench.train(copy, *TWENTY, "train.steps=500", "train.evaluations=1", "train.learning_rate=1e30") == 1
    )
    assert "not finite" in capsys.readouterr().err
    assert "not finite" in read_status(bench.run(copy)).reason
    assert all(np.isfinite(array).all() for array in bench.last(copy).arrays.values())


@pytest.mark.slow
def test_a_run_outlives_a_kill_and_a_failed_write_and_admits_one_trainer(bench, copy, capsys):
    run = bench.run(copy)
    killed = bench.start(copy, *ENDLESS)
    bench.await_checkpoint(copy, killed, beyond=20)
    assert bench.train(copy, *ENDLESS) == 2
    assert "already being trained" in capsys.readouterr().err
    killed.kill()
    killed.wait()
    assert read_status(run).state == "dead"
    step = bench.last(copy).state["step"]

    size = newest_first(run)[0].stat().st_size // 2
    cramped = bench.start(
        copy, *ENDLESS, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    )
    assert "could not be written" in bench.finish(cramped, code=1)
    assert bench.last(copy).state["step"] == step

    resumed = bench.start(copy, *ENDLESS)
    bench.await_checkpoint(copy, resumed, beyond=step)
    assert main(["stop", str(run.path)]) == 0
    assert f"Resuming at step {step:,}" in bench.finish(resumed)
    assert (read_status(run).state, read_status(run).step) == ("stopped", bench.last(copy).state["step"])
    assert not list(run.path.rglob("*.partial"))
