"""Joins concurrent requests into batches. The engines take far longer over texts one by one than together."""

import asyncio
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

Answer = TypeVar("Answer")
# Gives one answer for each text. Texts share a batch if their works are equal.
Work = Callable[[list[str]], Sequence[Answer]]

# Requests of up to so many characters have a lane of their own, and so have the rest. A text is never cut to
# take turns: its tags, its terms and its language belong to the whole, and a SavedModel takes it in one call.
LANE_CHARACTERS = (2_048, 16_384)
# A large request goes through the queue a part at a time, so that it holds up the others only briefly.
PART_TEXTS, PART_CHARACTERS = 256, 16_384
BATCH_TEXTS, BATCH_CHARACTERS = 4 * PART_TEXTS, 4 * PART_CHARACTERS
# How long a batch waits to fill: this share of the last one's time, and at most these seconds.
WAITING_SHARE, LONGEST_WAIT = 0.5, 0.05


class _Part(NamedTuple):
    work: Work
    texts: list[str]
    answers: asyncio.Future


class Batcher:
    """A request waits only for those of about its size. `run` must be running on the callers' event loop."""

    def __init__(self) -> None:
        self._lanes = [_Lane() for _ in range(len(LANE_CHARACTERS) + 1)]

    async def answer(self, work: Work[Answer], texts: Sequence[str]) -> list[Answer]:
        """If this is cancelled, the texts that are still waiting are dropped."""
        return await self._lanes[bisect_left(LANE_CHARACTERS, sum(map(len, texts)))].answer(work, texts)

    async def run(self) -> None:
        await asyncio.gather(*(lane.run() for lane in self._lanes))


class _Lane:
    """Runs one batch at a time, in a thread of its own."""

    def __init__(self) -> None:
        self._waiting: list[_Part] = []
        self._arrival = asyncio.Event()

    async def answer(self, work: Work[Answer], texts: Sequence[str]) -> list[Answer]:
        answers: list[Answer] = []
        for some in in_parts(texts):
            part = _Part(work, some, asyncio.get_running_loop().create_future())
            self._waiting.append(part)
            self._arrival.set()
            answers += await part.answers
        return answers

    async def run(self) -> None:
        with ThreadPoolExecutor(1) as thread:
            while True:
                await self._await_parts(1)
                if not (batch := self._take_batch()):
                    continue
                started = time.monotonic()
                await _work_on(batch, thread)
                # Busy clients ask again at once. Without this wait they would split into groups that take
                # turns, each with a smaller batch. A client that is alone never waits.
                wait = min(WAITING_SHARE * (time.monotonic() - started), LONGEST_WAIT)
                with suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        await self._await_parts(len(self._waiting) + len(batch))

    async def _await_parts(self, count: int) -> None:
        while len(self._waiting) < count:
            self._arrival.clear()
            await self._arrival.wait()

    def _take_batch(self) -> list[_Part]:
        """The oldest part, and as many with the same work as fit."""
        wanted = [part for part in self._waiting if not part.answers.cancelled()]
        batch: list[_Part] = []
        self._waiting, texts, characters = [], 0, 0
        for part in wanted:
            if part.work == wanted[0].work and texts < BATCH_TEXTS and characters < BATCH_CHARACTERS:
                batch.append(part)
                texts, characters = texts + len(part.texts), characters + sum(map(len, part.texts))
            else:
                self._waiting.append(part)
        return batch


def in_parts(texts: Sequence[str]) -> Iterator[list[str]]:
    part: list[str] = []
    characters = 0
    for text in texts:
        if len(part) == PART_TEXTS or characters >= PART_CHARACTERS:
            yield part
            part, characters = [], 0
        part.append(text)
        characters += len(text)
    if part:
        yield part


async def _work_on(batch: list[_Part], thread: ThreadPoolExecutor) -> None:
    texts = [text for part in batch for text in part.texts]
    try:
        answers: Sequence[Any] = await asyncio.wrap_future(thread.submit(batch[0].work, texts))
    except Exception as error:
        if len(batch) > 1:  # one request's fault must not fail the others
            for part in batch:
                await _work_on([part], thread)
        elif not batch[0].answers.cancelled():
            batch[0].answers.set_exception(error)
        return
    start = 0
    for part in batch:
        if not part.answers.cancelled():
            part.answers.set_result(answers[start : start + len(part.texts)])
        start += len(part.texts)
