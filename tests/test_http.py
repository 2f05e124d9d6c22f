"""`wm serve --http`, on a loopback port of its own."""

import os
import re
import subprocess
from contextlib import contextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

import wm
from wm.testing import WM

pytestmark = pytest.mark.anyio

HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    },
}


@contextmanager
def serving(project, *arguments, **variables):
    command, environment = [WM, "serve", *arguments], {**os.environ, **variables}
    with subprocess.Popen(
        command, cwd=project.root, env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            said = server.stderr.readline() + server.stderr.readline()
            yield re.search(r"http://\S+", said)[0], said
        finally:
            server.terminate()


def status(url, **headers):
    accept = {"Accept": "application/json, text/event-stream"}
    return httpx2.post(
        url, json=HELLO, headers={**accept, **headers}, trust_env=False, timeout=60
    ).status_code


async def test_only_the_holder_of_the_token_is_served(project):
    project.write("app.py", "def start(): ...\n")
    project.open()
    with serving(project, "--http", "--port", "0") as (url, said):
        file = wm.user_folder() / "http-token"
        token = file.read_text().strip()
        assert url.startswith("http://127.0.0.1:") and url.endswith("/mcp")
        assert str(file) in said and token not in said and file.stat().st_mode & 0o077 == 0
        bearer = {"Authorization": f"Bearer {token}"}
        assert status(url) == status(url, Authorization="Bearer wrong") == 401
        assert status(url, Origin="http://site.example", **bearer) == 403
        assert status(url, Origin="http://localhost:1", **bearer) == 403
        assert status(url, Host="site.example", **bearer) == 421
        assert status(url, Origin=url.removesuffix("/mcp"), **bearer) == 200
        for options in ({}, {"mode": "legacy"}):
            async with (
                httpx2.AsyncClient(headers=bearer, trust_env=False, timeout=60) as http,
                Client(streamable_http_client(url, http_client=http), **options) as client,
            ):
                result = await client.call_tool("query_fact", {"query": "start"})
                assert result.structured_content["exists"]
        port = re.search(r":(\d+)", url)[1]
        assert "Cannot listen" in project.run("serve", "--http", "--port", port, status=1).stderr
        assert file.read_text().strip() == token


def test_world_model_mcps_variables_choose_the_transport(project):
    variables = {
        "WORLD_MODEL_TRANSPORT": "http",
        "WORLD_MODEL_HTTP_HOST": "localhost",
        "WORLD_MODEL_HTTP_PORT": "0",
        "WORLD_MODEL_HTTP_PATH": "/memory",
        "WORLD_MODEL_HTTP_TOKEN": "a-token-of-my-own-choosing",
    }
    with serving(project, **variables) as (url, _):
        assert url.endswith("/memory")
        assert status(url, Authorization="Bearer a-token-of-my-own-choosing") == 200
    weak = {**variables, "WORLD_MODEL_HTTP_TOKEN": "abc"}
    assert "16 or more" in project.run("serve", status=1, **weak).stderr
    assert "stdio or http" in project.run("serve", status=1, WORLD_MODEL_TRANSPORT="sse").stderr
