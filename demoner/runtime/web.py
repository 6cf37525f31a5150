"""What our web applications share: JSON replies, limits on requests, and listening."""

import base64
import hmac
import ipaddress
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from demoner.errors import DemonerError
from demoner.runtime.escaping import json_line


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json_line(content).encode()  # It escapes half characters, which UTF-8 cannot hold.


def refusal(status: int, cause: str, **headers: str) -> Json:
    hyphenated = {name.replace("_", "-"): value for name, value in headers.items()}
    return Json({"detail": cause}, status, hyphenated)


def new_app(**about: Any) -> FastAPI:
    """A malformed body gets 422 and its cause, without an echo of the body."""
    app = FastAPI(default_response_class=Json, redoc_url=None, **about)

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> Json:
        first = error.errors()[0]
        return refusal(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")

    @app.exception_handler(400)
    def unreadable(_: Request, __: HTTPException) -> Json:
        return refusal(422, "body: not JSON in UTF-8, or nested too deeply")

    return app


class Guard:
    """Refuses a request that `check` objects to, or whose body is past `max_bytes`."""

    def __init__(
        self, app: ASGIApp, check: Callable[[str, Headers], Json | None], max_bytes: int
    ) -> None:
        self._app = app
        self._check = check
        self._max_bytes = max_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        if refused := self._check(scope["path"], headers):
            return await refused(scope, receive, send)
        body = await self._read_body(headers, receive)
        if body is None:
            cause = f"a body may hold {self._max_bytes:,} bytes at most; send several requests"
            return await refusal(413, cause)(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)

    async def _read_body(self, headers: Headers, receive: Receive) -> bytes | None:
        """None as soon as it proves too long. A body that comes in chunks states no length."""
        if int(headers.get("content-length", 0)) > self._max_bytes:
            return None
        body = bytearray()
        while True:
            message = await receive()
            body += message.get("body", b"")
            if len(body) > self._max_bytes:
                return None
            if not message.get("more_body", False):
                return bytes(body)


def has_key(headers: Headers, key: str) -> bool:
    """The key as a bearer token, or as the password that a browser or Label Studio sends."""
    authorization = headers.get("authorization", "").encode("latin-1")
    scheme, _, given = authorization.partition(b" ")
    if scheme.lower() == b"basic":
        try:
            _user, _, given = base64.b64decode(given).partition(b":")
        except ValueError:
            return False
    elif scheme.lower() != b"bearer":
        return False
    return hmac.compare_digest(given.strip(), key.encode())


def bound(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        raise DemonerError(f"cannot listen on {host}, port {port}: {error.strerror}") from None


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ":" in host:  # An IPv6 address.
        host = f"[{host}]"
    return f"http://{host}:{port}"


def listen(app: FastAPI, listener: socket.socket) -> None:
    """Serve until Ctrl-C or SIGTERM, and then finish the requests that were accepted."""
    # asyncio sets this only on its own sockets. Without it each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # An access log could hold users' text, in an address.
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", access_log=False))
    signal.signal(signal.SIGTERM, lambda *_: setattr(server, "should_exit", True))
    print(f"Listening on {address_of(listener)}", file=sys.stderr, flush=True)
    server.run([listener])
