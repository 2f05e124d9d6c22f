"""GitHub's REST API: paging, rate limits, redirects and errors, on one host only."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterator
from datetime import datetime
from email.message import Message
from http import HTTPStatus
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.parse import urlencode, urljoin, urlsplit
from urllib.request import HTTPErrorProcessor, ProxyHandler, Request, build_opener

import wm

PUBLIC_API = "https://api.github.com"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_TIMEOUT_SECONDS = 30
_ATTEMPTS = 4
_MAX_PAGES = 30
_MAX_BYTES = 32 * 1024 * 1024
_LONGEST_WAIT_SECONDS = 30
_UNSTATED_WAIT_SECONDS = 60


class _Response(NamedTuple):
    status: int
    headers: Message
    body: bytes

    @property
    def message(self) -> str:
        try:
            return str(json.loads(self.body)["message"])[:300]
        except (ValueError, KeyError, TypeError):
            return "no message"


class _AnyStatus(HTTPErrorProcessor):
    """Hands back errors and redirects. urllib would follow one anywhere, with the token."""

    def http_response(self, request: Request, response: Any) -> Any:
        return response

    https_response = http_response


class GitHub:
    def __init__(self, project: wm.Project) -> None:
        chosen = project.config.user_settings("reviews").get("api_url")
        self.api = str(chosen or os.environ.get("GITHUB_API_URL") or PUBLIC_API).rstrip("/")
        parts = urlsplit(self.api)
        is_local = parts.hostname in _LOOPBACK
        if not (parts.scheme == "https" or (parts.scheme == "http" and is_local)):
            raise wm.WmError("GitHub's API address must be like https://HOST/api/v3.")
        self._token = (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
        if not re.fullmatch(r"[!-~]*", self._token):
            raise wm.WmError("GITHUB_TOKEN or GH_TOKEN holds more than a token. Set it again.")
        self._opener = build_opener(_AnyStatus, ProxyHandler({} if is_local else None))
        self._resume_at = 0.0

    def items(self, path: str, **query: str | int) -> Iterator[Any]:
        """Every item of a list. A page is fetched when it is reached."""
        url = f"{self.api}/{path}?{urlencode(query)}"
        for _ in range(_MAX_PAGES):
            response = self._get(url)
            yield from self._page(response)
            following = re.search(r'<([^>]+)>; *rel="next"', response.headers.get("link", ""))
            if not following:
                return
            url = urljoin(url, following[1])
        wm.current_operation().report(f"only the first {_MAX_PAGES} pages of {path} were read")

    def _page(self, response: _Response) -> list[Any]:
        try:
            page = json.loads(response.body)
        except ValueError:
            page = None
        if not isinstance(page, list):
            raise wm.WmError(f"{self.api} does not answer as GitHub's API does. Check the address.")
        return page

    def _get(self, url: str) -> _Response:
        for attempt in range(_ATTEMPTS):
            self._wait()
            response = self._request(url)
            self._resume_at = time.time() + _pause_after(response, attempt)
            if response.status == HTTPStatus.OK:
                return response
            if location := response.status < 400 and response.headers.get("location"):
                url = urljoin(url, location)
            elif response.status < 500 and not _is_rate_limited(response):
                break
        advice = self._advice(response)
        raise wm.WmError(f"GitHub answered {response.status} ({response.message}). {advice}")

    def _wait(self) -> None:
        operation, seconds = wm.current_operation(), self._resume_at - time.time()
        operation.check_time()
        if seconds > min(_LONGEST_WAIT_SECONDS, operation.time_left()):
            when = datetime.fromtimestamp(self._resume_at + 60)
            more = "" if self._token else " With GITHUB_TOKEN set, the limit is higher."
            raise wm.WmError(f"GitHub's rate limit is reached. Try again at {when:%H:%M}.{more}")
        time.sleep(max(seconds, 0))

    def _request(self, url: str) -> _Response:
        if _origin(url) != _origin(self.api):
            raise wm.WmError(
                f"{self.api} points to {_origin(url)}, and wm follows to no other host."
            )
        headers = {
            "Accept": "application/vnd.github+json",
            "User-Agent": f"wm/{wm.__version__}",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        try:
            with self._opener.open(
                Request(url, headers=headers), timeout=_TIMEOUT_SECONDS
            ) as reply:
                return _Response(reply.status, reply.headers, reply.read(_MAX_BYTES))
        except (OSError, HTTPException) as error:
            raise wm.WmError(
                f"Cannot reach {self.api}: {getattr(error, 'reason', error)}."
            ) from error

    def _advice(self, response: _Response) -> str:
        if response.status >= 500 or _is_rate_limited(response):
            return "Try again later."
        if response.status == HTTPStatus.UNAUTHORIZED:
            return "Set GITHUB_TOKEN to a valid token."
        if response.status == HTTPStatus.FORBIDDEN:
            return "GITHUB_TOKEN must be allowed to read this repository's pull requests."
        if response.status == HTTPStatus.NOT_FOUND:
            return (
                "Check the repository's name. A private one needs a GITHUB_TOKEN that can read it."
            )
        return "Check the repository's name and the API's address."


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.lower()}"


def _is_rate_limited(response: _Response) -> bool:
    if response.status != HTTPStatus.FORBIDDEN:
        return response.status == HTTPStatus.TOO_MANY_REQUESTS
    is_used_up = response.headers.get("x-ratelimit-remaining") == "0"
    return is_used_up or "retry-after" in response.headers or "rate limit" in response.message


def _pause_after(response: _Response, attempt: int) -> float:
    """The seconds before any next request, by GitHub's own order of precedence."""
    retry_after, reset = (response.headers.get(x, "") for x in ("retry-after", "x-ratelimit-reset"))
    if retry_after.isdecimal():
        return int(retry_after)
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return int(reset) - time.time() + 1
    if _is_rate_limited(response):
        return _UNSTATED_WAIT_SECONDS
    return 0.5 * 2.0**attempt if response.status >= 500 else 0
