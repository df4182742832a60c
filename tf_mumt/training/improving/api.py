"""`tf_mumt.improve`."""

import json
import signal
import subprocess
from pathlib import Path

from tf_mumt.config.train import IMPROVING_MINUTES
from tf_mumt.errors import TrainingError
from tf_mumt.runs.answers import WORKER, request_for, result_of, silent_end


def improve(
    old: Path | str,
    sheet: Path | str,
    run: Path | str,
    minutes: float = IMPROVING_MINUTES,
    *,
    source: Path | str | None = None,
    to: str | None = None,
    source_language: str | None = None,
) -> Path:
    """Make the new `run` from an `old` one and the corrections in `sheet`, as `mumt improve` does, and give its path.

    With `source`, `sheet` is a corrected translation of that. A child process does the work, so any thread
    may call this, and the caller's TensorFlow stays as it is.
    """
    original = {"source": source, "to": to, "source_language": source_language}
    request = request_for("improve", old=old, sheet=sheet, run=run, minutes=float(minutes), **original)
    with subprocess.Popen([*WORKER, request], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as child:
        try:
            answer = child.communicate()[0]
        except BaseException:
            child.send_signal(signal.SIGTERM)
            child.wait()
            raise
    if not answer.endswith(b"\n"):
        raise TrainingError(silent_end(child.returncode, "The same call resumes."))
    if result_of(json.loads(answer)) != "finished":
        raise TrainingError(f"{run} was stopped before it had finished. The same call resumes.", file=run)
    return Path(run)
