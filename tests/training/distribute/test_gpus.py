"""With a stand-in for `nvidia-smi`, and for what TensorFlow reports."""

import json
import os
import sys

import pytest

from tf_mumt.cli import doctor
from tf_mumt.cli.main import main
from tf_mumt.tensorflow_startup import import_quietly
from tf_mumt.training.distribute import gpus

WORKING, FAILING = "echo Tesla T4", "echo Driver/library version mismatch; exit 18"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    def set_up(driver, libraries):
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        monkeypatch.setattr(gpus, "CUDA_PACKAGE", "pytest" if libraries else "not-installed")
        if driver:
            (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{driver}\n")
            (tmp_path / "nvidia-smi").chmod(0o755)

    return set_up


@pytest.mark.parametrize(
    ("driver", "libraries", "cuda_build", "cause"),
    [
        (None, True, True, "driver is not"),
        (FAILING, True, True, "finds no GPU"),
        (WORKING, False, False, "Tesla T4: this build has no CUDA"),
        (WORKING, False, True, 'pip install ".[gpu]"'),
        (WORKING, True, True, "TF_CPP_MIN_LOG_LEVEL=0"),
    ],
)
def test_each_broken_install_has_its_cause(machine, monkeypatch, driver, libraries, cuda_build, cause):
    machine(driver, libraries)
    assert cause in gpus.why_no_gpu(cuda_build)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    assert gpus.why_no_gpu(cuda_build) is None


def test_a_machine_without_a_gpu_gets_no_warning(machine):
    machine(None, False)
    assert gpus.why_no_gpu(True) is None


@pytest.mark.parametrize(
    ("given", "expected"), [({}, "true"), ({"TF_FORCE_GPU_ALLOW_GROWTH": "false"}, "false")]
)
def test_gpu_memory_grows_wherever_tensorflow_starts(monkeypatch, given, expected):
    monkeypatch.setattr(os, "environ", {"TF_CPP_MIN_LOG_LEVEL": "0", **given})
    import_quietly()
    assert os.environ["TF_FORCE_GPU_ALLOW_GROWTH"] == expected


def report(capsys, monkeypatch, child=None):
    if child:
        monkeypatch.setattr(doctor, "WORKER", [sys.executable, "-c", child])
    assert main(["doctor", "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def answering(*found):
    answer = {"result": {"built_with_cuda": True, "gpus": found, "text_ops": True}}
    return f"print({json.dumps(answer)!r})"


@pytest.mark.slow
def test_the_doctor_starts_the_real_tensorflow(capsys, monkeypatch, machine):
    machine(None, False)
    found = report(capsys, monkeypatch)
    assert found["precision"] in ("float32", "bfloat16")
    assert not [problem for problem in found["problems"] if "tensorflow" in problem.lower()]


def test_the_doctor_names_an_unused_or_faulty_gpu(capsys, monkeypatch, machine):
    machine(WORKING, False)
    assert "Tesla T4: CUDA's libraries" in report(capsys, monkeypatch, answering())["problems"][-1]
    gpu = {"name": "A100", "compute_capability": [8, 0], "fault": "Out of memory."}
    found = report(capsys, monkeypatch, answering(gpu))
    assert (found["gpus"], found["precision"]) == ([gpu], "float32")
    assert main(["doctor"]) == 0
    text = capsys.readouterr().out
    assert "TF32" in text and "Problem: TensorFlow sees the A100, but cannot compute on it" in text


def test_the_doctor_outlives_a_tensorflow_that_crashes(capsys, monkeypatch):
    found = report(capsys, monkeypatch, "import signal; signal.raise_signal(signal.SIGKILL)")
    assert "does not start. The process was killed by signal 9" in found["problems"][-1]


def test_the_doctor_is_of_use_without_tensorflow(capsys, monkeypatch):
    installed = {"tf-mumt": "0.1", "numpy": "1.26.4"}
    required = ["tensorflow>=2", "keras", "numpy>=2", "rich", 'ruff; extra == "dev"']
    monkeypatch.setattr(doctor, "_version", installed.get)
    monkeypatch.setattr(doctor.metadata, "requires", lambda name: required)
    monkeypatch.setattr(doctor.platform, "system", lambda: "Windows")
    found = report(capsys, monkeypatch)
    old, missing, tensorflow = found["problems"]
    assert 'pip install "numpy>=2"' in old and "rich is not installed" in missing and "WSL 2" in tensorflow
    assert found["precision"] is None
