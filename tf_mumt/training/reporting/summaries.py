"""Scalars for TensorBoard."""

import errno
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import tensorflow as tf

from tf_mumt.runs.folder import RunFolder


class Summaries:
    def __init__(self, run: RunFolder) -> None:
        self._folder = str(run.tensorboard)
        with self._as_os_errors():
            self._writer = tf.summary.create_file_writer(self._folder)

    def write(self, step: int, scalars: Mapping[str, float]) -> None:
        with self._as_os_errors(), self._writer.as_default(step):
            for tag, value in scalars.items():
                tf.summary.scalar(tag, value)
            self._writer.flush()

    @contextmanager
    def _as_os_errors(self) -> Iterator[None]:
        """TensorFlow raises the same error for a full disk as for a device that is out of memory."""
        try:
            yield
        except tf.errors.OpError as error:
            raise OSError(errno.EIO, error.message, self._folder) from None
