"""Serves the page and its questions, to whoever has the token and is no other web page."""

from __future__ import annotations

import hmac
import inspect
import json
import secrets
from collections.abc import Callable
from importlib.resources import files
from pathlib import PurePosixPath

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send

import wm
from wm_plugins.features.ui import memory, symbols, timeline

Answerer = Callable[..., wm.Json]

_QUESTIONS: tuple[Answerer, ...] = (
    *(memory.overview, memory.rules, memory.facts, memory.fixes, memory.model, memory.health),
    *(timeline.activity, timeline.sessions, timeline.events),
    *(symbols.symbols, symbols.neighbourhood),
)
_ACTIONS: tuple[Answerer, ...] = (memory.confirm, memory.retire, memory.doctor)
_ROUTES = {
    (method, f"/api/{function.__name__}"): function
    for method, functions in (("GET", _QUESTIONS), ("POST", _ACTIONS))
    for function in functions
}
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_SECONDS_FOR_AN_ANSWER = 60


class Site:
    """An ASGI application."""

    def __init__(self, project: wm.Project, port: int) -> None:
        self._project = project
        self._token = secrets.token_urlsafe(24)
        self._ticket: str | None = secrets.token_urlsafe(24)
        self._files = {x.name: x for x in files(__package__).joinpath("page").iterdir()}
        self.address = f"http://127.0.0.1:{port}/?token={self._token}"
        self.invitation = f"http://127.0.0.1:{port}/?ticket={self._ticket}"
        """Leads to the address once. Other users can read a browser's command line."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        response = _refusal(request) or await self._response(request)
        response.headers.update(_HEADERS)
        await response(scope, receive, send)

    async def _response(self, request: Request) -> Response:
        path, query = request.scope["path"], dict(request.query_params)
        if path == "/":
            return self._page(query)
        if path[1:] in self._files and (type := _TYPES.get(PurePosixPath(path).suffix)):
            return Response(self._files[path[1:]].read_bytes(), media_type=type)
        if not _equal(request.headers.get("authorization", ""), f"Bearer {self._token}"):
            return _without_token()
        if function := _ROUTES.get((request.method, path)):
            return await run_in_threadpool(self._answer, function, query)
        return PlainTextResponse("There is no such page.", 404)

    def _page(self, query: dict[str, str]) -> Response:
        if self._ticket and _equal(query.get("ticket", ""), self._ticket):
            self._ticket = None
            return RedirectResponse(self.address, 303)
        if _equal(query.get("token", ""), self._token):
            return Response(self._files["index.html"].read_bytes(), media_type="text/html")
        return _without_token()

    def _answer(self, function: Answerer, query: dict[str, str]) -> Response:
        if not self._project.config.is_current():
            self._project = wm.Project(self._project.location)
        try:
            arguments = _arguments(function, query)
        except (TypeError, ValueError) as mistake:
            return PlainTextResponse(f"The request is not valid: {mistake}.", 400)
        answer = None
        with wm.operation(_SECONDS_FOR_AN_ANSWER) as operation, wm.contained("ui"):
            try:
                answer = function(self._project, **arguments)
            except wm.WmError as refusal:
                return PlainTextResponse(wm.mask_text(str(refusal)), 422)
        problems = wm.mask([*self._project.problems, *operation.problems])
        if answer is None:
            return PlainTextResponse("\n".join(problems), 500)
        return Response(json.dumps({**answer, "problems": problems}), media_type="application/json")


def _refusal(request: Request) -> Response | None:
    """Another site can reach this port from the user's browser, by a name of its own too."""
    host = request.headers.get("host", "").lower()
    # With any port, since a tunnel has its own.
    if host.partition(":")[0] not in ("127.0.0.1", "localhost"):
        return PlainTextResponse("Address this page as 127.0.0.1 or localhost.", 421)
    if any(origin != f"http://{host}" for origin in request.headers.getlist("origin")):
        return PlainTextResponse("Requests from other origins are refused.", 403)
    return None


def _arguments(function: Answerer, query: dict[str, str]) -> dict[str, str | int]:
    signature = inspect.signature(function)
    signature.bind(None, **query)
    numbers = {name for name, x in signature.parameters.items() if isinstance(x.default, int)}
    for name in numbers & query.keys():
        if not (query[name].isdecimal() and len(query[name]) < 16):
            raise ValueError(f"{name} must be a whole number")
    return {name: int(value) if name in numbers else value for name, value in query.items()}


def _without_token() -> Response:
    advice = "Open the address that `wm ui` printed. Each run has a new one."
    return PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})


def _equal(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
