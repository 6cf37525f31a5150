"""An OpenAI-compatible server, such as vLLM, llama.cpp or DeepSeek."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

from demoner.errors import DemonerError, first_line
from demoner.icl.requests import Reply, Request
from demoner.icl.settings import IclSettings

_TOO_LONG = re.compile(r"(?i)context[ _](?:length|size|window)|too long|too many tokens")


class Server:
    def __init__(self, settings: IclSettings) -> None:
        try:
            import openai
        except ImportError:
            raise DemonerError(
                "--base-url needs the openai client; in demoner's folder, run: "
                "pip install '.[server]'"
            ) from None
        self._openai, self._settings = openai, settings
        self._key = os.environ.get(settings.api_key_variable, "").strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise DemonerError(f"{settings.api_key_variable} holds characters that no key has")
        self._address = re.sub("//[^/]*@", "//", str(settings.base_url))
        if not re.match(r"https?://[^\s/]", self._address):
            raise DemonerError("base_url must be an address like http://localhost:8000/v1")
        try:
            self._client = openai.OpenAI(
                base_url=settings.base_url,
                api_key=self._key or "none",  # The client insists on one; local servers do not.
                timeout=settings.timeout,
                max_retries=settings.retries,
            )
        except Exception as error:  # Its HTTP library has its own kind for a bad address.
            raise DemonerError(f"base_url is not valid ({first_line(error)})") from None

    def __call__(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """After a failure or Ctrl-C nothing more is sent, but replies in flight are still given."""
        waiting, limit = enumerate(requests), self._settings.concurrency
        running: dict[Future[Reply], int] = {}
        failure: BaseException | None = None
        with ThreadPoolExecutor(limit) as pool:
            while True:
                for index, request in islice(waiting, 0 if failure else limit - len(running)):
                    running[pool.submit(self._ask, request)] = index
                if not running:
                    break
                try:
                    done, _ = wait(running, return_when=FIRST_COMPLETED)
                except KeyboardInterrupt as interruption:
                    failure = interruption
                    continue
                for future in done:
                    index = running.pop(future)
                    if (error := future.exception()) is None:
                        yield index, future.result()
                    failure = failure or error
        if failure:
            raise failure

    def _ask(self, request: Request) -> Reply:
        options: dict[str, Any] = {"messages": request.messages, "model": self._settings.llm}
        if request.seed is not None:
            options["seed"] = request.seed
        try:
            answer = self._client.chat.completions.create(
                max_tokens=request.max_tokens, temperature=request.temperature, **options
            )
            choice = answer.choices[0]
            text = choice.message.content or ""
            tokens = getattr(answer.usage, "prompt_tokens", None)
            if isinstance(text, str):
                return Reply(self._scrubbed(text), tokens, choice.finish_reason == "length")
        except self._openai.OpenAIError as error:
            cause = self._scrubbed(self._cause(error))
            raise DemonerError(f"{self._address}: {cause}; finished answers are kept") from None
        except (AttributeError, IndexError, TypeError, ValueError):
            pass
        raise DemonerError(f"{self._address}: the reply holds no answer; finished ones are kept")

    def _scrubbed(self, text: str) -> str:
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
        detail = first_line(Exception(self._scrubbed(str(error))))
        if _TOO_LONG.search(str(error)):
            return (
                f"the prompt is past the model's context; lower --shots or --partitions ({detail})"
            )
        return f"the request failed ({detail})"
