"""The lite file's entries in speed.py. None of them imports TensorFlow."""

import subprocess
import sys
from collections.abc import Callable

import numpy as np
from commands import MUMT
from speed_job import LENGTH, SOURCE, TARGET, Job

from tf_mumt.config.settings import Config
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends.lite.backend import LiteNetwork
from tf_mumt.translation.backends.lite.runtime import Runtime
from tf_mumt.translation.engines import Engines
from tf_mumt.translation.translator import Translator

Work = Callable[[], int]


def random_network(job: Job, beam: int, batch: int, convolution: bool) -> Work:
    arrays = dict(np.load(job.lite_arrays(convolution)))
    config, vocabulary = Config.model_validate_json(arrays["config"].item()), Vocabulary(job.vocabulary)
    network = LiteNetwork(Runtime(arrays.__getitem__).graph, config.model, vocabulary)
    translator = Translator.from_engines(Engines(load_network=lambda: network), vocabulary, config)
    requests = job.requests(batch)
    return lambda: len(translator.translate(next(requests), TARGET, beam, batch)) * LENGTH


def trained(job: Job, engine: str) -> Work:
    """It counts the source's pieces, which are the same for every engine."""
    translator = Translator.load(job.lite_file)
    return lambda: len(translator.translate(job.lines, TARGET, engine=engine, source=SOURCE)) * LENGTH


def first_line(job: Job, engine: str) -> Work:
    return _starting(
        [*MUMT, "translate", str(job.lite_file), "--to", TARGET, "--engine", engine], job.lines[0]
    )


def importing_tensorflow(job: Job) -> Work:
    return _starting([sys.executable, "-c", "import os, tensorflow; os._exit(0)"], "")


def _starting(command: list[str], line: str) -> Work:
    def work() -> int:
        subprocess.run(command, input=f"{line}\n".encode(), capture_output=True, check=True)
        return 1

    return work
