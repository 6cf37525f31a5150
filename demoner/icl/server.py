"""An OpenAI-compatible server, such as vLLM, llama.cpp or DeepSeek."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

from demoner.errors import DemonerError, first_line
from demoner.icl.prompts import answer_schema
from demoner.icl.requests import OUT_OF_TOKENS, Reply, Request
from demoner.icl.settings import IclSettings
from demoner.runtime.extras import require
from demoner.runtime.reporting import notice

_TOO_LONG = re.compile(r"(?i)context[ _](?:length|size|window)|too long|too many tokens")
_UNSUPPORTED = re.compile(r"(?i)unsupported|not support|max_completion_tokens|only the default")
_REFUSABLE = ("max_tokens", "temperature")
# These statuses object to one request, as a content filter does. Others may still be answered.
_REJECTIONS = (400, 413, 422)
_STOPPED = ("content_filter", "error", "abort", "insufficient_system_resource")
# Where the prompt opened the reasoning, no tag marks it. It shows as a sentence before any list.
_OPENS_WITH_PROSE = re.compile(
    r"(?!\s*Sentence:)(?:[^\[{]*?[a-z]{2}[.?]\s+\w|\W*(?i:okay|ok|hmm|alright|let me|let's|first"
    r"|we need|i need|the user|thinking|think|thought|reasoning)\b)"
)


def _failure(choice: Any) -> str:
    """Why a completion holds no answer, or "" if it does."""
    text = choice.message.content or ""
    if getattr(choice.message, "refusal", None):
        return "refused by the model"
    if choice.finish_reason in _STOPPED:
        return f"stopped by the server ({choice.finish_reason})"
    may_be_reasoning = "</think>" not in text and _OPENS_WITH_PROSE.match(text)
    return OUT_OF_TOKENS if choice.finish_reason == "length" and may_be_reasoning else ""


class Server:
    def __init__(self, settings: IclSettings, types: Sequence[str]) -> None:
        self._openai = require("--base-url", "openai", "server")
        self._settings = settings
        self._schema = answer_schema(types) if settings.answers == "json" else None
        self._refused: set[str] = set()  # The parameters that this model does not take.
        self._key = os.environ.get(settings.api_key_variable, "").strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise DemonerError(f"{settings.api_key_variable} holds characters that no key has")
        self._address = re.sub("//[^/]*@", "//", str(settings.base_url))  # Without a password.
        if not re.match(r"https?://[^\s/]", self._address):
            raise DemonerError("base_url must be an address like http://localhost:8000/v1")
        try:
            self._client = self._openai.OpenAI(
                base_url=settings.base_url,
                api_key=self._key or "none",  # The client insists on one; local servers do not.
                timeout=settings.timeout,
                max_retries=settings.retries,
            )
        except Exception as error:  # Its HTTP library has its own kind for a bad address.
            raise DemonerError(f"base_url is not valid ({first_line(error)})") from None

    def __call__(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """After an error or Ctrl-C nothing more is sent, but replies in flight are still given."""
        waiting = enumerate(requests)
        limit = self._settings.concurrency
        running: dict[Future[Reply], int] = {}
        first_error: BaseException | None = None
        with ThreadPoolExecutor(limit) as pool:
            while True:
                if first_error is None:
                    for index, request in islice(waiting, limit - len(running)):
                        running[pool.submit(self._ask, request)] = index
                if not running:
                    break
                try:
                    done, _ = wait(running, return_when=FIRST_COMPLETED)
                except KeyboardInterrupt as interruption:
                    first_error = interruption
                    continue
                for future in done:
                    index = running.pop(future)
                    if future.exception() is None:
                        yield index, future.result()
                    elif first_error is None:
                        first_error = future.exception()
        if first_error:
            raise first_error

    def _ask(self, request: Request) -> Reply:
        try:
            return self._as_reply(self._complete(request))
        except self._openai.OpenAIError as error:
            cause = self._without_key(self._cause(error))
            if getattr(error, "status_code", None) in _REJECTIONS:
                return Reply("", None, is_cut_off=False, failure=cause)
            raise DemonerError(f"{self._address}: {cause}; finished answers are kept") from None
        except (AttributeError, IndexError, TypeError, ValueError):
            # The client does not check that a reply has the shape of a completion.
            raise DemonerError(
                f"{self._address}: the reply holds no answer; finished ones are kept"
            ) from None

    def _as_reply(self, completion: Any) -> Reply:
        choice = completion.choices[0]
        text = choice.message.content or ""
        if not isinstance(text, str):
            raise TypeError("the message's content is not text")
        return Reply(
            self._without_key(text),
            getattr(completion.usage, "prompt_tokens", None),
            is_cut_off=choice.finish_reason == "length",
            failure=_failure(choice),
        )

    def _complete(self, request: Request) -> Any:
        """Reasoning models refuse `max_tokens` and `temperature`, which other servers need."""
        length = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        options: dict[str, Any] = {length: request.max_tokens}
        if self._schema:
            options["response_format"] = self._schema
        if "temperature" not in self._refused:
            options["temperature"] = request.temperature
        if request.seed is not None:
            options["seed"] = request.seed
        try:
            return self._client.chat.completions.create(
                messages=request.messages,
                model=str(self._settings.llm),
                **options,
            )
        except self._openai.BadRequestError as error:
            refused = {name for name in _REFUSABLE if name in options and name in str(error)}
            if not (refused and _UNSUPPORTED.search(str(error))):
                raise
        if "temperature" in refused - self._refused:
            notice("the model takes no temperature, so its answers may differ from run to run")
        self._refused |= refused
        return self._complete(request)

    def _without_key(self, text: str) -> str:
        """A short key is a local server's placeholder, and may be an ordinary word."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def _cause(self, error: Exception) -> str:
        openai, settings = self._openai, self._settings
        if isinstance(error, openai.APITimeoutError):
            return f"no answer in {settings.timeout:g} seconds (--timeout waits longer)"
        if isinstance(error, openai.APIConnectionError):
            return "cannot reach the server"
        if isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
            # The server's own words are left out, as they may quote part of the key.
            state = "the key in" if self._key else "a request with no key; set"
            return f"the server refused {state} {settings.api_key_variable}"
        detail = first_line(Exception(self._without_key(str(error))))
        if _TOO_LONG.search(str(error)):
            return (
                f"the prompt is past the model's context; lower --shots or --partitions ({detail})"
            )
        return f"the request failed ({detail})"
