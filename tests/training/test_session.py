"""How a launch ends when the machine fails it. No network is trained."""

import errno
import json
import os
import shutil
import signal
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from tf_mumt.cli.main import main
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import trainer_lock
from tf_mumt.runs.status import PREPARING, Status, read_status, write_status
from tf_mumt.training import session

RELEASED = Path(__file__).parents[1] / "released" / "9060eaf"


@pytest.fixture
def run(tmp_path):
    return RunFolder(shutil.copytree(RELEASED / "run", tmp_path / "run"))


def train(run):
    return main(["train", str(RELEASED / "corpus" / "config.yaml"), f"--run={run.path}"])


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize("name", ["run", "new"])
def test_a_full_disk_at_launch_is_a_fault_that_names_the_file(run, name, monkeypatch, capsys):
    launched = RunFolder(run.path.with_name(name))
    monkeypatch.setattr(os, "fsync", raising(OSError(errno.ENOSPC, "No space left on device")))
    assert train(launched) == 1
    file = launched.status if name == "run" else launched.marker
    assert f"{file} could not be written or read: No space left" in capsys.readouterr().err
    assert read_status(run).state == "finished"


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        RuntimeError("can't start new thread"),
        OSError(errno.ENOMEM, "Cannot allocate memory"),
        ImportError("libtensorflow_cc.so.2: failed to map segment from shared object"),
    ],
    ids=lambda error: type(error).__name__,
)
def test_running_out_of_memory_in_preparing_is_explained(run, error, monkeypatch, capsys):
    monkeypatch.setattr(session, "set_up", raising(error))
    assert train(run) == 1
    assert "Memory ran out while preparing" in capsys.readouterr().err
    assert "train.phrase_words" in read_status(run).reason


def test_running_out_of_memory_in_tensorflow_is_explained(run, monkeypatch, capsys):
    import tensorflow as tf

    exhausted = raising(tf.errors.ResourceExhaustedError(None, None, "OOM when allocating tensor"))
    monkeypatch.setattr("tf_mumt.training.loop.make_strategy", exhausted)
    assert train(run) == 1
    assert "Raise train.accumulation" in capsys.readouterr().err
    monkeypatch.setattr("tf_mumt.Translator.load", exhausted)
    assert main(["translate", str(run.path), str(RELEASED / "corpus" / "val.en"), "--to=de"]) == 1
    assert capsys.readouterr().err.startswith("mumt: Memory ran out.")


def test_a_bug_keeps_its_traceback(run, monkeypatch):
    monkeypatch.setattr(session, "set_up", raising(RuntimeError("a bug")))
    with pytest.raises(RuntimeError, match="a bug"):
        train(run)


@pytest.fixture
def preparing_chief(run, monkeypatch):
    """This process is the second worker. Gives the lock that the chief holds."""
    described = {"cluster": {"worker": ["a:1", "b:1"]}, "task": {"type": "worker", "index": 1}}
    monkeypatch.setenv("TF_CONFIG", json.dumps(described))
    monkeypatch.setattr(session, "_run_trainer", raising(AssertionError("the workers never meet")))
    write_status(run, Status(stage=PREPARING))
    with ExitStack() as lock:
        lock.enter_context(trainer_lock(run))
        yield lock


def while_waiting(monkeypatch, act):
    monkeypatch.setattr(session, "time", SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: act()))


def test_sigterm_to_a_waiting_worker_stops_the_chief(run, preparing_chief, monkeypatch):
    while_waiting(monkeypatch, lambda: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(SystemExit, match="143"):
        train(run)
    assert run.stop_request.exists()


def test_a_waiting_worker_ends_with_a_chief_that_is_stopped(run, preparing_chief, monkeypatch, capsys):
    def stop():
        write_status(run, Status(state="stopped", stage=PREPARING))
        preparing_chief.close()

    while_waiting(monkeypatch, stop)
    assert train(run) == 0
    assert "Stopped before the first update" in capsys.readouterr().err
