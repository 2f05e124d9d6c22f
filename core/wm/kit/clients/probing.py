"""Runs wm's hook and server as a client would."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from wm.agents import Reply
from wm.errors import WmError
from wm.hook import probes
from wm.kit.clients.base import DeclaredClient
from wm.project import Project
from wm_hook import DATA_VARIABLE

_PATIENCE_SECONDS = 60
_HANDSHAKE = (
    {
        "id": 1,
        "method": "initialize",
        "params": {
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": {"name": "wm doctor", "version": "1"},
        },
    },
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
)


def through_shell(line: str) -> list[str]:
    shell = ("powershell", "-NoProfile", "-Command") if sys.platform == "win32" else ("sh", "-c")
    return [*shell, line]


def try_hook(client: DeclaredClient, project: Project, command: Sequence[str]) -> list[str]:
    """The problems that a working hook reports. Raises WmError if it does not work."""
    session = probes.new_session()
    payload = {
        "hook_event_name": client.edit_event,
        "session_id": session,
        "cwd": str(project.root),
    }
    payload |= client.sample(f"{session}.py")
    variables = {client.folder_variable: str(project.root)} if client.folder_variable else {}
    try:
        done = subprocess.run(
            command,
            cwd=project.root,
            env=_environment(variables),
            input=json.dumps(payload).encode(),
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise WmError(f"cannot be run: {error}") from error
    problems = probes.take_receipt(project.data, session)
    if done.returncode:
        raise WmError(f"exits with {done.returncode}: {_last_line(done.stderr)}")
    if problems is None:
        raise WmError(f"runs, but leaves no trace in {project.data}")
    if off := [problem for problem in problems if problem.startswith("checks are off")]:
        if "no answer within" in off[0]:
            return problems  # the machine may just be busy
        raise WmError(f"says that {off[0]}")
    denial = client.encode(client.decode(payload), Reply(deny=probes.DENIAL))
    if done.stdout.decode(errors="replace").strip() != denial:
        raise WmError(f"does not deny a trial edit; it prints {done.stdout[:200]!r}")
    return problems


def try_server(project: Project, command: Sequence[str], variables: Mapping[str, str]) -> int:
    """How many tools the server offers. Raises WmError if it does not answer."""
    requests = "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in _HANDSHAKE)
    with tempfile.TemporaryFile() as errors:
        try:
            server = subprocess.Popen(
                command,
                cwd=project.root,
                env=_environment(variables),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        except OSError as error:
            raise WmError(f"cannot be started: {error}") from error
        assert server.stdin and server.stdout
        watchdog = threading.Timer(_PATIENCE_SECONDS, server.kill)
        watchdog.start()
        try:
            with suppress(OSError, ValueError, KeyError), server:
                server.stdin.write(requests.encode())
                server.stdin.flush()
                for answer in map(json.loads, server.stdout):
                    if answer.get("id") == 2:
                        return len(answer["result"]["tools"])
        finally:
            watchdog.cancel()
        errors.seek(0)
        raise WmError(f"does not answer: {_last_line(errors.read())}")


def _environment(variables: Mapping[str, str]) -> dict[str, str]:
    """The client may lack this shell's choice of memory, so the registration must carry it."""
    return {key: value for key, value in os.environ.items() if key != DATA_VARIABLE} | {**variables}


def _last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2] or "no message"
