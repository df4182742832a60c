"""Running `mumt` as a user would."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

MUMT = [sys.executable, "-m", "tf_mumt"]
PREPARE = """
import sys
from tf_mumt.config.loading import load_config
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import Status
from tf_mumt.training.reporting.journal import Journal
from tf_mumt.training.preparing.setup import accept, set_up

run = RunFolder.create(sys.argv[2])
set_up(run, *accept(run, load_config(sys.argv[1])), Journal(run, Status()))
"""


class Cost(NamedTuple):
    seconds: float
    peak_gigabytes: float


def train_words(config: Path, run: Path, *settings: str) -> list[str]:
    return [*MUMT, "train", str(config), f"--run={run}", *(f"--set={each}" for each in settings)]


def measured(words: list[str], log: Path) -> Cost:
    began = time.monotonic()
    with log.open("a") as output:
        child = subprocess.Popen(words, stdout=output, stderr=output)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(words)} failed; see {log}")
    return Cost(time.monotonic() - began, usage.ru_maxrss / 2**20)  # Linux counts in KiB


def evaluate(
    model: Path, target: str, source: Path, reference: Path, engine: str = "network"
) -> dict[str, Any]:
    words = [*MUMT, "evaluate", str(model), "--to", target, str(source), str(reference), "--json"]
    words += ["--engine", engine]
    return json.loads(subprocess.run(words, capture_output=True, check=True).stdout)


def write_config(path: Path, settings: dict[str, Any]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings, default=str))  # JSON is YAML
    return path
