"""Trainers that outlive the terminal that started them."""

import json
import shutil
import subprocess
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from tf_mumt.demo.sample import SETTINGS, write_demo
from tf_mumt.errors import ModelError, MumtError, TrainingError
from tf_mumt.runs.answers import WORKER, request_for, result_of, silent_end
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import already_training, is_locked
from tf_mumt.runs.status import CHECKING, read_status

POLL_SECONDS = 0.05
TAIL_BYTES = 4000


class Launch:
    def __init__(self, run: RunFolder, request: str) -> None:
        self.run = run
        with run.output.open("ab") as output:
            self._started, self._first_byte = time.time(), output.tell()
            self.child = subprocess.Popen(
                [*WORKER, request],
                bufsize=0,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=output,
                start_new_session=True,
            )
        self._answer: bytes | None = None  # until the trainer has ended
        threading.Thread(target=self._await_end, daemon=True).start()  # leaves no zombie in a lasting parent

    def _await_end(self) -> None:
        self._answer, _ = self.child.communicate()

    def is_checking(self) -> bool:
        """Whether the trainer has yet to accept its config and corpora. Raises with its refusal."""
        if self._answer is not None:
            if not self._answer.endswith(b"\n"):
                raise TrainingError(
                    silent_end(self.child.returncode, last_output(self.run, self._first_byte))
                )
            result_of(json.loads(self._answer))
            return False
        try:
            status = read_status(self.run)
        except ModelError:  # the trainer replaces a damaged status
            return True
        return status.updated <= self._started or status.state != "running" or status.stage == CHECKING


def launch_detached(config: str, path: Path, overrides: Sequence[str]) -> Launch:
    """Start a trainer. Returns once it holds the run's lock, or raises its refusal."""
    return _launch(path, request_for("train", config=config, run=path, overrides=overrides))


def launch_improvement(old: Path, sheet: Path, path: Path, minutes: float, source: Path | None) -> Launch:
    """As `launch_detached`, for `mumt improve`."""
    if RunFolder(path).config.exists() and not RunFolder(path).improvement.exists():
        raise MumtError(f"{path} is another run. Choose another name for the new one.", file=path)
    return _launch(
        path, request_for("improve", old=old, sheet=sheet, run=path, minutes=minutes, source=source)
    )


def _launch(path: Path, request: str) -> Launch:
    is_new = not path.exists()
    run = RunFolder.create(path)
    if is_locked(run):
        raise already_training(run)
    launch = Launch(run, request)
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
    return launch_detached(str(write_demo(RunFolder.create(path).path / "corpus")), path, SETTINGS)


def last_output(run: RunFolder, start: int = 0) -> str:
    """The end of what detached trainers printed, from byte `start` at the earliest."""
    try:
        with run.output.open("rb") as file:
            file.seek(max(start, run.output.stat().st_size - TAIL_BYTES))
            return file.read().decode(errors="replace").strip()
    except FileNotFoundError:
        return ""
