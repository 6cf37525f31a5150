"""Tagging the requests that arrive together in one batch."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from demoner.text.sentence import Entity

Found = list[list[Entity]]

# Larger batches are no faster, and make their first request wait longer.
_CHARACTERS_AT_ONCE = 20_000


class QueueFullError(Exception):
    pass


@dataclass(frozen=True)
class _Request:
    texts: Sequence[str]
    answer: asyncio.Future[Found]  # It is cancelled if its client goes away.

    @property
    def characters(self) -> int:
        return sum(map(len, self.texts))


class Batcher:
    """One batch runs at a time, on a thread. The requests that come meanwhile make the next."""

    def __init__(self, predict: Callable[[Sequence[str]], Found], most_waiting: int) -> None:
        self._predict = predict
        self._most_waiting = most_waiting
        self._waiting: deque[_Request] = deque()
        self._worker: asyncio.Task[None] | None = None
        # Always the same thread, since each one that runs the encoder keeps memory of its own.
        self._thread = ThreadPoolExecutor(1)

    async def tag(self, texts: Sequence[str]) -> Found:
        if len(self._waiting) >= self._most_waiting:
            raise QueueFullError(f"{len(self._waiting)} requests are waiting; try again shortly")
        request = _Request(texts, asyncio.get_running_loop().create_future())
        self._waiting.append(request)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await request.answer

    async def _work(self) -> None:
        while self._waiting:
            await self._answer(self._next_batch())

    def _next_batch(self) -> list[_Request]:
        batch = [self._waiting.popleft()]
        room = _CHARACTERS_AT_ONCE - batch[0].characters
        while self._waiting and self._waiting[0].characters <= room:
            room -= self._waiting[0].characters
            batch.append(self._waiting.popleft())
        return batch

    async def _answer(self, batch: list[_Request]) -> None:
        texts = [text for request in batch for text in request.texts]
        try:
            found = await asyncio.wrap_future(self._thread.submit(self._predict, texts))
        except Exception as error:
            if len(batch) > 1:  # Each is tried alone, so that one request cannot fail the others.
                for request in batch:
                    await self._answer([request])
            elif not batch[0].answer.done():
                batch[0].answer.set_exception(error)
            return
        start = 0
        for request in batch:
            end = start + len(request.texts)
            if not request.answer.done():
                request.answer.set_result(found[start:end])
            start = end
