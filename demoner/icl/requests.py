"""What is asked of a model and what it replies, and the cache that keeps the replies."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from demoner.errors import DemonerError
from demoner.runtime.reporting import notice, plural, progress
from demoner.runtime.storage import check_writable, read_versioned, write_json

CACHE_FORMAT_VERSION = 1
OUT_OF_TOKENS = "cut off while reasoning; raise --max-tokens"


@dataclass(frozen=True)
class Request:
    """`turns` alternate between the user and the model. `seed` matters only when sampling."""

    turns: tuple[str, ...]
    max_tokens: int
    temperature: float = 0.0
    seed: int | None = None

    @property
    def messages(self) -> list[dict[str, str]]:
        roles = ("user", "assistant")
        return [{"role": roles[i % 2], "content": text} for i, text in enumerate(self.turns)]


@dataclass(frozen=True)
class Reply:
    """One with a `failure` holds no answer, and is not cached."""

    text: str
    prompt_tokens: int | None
    is_cut_off: bool
    seconds: float = 0.0  # Its share of the wall time, when it was first asked for.
    failure: str = ""


def _failed_if_empty(reply: Reply) -> Reply:
    """The reply, with a `failure` if it stops before any answer."""
    answer = reply.text.rpartition("</think>")[2]
    is_reasoning = "<think>" in answer
    if reply.failure or (answer.strip() and not is_reasoning):
        return reply
    return replace(reply, failure=OUT_OF_TOKENS if reply.is_cut_off else "an empty answer")


# Yields each request's index and reply, as the replies finish.
Backend = Callable[[Sequence[Request]], Iterator[tuple[int, Reply]]]


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "demoner", "answers")


class CachedModel:
    """Each reply is stored as it arrives, and the back end is opened only if one is missing."""

    def __init__(self, identity: str, open_backend: Callable[[], Backend], folder: Path) -> None:
        self._identity = identity
        self._open_backend = open_backend
        self._folder = folder
        self._backend: Backend | None = None

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        replies = {request: self._stored(request) for request in requests}
        missing = [request for request, reply in replies.items() if reply is None]
        if missing:
            replies.update(self._ask_backend(missing, cached=len(replies) - len(missing)))
        return [reply for request in requests if (reply := replies[request]) is not None]

    def _ask_backend(self, requests: list[Request], cached: int) -> dict[Request, Reply]:
        notice(f"making {plural(len(requests), 'request')}; {cached:,} more are in the cache")
        check_writable(self._path(requests[0]))
        # The answers quote the user's text, so a new folder is closed to other users.
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._backend is None:
            self._backend = self._open_backend()
        replies = {}
        with progress("asking", cached + len(requests), "answer", cached) as bar:
            previous = time.perf_counter()
            for index, reply in self._backend(requests):
                now = time.perf_counter()
                reply = _failed_if_empty(replace(reply, seconds=now - previous))
                self._store(requests[index], reply)
                replies[requests[index]] = reply
                previous = now
                bar.update()
        return replies

    def _path(self, request: Request) -> Path:
        key = [self._identity, request.turns, request.max_tokens, request.temperature, request.seed]
        digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()
        return self._folder / digest[:2] / f"{digest}.json"

    def _store(self, request: Request, reply: Reply) -> None:
        if reply.failure:
            return
        fields = asdict(reply)
        del fields["failure"]
        write_json(self._path(request), {"format_version": CACHE_FORMAT_VERSION, "reply": fields})

    def _stored(self, request: Request) -> Reply | None:
        try:
            entry = read_versioned(self._path(request), CACHE_FORMAT_VERSION)
            reply = _failed_if_empty(Reply(**entry["reply"]))
        except (DemonerError, KeyError, TypeError):
            return None  # It is missing or damaged, and so is asked for again.
        return None if reply.failure else reply
