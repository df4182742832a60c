import json
import os
import shutil
import socket
import subprocess
import sys
import time

import pytest
import yaml

from tf_mumt.cli.main import main
from tf_mumt.config.loading import load_config
from tf_mumt.config.train import OBJECTIVES
from tf_mumt.runs.checkpoints import newest_first, read_checkpoint
from tf_mumt.runs.events import EventReader
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.settings import write_config
from tf_mumt.runs.status import Status
from tf_mumt.training.preparing.setup import accept, set_up
from tf_mumt.training.preparing.sizing import with_parts
from tf_mumt.training.reporting.journal import Journal


class Workbench:
    """A tiny corpus and model, and the ways of training them."""

    def __init__(self, folder, demo_corpus, made_once):
        self.folder, self._made_once = folder, made_once
        self.processes = []
        for name in ("mono.en", "mono.fr", "mono.de", "pairs.en", "pairs.fr"):
            lines = (demo_corpus / name).read_text().splitlines(keepends=True)
            (folder / name).write_text("".join(lines[:150]))
        self.config = folder / "tiny.yaml"
        settings = {
            "languages": ["en", "fr", "de"],
            "data": {
                "monolingual": {language: f"mono.{language}" for language in ("en", "fr", "de")},
                "parallel": [{"en": "pairs.en", "fr": "pairs.fr"}],
            },
            "model": {
                "width": 16,
                "heads": 2,
                "encoder_layers": 1,
                "decoder_layers": 1,
                "dropout": 0.1,
                "linformer": {"k": 8},
            },
            "train": {
                "steps": 10,
                "batch_tokens": 64,
                "warmup_steps": 2,
                "noise": 1,
                "precision": "float32",
                "learning_rate": 0.003,
                "evaluations": 1,
            },
            "distribute": {"replicas": 1},
        }
        self.config.write_text(yaml.safe_dump(settings))

    def words(self, name, settings):
        return [
            "train",
            str(self.config),
            f"--run={self.folder / name}",
            *(f"--set={each}" for each in settings),
        ]

    def run(self, name):
        return RunFolder(self.folder / name)

    def prepare(self, name, *settings):
        """A run that is ready for its first update. The settings must not alter what preparing makes."""

        def make(folder):
            run = RunFolder.create(folder)
            set_up(run, *accept(run, load_config(self.config)), Journal(run, Status()))

        shutil.copytree(self._made_once("workbench", make), self.folder / name)
        write_config(self.run(name), with_parts(load_config(self.config, settings)))

    def train(self, name, *settings):
        """In this process; returns the exit code."""
        return main(self.words(name, settings))

    def start(self, name, *settings, environment=None, **options):
        process = subprocess.Popen(
            [sys.executable, "-m", "tf_mumt", *self.words(name, settings)],
            env=os.environ | (environment or {}),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )
        self.processes.append(process)
        return process

    def start_workers(self, name, *settings):
        with (
            socket.create_server(("127.0.0.1", 0)) as first,
            socket.create_server(("127.0.0.1", 0)) as second,
        ):
            cluster = {"worker": [f"127.0.0.1:{each.getsockname()[1]}" for each in (first, second)]}
        described = ({"cluster": cluster, "task": {"type": "worker", "index": index}} for index in range(2))
        return [
            self.start(name, *settings, environment={"TF_CONFIG": json.dumps(each)}) for each in described
        ]

    def finish(self, *processes, code=0):
        """What the last of them printed."""
        for process in processes:
            printed = process.communicate(timeout=240)[1]
            assert process.returncode == code, printed
            assert "Traceback" not in printed
        return printed

    def await_checkpoint(self, name, process, beyond=0):
        deadline = time.monotonic() + 240
        while not any(int(path.stem[5:]) > beyond for path in newest_first(self.run(name))):
            assert process.poll() is None and time.monotonic() < deadline, process.communicate(timeout=1)[1]
            time.sleep(0.05)

    def last(self, name):
        return read_checkpoint(newest_first(self.run(name))[0])

    def events(self, name, kind):
        return [vars(event) for event in EventReader(self.run(name)).new_events() if event.kind == kind]


@pytest.fixture(scope="module")
def bench(tmp_path_factory, demo_corpus, made_once):
    workbench = Workbench(tmp_path_factory.mktemp("bench"), demo_corpus, made_once)
    yield workbench
    for process in workbench.processes:
        process.kill()
        process.communicate()


@pytest.fixture(scope="module")
def copying_monitor():
    """Evaluations in this process take the source for the network's translation, and compare no engines."""
    with pytest.MonkeyPatch.context() as patch:
        monitor = "tf_mumt.training.reporting.monitor"
        patch.setattr(f"{monitor}.Monitor._translate", lambda _, lines, target: list(lines))
        patch.setattr(f"{monitor}.EngineComparison", lambda *_: None)
        yield


@pytest.fixture
def idle_network(monkeypatch):
    """A step changes no weight, and is not traced. For tests of what goes on around the steps."""
    import tensorflow as tf

    result = tf.ones([]), tf.ones([len(OBJECTIVES)]), tf.constant(True)
    monkeypatch.setattr(
        "tf_mumt.training.trainer.compile_step", lambda *_: lambda data, rate, flags: (result, flags)
    )
