"""The lite file's entries in speed_translation.py. Each counts the lines that it translates."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from subprocess import PIPE
from typing import NamedTuple

from commands import MUMT

from tf_mumt import Translator

LONE_LINES = 64  # the first so many stand for all, where each goes alone

Work = Callable[[], int]


class Job(NamedTuple):
    lite_file: Path
    peer_model: Path
    source: str
    target: str
    lines: list[str]
    lengths: list[int]  # of the network's translations, in pieces, the end included

    def requests(self, batch: int) -> list[slice]:
        """All lines at once or, with a batch of 1, each in turn."""
        return [slice(None)] if batch > 1 else [slice(row, row + 1) for row in range(LONE_LINES)]


def translating(job: Job, engine: str, beam: int, batch: int) -> Work:
    """As within a file's job, whose language is checked once."""
    translator = Translator.load(job.lite_file, keep_ops_whole=True).checked_for([], job.target, job.source)
    return lambda: sum(
        len(translator.translate(job.lines[rows], job.target, beam, batch, engine=engine, source=job.source))
        for rows in job.requests(batch)
    )


def first_line(job: Job, engine: str) -> Work:
    command = [*MUMT, "translate", str(job.lite_file), "--to", job.target, "--engine", engine]
    return _starting(command, job.lines[0])


def importing_tensorflow(job: Job) -> Work:
    return _starting([sys.executable, "-c", "import tensorflow; print(flush=True)"], "")


def _starting(command: list[str], line: str) -> Work:
    """Until its first line of output."""

    def work() -> int:
        with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=subprocess.DEVNULL) as child:
            child.stdin.write(f"{line}\n".encode())
            child.stdin.close()
            if not child.stdout.readline():
                raise RuntimeError(f"{command} wrote nothing.")
            child.kill()
        return 1

    return work
