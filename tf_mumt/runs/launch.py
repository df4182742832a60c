"""Trainers that outlive the terminal that started them."""

import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from tf_mumt.errors import MumtError, TrainingError
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import already_training, is_locked

POLL_SECONDS = 0.05
TAIL_BYTES = 4000
# -P keeps the user's files in the working folder from shadowing modules.
MUMT_COMMAND = (sys.executable, "-P", "-m", "tf_mumt")


def launch_detached(config: str, run: Path, overrides: Sequence[str]) -> None:
    """Start `mumt train`. Returns once it holds the run's lock, or raises with its message."""
    _detach(["train", config, *(f"--set={override}" for override in overrides)], run)


def launch_demo(run: Path) -> None:
    _detach(["demo", "--no-ui"], run)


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


def _detach(words: Sequence[str], path: Path) -> None:
    is_new = not path.exists()
    run = RunFolder.create(path)
    if is_locked(run):
        raise already_training(run)
    with run.output.open("ab") as output:
        start = output.tell()
        child = subprocess.Popen(
            [*MUMT_COMMAND, *words, f"--run={path}"],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    while child.poll() is None:
        if is_locked(run):
            threading.Thread(target=child.wait, daemon=True).start()  # leaves no zombie in a lasting parent
            return
        time.sleep(POLL_SECONDS)
    if child.returncode == 0:
        return
    printed = last_output(run, start)
    if is_new and not run.config.exists():
        shutil.rmtree(path, ignore_errors=True)
    error = MumtError if child.returncode == MumtError.exit_code else TrainingError
    raise error(failure_message(child.returncode, printed))
