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


def checked(reply: Reply) -> Reply:
    """The reply, with a `failure` if it stops before any answer."""
    after = reply.text.rpartition("</think>")[2]
    is_reasoning = "<think>" in after
    if reply.failure or (after.strip() and not is_reasoning):
        return reply
    return replace(reply, failure=OUT_OF_TOKENS if reply.is_cut_off else "an empty answer")


# Yields each request's index and reply, as the replies finish.
Backend = Callable[[Sequence[Request]], Iterator[tuple[int, Reply]]]


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "demoner", "answers")


class CachedModel:
    """Each reply is stored as it arrives, and the back end is opened only if one is missing."""

    def __init__(self, identity: str, open_backend: Callable[[], Backend], folder: Path) -> None:
        self._identity, self._open, self._folder = identity, open_backend, folder
        self._backend: Backend | None = None

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        replies = {request: self._stored(request) for request in requests}
        missing = [request for request, reply in replies.items() if reply is None]
        if missing:
            known = len(replies) - len(missing)
            notice(f"making {plural(len(missing), 'request')}; {known:,} more are in the cache")
            check_writable(self._path(missing[0]))
            self._backend = self._backend or self._open()
            with progress("asking", len(replies), "answer", known) as bar:
                before = time.perf_counter()
                for index, reply in self._backend(missing):
                    now = time.perf_counter()
                    replies[missing[index]] = reply = checked(replace(reply, seconds=now - before))
                    self._store(missing[index], reply)
                    before = now
                    bar.update()
        return [found for request in requests if (found := replies[request]) is not None]

    def _path(self, request: Request) -> Path:
        key = [self._identity, request.turns, request.max_tokens, request.temperature, request.seed]
        digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()
        return self._folder / digest[:2] / f"{digest}.json"

    def _store(self, request: Request, reply: Reply) -> None:
        fields = asdict(reply)
        if not fields.pop("failure"):
            write_json(
                self._path(request), {"format_version": CACHE_FORMAT_VERSION, "reply": fields}
            )

    def _stored(self, request: Request) -> Reply | None:
        try:
            reply = checked(
                Reply(**read_versioned(self._path(request), CACHE_FORMAT_VERSION)["reply"])
            )
        except (DemonerError, KeyError, TypeError):
            return None  # Missing or damaged: it is asked for again.
        return None if reply.failure else reply
