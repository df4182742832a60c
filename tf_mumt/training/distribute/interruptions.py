"""Requests to stop: SIGTERM, Ctrl-C, a lost terminal and `mumt stop`. And the end of a stalled worker."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tf_mumt.runs.folder import RunFolder

POLL_SECONDS = 0.2
STOP_FILE_SIGNAL = signal.SIGUSR1


class Stopped(BaseException):
    """Ends preparing at once, since nothing there needs saving."""


class Interruptions:
    def __init__(self, run: RunFolder | None) -> None:
        self._run = run
        self._done = threading.Event()
        self._previous: dict[int, Any] = {}
        self.signal = 0
        self.deferred = False  # once training has begun, the loop saves first

    @property
    def exit_code(self) -> int:
        """As shells report it, so that a scheduler does not take a pre-empted run for a finished one."""
        return 0 if self.signal in (0, STOP_FILE_SIGNAL) else 128 + self.signal

    def __enter__(self) -> "Interruptions":
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, STOP_FILE_SIGNAL):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                self._previous[number] = signal.signal(number, self._receive)
        self._watcher = threading.Thread(target=self._watch_stop_file, daemon=True)
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.deferred = True
        self._done.set()
        self._watcher.join()
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def reclaim_sigterm(self) -> None:
        """When workers meet, TensorFlow puts in a handler of its own, which only takes note of the signal."""
        signal.signal(signal.SIGTERM, self._receive)

    def _receive(self, number: int, _: object) -> None:
        first, self.signal = not self.signal, self.signal or number
        if number == signal.SIGINT:
            signal.signal(number, signal.SIG_DFL)  # a second Ctrl-C does not wait
        if first and not self.deferred:
            raise Stopped

    def _watch_stop_file(self) -> None:
        while self._run and not self._done.wait(POLL_SECONDS):
            if self._run.stop_request.exists():
                os.kill(os.getpid(), STOP_FILE_SIGNAL)
                return


class Watchdog:
    """Ends the process when it waits too long for other workers: nothing can interrupt a collective op."""

    def __init__(self, seconds: float | None, last_words: Callable[[str], None]) -> None:
        self._seconds = seconds
        self._last_words = last_words
        self._deadline: float | None = None
        if seconds:
            threading.Thread(target=self._watch, daemon=True).start()

    @contextmanager
    def waiting(self, grace: float = 0.0) -> Iterator[None]:
        self._deadline = time.monotonic() + (self._seconds or 0) + grace
        try:
            yield
        finally:
            self._deadline = None

    def _watch(self) -> None:
        while (deadline := self._deadline) is None or time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        try:
            self._last_words(
                f"Another worker did not answer within distribute.timeout_seconds ({self._seconds:g}). "
                "Start all workers again to resume."
            )
        finally:
            os._exit(1)
