"""The event log: one JSON object a line, only ever appended to.

Every event has `time`, `kind` and `step`. By kind it also has:

    log          level (info, warning or error), message
    progress     stage, progress, seconds, losses {objective: loss}, tokens_per_second, learning_rate
    evaluation   metric, score, best, directions: [{source, target, bleu, chrf, round_trip, copy_rate,
                 wrong_language, distinct, length_ratio, warnings}]; bleu and chrf are null without references
    sample       language, via, text, latent, reconstruction

After a crash, training resumes from a checkpoint, so `step` can go back.
"""

import json
import os
import time
from collections.abc import Iterator
from typing import Any

from tf_mumt.runs.folder import RunFolder

Event = dict[str, Any]


def append_event(run: RunFolder, kind: str, step: int, **fields: Any) -> None:
    line = json.dumps({"time": round(time.time(), 3), "kind": kind, "step": step, **fields}) + "\n"
    with run.events.open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # a crash cut the last line short
                line = "\n" + line
        file.write(line.encode())


class EventReader:
    """Follows a log as it grows, passing over damaged lines."""

    def __init__(self, run: RunFolder) -> None:
        self._path = run.events
        self._offset = 0

    def new_events(self) -> Iterator[Event]:
        """Those not yet yielded; a caller may stop early and come back."""
        if not self._path.is_file():
            return
        with self._path.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                self._offset += len(line)
                try:
                    event = json.loads(line)
                except (ValueError, RecursionError):
                    continue
                if isinstance(event, dict) and "kind" in event:
                    yield event
