"""Trainers that outlive the terminal that started them."""

import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tf_mumt.data.demo.sample import write_demo
from tf_mumt.errors import ModelError, MumtError, TrainingError
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import already_training, is_locked
from tf_mumt.runs.status import CHECKING, read_status

POLL_SECONDS = 0.05
TAIL_BYTES = 4000
# -P keeps the user's files in the working folder from shadowing modules.
MUMT_COMMAND = (sys.executable, "-P", "-m", "tf_mumt")


@dataclass(frozen=True)
class Launch:
    run: RunFolder
    child: subprocess.Popen[bytes]
    started: float
    first_byte: int  # of what this trainer prints

    def is_checking(self) -> bool:
        """Whether the trainer has yet to accept its config and corpora. Raises with its refusal."""
        code = self.child.poll()
        if code:
            error = MumtError if code == MumtError.exit_code else TrainingError
            raise error(failure_message(code, last_output(self.run, self.first_byte)))
        if code == 0:
            return False
        try:
            status = read_status(self.run)
        except ModelError:  # the trainer replaces a damaged status
            return True
        return status.updated <= self.started or status.state != "running" or status.stage == CHECKING


def launch_detached(config: str, path: Path, overrides: Sequence[str]) -> Launch:
    """Start `mumt train`. Returns once it holds the run's lock, or raises with its message."""
    is_new = not path.exists()
    run = RunFolder.create(path)
    if is_locked(run):
        raise already_training(run)
    with run.output.open("ab") as output:
        started, first_byte = time.time(), output.tell()
        child = subprocess.Popen(
            [*MUMT_COMMAND, "train", config, *(f"--set={each}" for each in overrides), f"--run={path}"],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    threading.Thread(target=child.wait, daemon=True).start()  # leaves no zombie in a lasting parent
    launch = Launch(run, child, started, first_byte)
    try:
        while not is_locked(run) and launch.is_checking():
            time.sleep(POLL_SECONDS)
    except MumtError:
        if is_new and not run.config.exists():
            shutil.rmtree(path, ignore_errors=True)
        raise
    return launch


def launch_demo(path: Path) -> Launch:
    """Only the demo's training: it neither scores nor exports."""
    return launch_detached(str(write_demo(RunFolder.create(path).path / "corpus")), path, ())


def last_output(run: RunFolder, start: int = 0) -> str:
    """The end of what detached trainers printed, from byte `start` at the earliest."""
    try:
        with run.output.open("rb") as file:
            file.seek(max(start, run.output.stat().st_size - TAIL_BYTES))
            return file.read().decode(errors="replace").strip()
    except FileNotFoundError:
        return ""


def failure_message(exit_code: int, printed: str) -> str:
    """The message with which a `mumt` process ended or, if it had none, its last line."""
    _, has_message, message = f"\n{printed}".rpartition("\nmumt: ")
    if has_message:
        return message.strip()
    how = f"was killed by signal {-exit_code}" if exit_code < 0 else f"ended with code {exit_code}"
    last_line = printed.strip().rpartition("\n")[2]
    return f"The process {how}. {last_line}".strip()
