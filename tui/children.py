"""The processes that do the app's heavy work, so that it needs no TensorFlow and its keys never wait."""

import asyncio
import json
import signal
import sys
import tempfile
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from tui.backend import WORKER, MumtError, Progress, refusal, request_for, result_of, silent_end

LONGEST_ANSWER = 2**28  # bytes


async def run_child(job: str, progress: Progress = lambda done, total: None, **arguments: Any) -> Any:
    """The result of a child with one job. Cancelling interrupts it, as Ctrl+C would."""
    with tempfile.TemporaryFile() as complaints:
        child = await asyncio.create_subprocess_exec(
            *WORKER,
            request_for(job, **arguments),
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=complaints,
            limit=LONGEST_ANSWER,
        )
        assert child.stdout
        answer = None
        try:
            while (line := await child.stdout.readline()).endswith(b"\n"):
                if "progress" in (said := json.loads(line)):
                    progress(*said["progress"])
                else:
                    answer = said
            code = await child.wait()
        except asyncio.CancelledError:
            with suppress(ProcessLookupError):
                child.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
            await child.communicate()
            raise
        if answer is None:
            complaints.seek(0)
            raise MumtError(silent_end(code, complaints.read().decode(errors="replace")))
    return result_of(answer)


class TranslationProcess:
    """Started by its first call, and again by the first call after it has died."""

    def __init__(self) -> None:
        self._child: Process | None = None
        self._turn = asyncio.Lock()
        self._exchange: asyncio.Task[Any] | None = None
        self._complaints: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115 (until `close`)

    async def call(self, job: str, model: Path, **arguments: Any) -> Any:
        """A caller cancelled while it waits its turn costs nothing, so stale keystrokes never queue up."""
        await self._turn.acquire()
        self._exchange = asyncio.create_task(self._ask(request_for(job, model=model, **arguments)))
        self._exchange.add_done_callback(lambda _: self._turn.release())
        answer = await asyncio.shield(self._exchange)  # an answer left unread would go to the next caller
        return result_of(answer)

    async def close(self) -> None:
        if self._child:
            with suppress(ProcessLookupError):
                self._child.kill()
            await self._child.wait()
        if self._exchange:
            self._exchange.cancel()
        self._complaints.close()

    async def _ask(self, request: str) -> dict[str, Any]:
        if self._child is None or self._child.returncode is not None:
            self._child = await asyncio.create_subprocess_exec(
                *WORKER, stdin=PIPE, stdout=PIPE, stderr=self._complaints, limit=LONGEST_ANSWER
            )
        child = self._child
        assert child.stdin and child.stdout
        start = self._complaints.seek(0, 2)
        child.stdin.write(request.encode() + b"\n")
        line = await child.stdout.readline()
        if line.endswith(b"\n"):
            return json.loads(line)
        code = await child.wait()
        self._complaints.seek(start)
        return refusal(MumtError(silent_end(code, self._complaints.read().decode(errors="replace"))))
