"""The processes that do the app's heavy work, so that it needs no TensorFlow and its keys never wait."""

import asyncio
import json
import signal
import sys
import tempfile
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from typing import IO, Any

from tui.backend import WORKER, MumtError, Progress, refusal, request_for, result_of, silent_end

LONGEST_ANSWER = 2**28  # bytes


class Child:
    """A worker, started by its first call, and again by the first call after it has died."""

    def __init__(self, progress: Progress = lambda done, total: None) -> None:
        self._progress = progress
        self._process: Process | None = None
        self._turn = asyncio.Lock()
        self._exchange: asyncio.Task[Any] | None = None
        self._complaints: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115 (until `close`)

    async def call(self, job: str, **arguments: Any) -> Any:
        """A caller cancelled while it waits its turn costs nothing, so stale keystrokes never queue up."""
        await self._turn.acquire()
        self._exchange = asyncio.create_task(self._ask(request_for(job, **arguments)))
        self._exchange.add_done_callback(lambda _: self._turn.release())
        answer = await asyncio.shield(self._exchange)  # an answer left unread would go to the next caller
        return result_of(answer)

    async def close(self, by: int = signal.SIGTERM) -> None:
        if (process := self._process) and process.stdin:
            process.stdin.close()
            with suppress(ProcessLookupError):
                process.send_signal(by)
            await process.wait()
        if self._exchange:
            self._exchange.cancel()
        self._complaints.close()

    async def _ask(self, request: str) -> dict[str, Any]:
        if self._process is None or self._process.returncode is not None:
            self._process = await asyncio.create_subprocess_exec(
                *WORKER, stdin=PIPE, stdout=PIPE, stderr=self._complaints, limit=LONGEST_ANSWER
            )
        process = self._process
        assert process.stdin and process.stdout
        start = self._complaints.seek(0, 2)
        process.stdin.write(request.encode() + b"\n")
        while (line := await process.stdout.readline()).endswith(b"\n"):
            if "progress" not in (answer := json.loads(line)):
                return answer
            self._progress(*answer["progress"])
        code = await process.wait()
        self._complaints.seek(start)
        return refusal(MumtError(silent_end(code, self._complaints.read().decode(errors="replace"))))


async def run_child(job: str, progress: Progress = lambda done, total: None, **arguments: Any) -> Any:
    """The result of a child with one job. Cancelling interrupts it, as Ctrl+C would, so that it tidies up."""
    child = Child(progress)
    try:
        return await child.call(job, **arguments)
    finally:
        await child.close(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
