"""Uploaded files, translated as the console does it, and held for a while to be downloaded."""

import asyncio
import secrets
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

import regex
from starlette.exceptions import HTTPException

from tf_mumt.documents.opening import FORMATS
from tf_mumt.errors import ModelError, MumtError, OutOfMemory
from tf_mumt.server.batching import in_parts
from tf_mumt.server.fields import Upload, overloaded
from tf_mumt.translation.drafter import FileRequest
from tf_mumt.translation.file_job import FileJob
from tf_mumt.translation.translator import Translator

SUFFIXES = (".txt", *FORMATS)
HELD_SECONDS, HELD_BYTES = 600, 2**28


class Files:
    """One is translated at a time, since a document may take far more memory than its bytes."""

    def __init__(self, translator: Translator, engine: str) -> None:
        self._translator, self._engine = translator, engine
        self._thread = ThreadPoolExecutor(1)
        self._held: dict[str, bytes] = {}

    async def translate(self, upload: Upload, source: str | None, target: str) -> tuple[str, list[str]]:
        """The name to download it by, which nobody can guess, and notices for the user."""
        given = PureWindowsPath(upload.name)  # which parts a path at either kind of slash
        if (suffix := given.suffix.lower()) not in SUFFIXES:
            raise HTTPException(400, f"The file's name must end in one of: {', '.join(SUFFIXES)}.")
        if sum(map(len, self._held.values())) > HELD_BYTES:
            raise overloaded()
        # Letters, with their marks, and nothing that a path, a header or a file system could misread.
        stem = regex.sub(r"[^\p{L}\p{M}\p{N}.-]+", "_", given.stem[:50])
        upload, given_up = Upload(stem + suffix, upload.data), threading.Event()
        try:
            job = self._thread.submit(self._run, upload, suffix, source, target, given_up)
            translation, notices = await asyncio.wrap_future(job)
        finally:
            given_up.set()
        name = f"{secrets.token_hex(16)}.{stem}.{target}{'.po' if suffix == '.pot' else suffix}"
        self._held[name] = translation
        asyncio.get_running_loop().call_later(HELD_SECONDS, self._held.pop, name)
        return name, notices

    def download(self, name: str) -> bytes:
        if name not in self._held:
            raise HTTPException(
                404, f"There is no such file. A translation is held for {HELD_SECONDS // 60} minutes."
            )
        return self._held[name]

    async def close(self) -> None:
        """Waits, so that no upload stays on the disk."""
        await asyncio.to_thread(self._thread.shutdown)

    def _run(
        self, upload: Upload, suffix: str, source: str | None, target: str, given_up: threading.Event
    ) -> tuple[bytes, list[str]]:
        def unless_given_up(texts: list[str]) -> list[str]:
            translations = []
            for part in in_parts(texts):
                if given_up.is_set():
                    raise CancelledError
                translations += drafter.translate(part)
            return translations

        with TemporaryDirectory() as folder:
            path, output = Path(folder, f"in{suffix}"), Path(folder, f"out{suffix}")
            path.write_bytes(upload.data)
            request, notices = FileRequest(path, output, target, source, self._engine), list[str]()
            try:
                job = FileJob(request, self._translator.languages, [], notices.append)
                drafter = self._translator.drafter(job)
                job.run(drafter, answer=unless_given_up)
            except (ModelError, OutOfMemory):
                raise
            except MumtError as error:
                raise HTTPException(400, str(error).replace(str(path), upload.name)) from None
            return output.read_bytes(), [notice.replace(str(path), upload.name) for notice in notices]
