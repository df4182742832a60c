"""Scalars for TensorBoard."""

import time
from collections.abc import Mapping

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from tf_mumt.runs.folder import RunFolder


class Summaries:
    """Writes in the caller's thread, so that a full disk is an ordinary error there."""

    def __init__(self, run: RunFolder) -> None:
        run.tensorboard.mkdir(exist_ok=True)
        self._path = run.tensorboard / f"events.out.tfevents.{time.time_ns()}"
        self._append(Event(wall_time=time.time(), file_version="brain.Event:2"))

    def write(self, step: int, scalars: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        self._append(Event(wall_time=time.time(), step=step, summary=Summary(value=values)))

    def _append(self, event: Event) -> None:
        with self._path.open("ab") as file:
            RecordWriter(file).write(event.SerializeToString())
