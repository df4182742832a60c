"""`mumt doctor`: what is installed, what it can run on, and what to do about each problem."""

import argparse
import json
import platform
import subprocess
import sys
from importlib import metadata
from typing import Any

from packaging.requirements import Requirement

from tf_mumt.cli.terminal import show
from tf_mumt.cores import cores
from tf_mumt.errors import MumtError
from tf_mumt.runs.answers import TRAINING_LIBRARIES, WORKER, request_for, result_of, silent_end
from tf_mumt.training.distribute.gpus import why_no_gpu
from tf_mumt.training.distribute.precision import multiplies_bfloat16

Report = dict[str, Any]

# Where both TensorFlow and tensorflow-text have wheels.
PLATFORMS = (("Linux", "x86_64"), ("Linux", "aarch64"), ("Darwin", "arm64"))
NEWEST_PYTHON = (3, 14)
PROBE_SECONDS = 300
SHOWN = ("tensorflow", "tensorflow-text", "keras", "numpy", "sentencepiece", "onnxruntime")
REINSTALL = "In tf-mumt's folder, run `make install`, or `pip install .` in a new environment."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    report = examine()
    show(json.dumps(report) if arguments.json else _as_text(report))


def examine() -> Report:
    wanted = [Requirement(line) for line in metadata.requires("tf-mumt") or ()]
    wanted = [each for each in wanted if each.marker is None or each.marker.evaluate({"extra": ""})]
    versions = {name: _version(name) for name in ("tf-mumt", *SHOWN, *(each.name for each in wanted))}
    problems = [problem for each in wanted if (problem := _unmet(each, versions))]
    found = None
    if versions["tensorflow"] is None:
        problems.append(
            "TensorFlow is not installed, which is right for the lite install: phrases and lite files translate "
            f"without it. Training, exporting and every other model need it. {_how_to_get_tensorflow()}"
        )
    else:
        try:
            found = _probe()
            problems += _device_problems(found)
        except MumtError as error:
            problems.append(f"TensorFlow does not start. {error} {REINSTALL} On x86 it needs a CPU with AVX.")
    gpus = found["gpus"] if found else []
    return {
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "versions": versions,
        "cores": cores(),
        "gpus": gpus,
        "precision": found and ("bfloat16" if multiplies_bfloat16() and not gpus else "float32"),
        "problems": problems,
    }


def _version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def _unmet(wanted: Requirement, versions: dict[str, str | None]) -> str | None:
    version = versions[wanted.name]
    if version is not None and wanted.specifier.contains(version, prereleases=True):
        return None
    if version is None and wanted.name.startswith(TRAINING_LIBRARIES) and versions["tensorflow"] is None:
        return None  # one message stands for them all
    state = "is not installed" if version is None else f"{version} is not a version that tf-mumt works with"
    return f'{wanted.name} {state}. Run `pip install "{wanted.name}{wanted.specifier}"`.'


def _how_to_get_tensorflow() -> str:
    if platform.system() == "Windows":
        return "On Windows, install tf-mumt in WSL 2 for those."
    if (platform.system(), platform.machine()) not in PLATFORMS:
        return "Those need 64-bit Linux, or an Apple-silicon Mac with a Python built for it."
    if sys.version_info[:2] > NEWEST_PYTHON:
        return "It has no wheel for this Python. Install tf-mumt under Python {}.{}.".format(*NEWEST_PYTHON)
    return REINSTALL


def _probe() -> Report:
    command = [*WORKER, request_for("probe")]
    try:
        child = subprocess.run(command, capture_output=True, timeout=PROBE_SECONDS)
    except subprocess.TimeoutExpired:
        raise MumtError(f"It gave no answer in {PROBE_SECONDS} seconds.") from None
    if not child.stdout:
        raise MumtError(silent_end(child.returncode, child.stderr.decode(errors="replace")).rstrip(".") + ".")
    return result_of(json.loads(child.stdout))


def _device_problems(found: Report) -> list[str]:
    problems = [
        f"TensorFlow sees the {gpu['name']}, but cannot compute on it: {gpu['fault']} Free its memory or "
        "update its driver, or hide it with CUDA_VISIBLE_DEVICES."
        for gpu in found["gpus"]
        if gpu["fault"]
    ]
    if not found["gpus"] and (cause := why_no_gpu(found["built_with_cuda"])):
        problems.append(cause)
    if not found["text_ops"]:
        problems.append(
            f"tensorflow-text does not load, and a SavedModel needs it. {_how_to_get_tensorflow()}"
        )
    return problems


def _precision_advice(gpus: list[Report]) -> str:
    generation = min(((gpu["compute_capability"] or [0])[0] for gpu in gpus), default=0)
    if generation >= 8:
        return ", with products in TF32; train.precision: bfloat16 may be faster"
    return "; train.precision: float16 may be faster" if generation == 7 else ""


def _as_text(report: Report) -> str:
    rows = [("Python", f"{report['python']} on {report['platform']}")]
    rows += [(name, report["versions"][name] or "not installed") for name in ("tf-mumt", *SHOWN)]
    rows.append(("cores", report["cores"]))
    if report["precision"]:
        rows += [("GPU", gpu["name"]) for gpu in report["gpus"]] or [("GPU", "none")]
        rows.append(("precision", report["precision"] + _precision_advice(report["gpus"])))
    table = [f"{name:<17}{value}" for name, value in rows]
    return "\n".join(
        [*table, "", *([f"Problem: {each}" for each in report["problems"]] or ["No problem found."])]
    )
