"""Tagging the requests that arrive together in one batch."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from demoner.text.sentence import Entity

Found = list[list[Entity]]

# Larger batches are no faster, and make their first request wait longer.
_CHARACTERS_AT_ONCE = 20_000


class QueueFullError(Exception):
    pass


class Batcher:
    """One batch runs at a time, on a thread. The requests that come meanwhile make the next."""

    def __init__(self, predict: Callable[[Sequence[str]], Found], most_waiting: int) -> None:
        self._predict, self._most_waiting = predict, most_waiting
        self._waiting: deque[tuple[Sequence[str], asyncio.Future[Found]]] = deque()
        self._worker: asyncio.Task[None] | None = None
        # Always the same thread, since each one that runs the encoder keeps memory of its own.
        self._thread = ThreadPoolExecutor(1)

    async def tag(self, texts: Sequence[str]) -> Found:
        if len(self._waiting) >= self._most_waiting:
            raise QueueFullError(f"{len(self._waiting)} requests are waiting; try again shortly")
        answer: asyncio.Future[Found] = asyncio.get_running_loop().create_future()
        self._waiting.append((texts, answer))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await answer

    async def _work(self) -> None:
        while self._waiting:
            batch = [self._waiting.popleft()]
            size = sum(map(len, batch[0][0]))
            while self._waiting:
                if (size := size + sum(map(len, self._waiting[0][0]))) > _CHARACTERS_AT_ONCE:
                    break
                batch.append(self._waiting.popleft())
            await self._answer(batch)

    async def _answer(self, batch: list[tuple[Sequence[str], asyncio.Future[Found]]]) -> None:
        try:
            texts = [text for own, _ in batch for text in own]
            found = iter(await asyncio.wrap_future(self._thread.submit(self._predict, texts)))
        except Exception as error:
            if len(batch) > 1:  # Each is tried alone, so that one request cannot fail the others.
                for request in batch:
                    await self._answer([request])
            elif not batch[0][1].done():
                batch[0][1].set_exception(error)
            return
        for own, answer in batch:
            entities = [next(found) for _ in own]
            if not answer.done():  # It is cancelled if its client has gone.
                answer.set_result(entities)
