"""Streamable HTTP, for whoever has the token and is not a web page from elsewhere."""

from __future__ import annotations

import hmac
import os
import socket
import sys
from collections.abc import Mapping
from ipaddress import ip_address
from typing import NamedTuple

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from wm.config import lasting_random, user_folder
from wm.errors import WmError
from wm.server.calling import Server

TOKEN_VARIABLE = "WORLD_MODEL_HTTP_TOKEN"
_SHORTEST_TOKEN = 16
_HIGHEST_PORT = 65535
_MAX_REQUEST_BYTES = 32 * 1024 * 1024
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")


class Address(NamedTuple):
    host: str
    port: int
    path: str

    @classmethod
    def chosen(cls, options: Mapping[str, str | None]) -> Address:
        """From the command's options, or else the environment."""
        host, port, path = (
            options[name] or os.environ.get(f"WORLD_MODEL_HTTP_{name.upper()}") or default
            for name, default in (("host", "127.0.0.1"), ("port", "8765"), ("path", "/mcp"))
        )
        if not port.isdecimal() or int(port) > _HIGHEST_PORT:
            raise WmError(f"The port must be a number up to {_HIGHEST_PORT}, not {port}.")
        return cls(host.strip("[] "), int(port), f"/{path.strip('/')}")


def serve_http(server: Server, address: Address) -> None:
    token, token_place = _token()
    with _listen(address) as listener:
        ip, port = listener.getsockname()[:2]
        own_name = f"[{ip}]" if listener.family == socket.AF_INET6 else ip
        is_local = ip_address(ip).is_loopback
        app = server.streamable_http_app(
            streamable_http_path=address.path,
            max_request_body_size=_MAX_REQUEST_BYTES,
            # The SDK checks either both Host and Origin or neither; _Gate always checks Origin.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        gate = _Gate(app, token, {own_name, *_LOOPBACK_NAMES}, port, is_local)
        print(f"Serving MCP at http://{own_name}:{port}{address.path}", file=sys.stderr)
        print(f"Send `Authorization: Bearer TOKEN`. The token is in {token_place}", file=sys.stderr)
        if not is_local:
            print("Other machines can connect, and nothing is encrypted.", file=sys.stderr)
        config = uvicorn.Config(gate, log_level="warning", ws="none", timeout_graceful_shutdown=1)
        uvicorn.Server(config).run([listener])


class _Gate:
    def __init__(
        self, app: ASGIApp, token: str, names: set[str], port: int, is_local: bool
    ) -> None:
        self._app = app
        self._token = token.encode()
        self._origins = {f"http://{name}:{port}" for name in names}
        self._hosts = names if is_local else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> Response | None:
        if not self._origins.issuperset(headers.getlist("origin")):
            return PlainTextResponse("Requests from other origins are refused.", 403)
        host = headers.get("host", "").lower()
        # With any port, since a tunnel has its own.
        if self._hosts and self._hosts.isdisjoint((host, host.rpartition(":")[0])):
            return PlainTextResponse("Address this server as localhost.", 421)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode(), self._token):
            advice = "Send `Authorization: Bearer TOKEN`; `wm serve --http` says where it is."
            return PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
        return None


def _token() -> tuple[str, str]:
    """The token, and where its user finds it. It is never printed, since output gets logged."""
    if token := os.environ.get(TOKEN_VARIABLE, "").strip():
        place = TOKEN_VARIABLE
    else:
        file = user_folder() / "http-token"
        token, place = lasting_random(file), str(file)
    if len(token) < _SHORTEST_TOKEN or not token.isascii():
        raise WmError(
            f"The token in {place} must have {_SHORTEST_TOKEN} or more ASCII characters. "
            "Remove it, and `wm serve --http` makes one."
        )
    return token, place


def _listen(address: Address) -> socket.socket:
    host = address.host or "127.0.0.1"  # an empty one would mean every interface
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, address.port), family=family)
    except OSError as error:
        raise WmError(
            f"Cannot listen on {host}:{address.port}: {error.strerror}. "
            "Choose another with `wm serve --http --host HOST --port PORT`."
        ) from error
