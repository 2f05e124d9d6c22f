"""Tells whether a person runs a command of wm's, or an agent does through its shell."""

from __future__ import annotations

import json
import re
import shutil
import sys
import time
from contextlib import suppress
from typing import NamedTuple

from wm.agents import AgentEvent
from wm.journal import Author, Json, content_id
from wm.project import Project

_FOLDER = "running"
_LONGEST_COMMAND_SECONDS = 15 * 60
_NAMES_WM = re.compile(r"""(?:^|[\s/\\"'(;&|`])(?:wm|world-model)(?:\.exe)?["']?\s""")


class Caller(NamedTuple):
    author: Author
    session: str | None = None
    cause: Json | None = None


def follow_commands(project: Project, event: AgentEvent) -> None:
    """Keep a mark for each command that an agent is running. It holds none of its text."""
    folder = project.data / _FOLDER / content_id(event.session)
    mark = folder / content_id(event.tool_use)
    if event.step == "before_command":
        folder.mkdir(parents=True, exist_ok=True)
        names_wm = bool(_NAMES_WM.search(event.text))
        mark.write_bytes(json.dumps([event.session, event.cause, names_wm]).encode())
    elif event.step == "after_command" and (event.result is None or event.result.is_whole):
        mark.unlink(missing_ok=True)
    elif event.step in ("prompt", "turn_end", "session_end"):
        shutil.rmtree(folder, ignore_errors=True)
    elif event.step == "session_start":
        for other in folder.parent.glob("*"):
            with suppress(OSError):
                if time.time() - other.stat().st_mtime > _LONGEST_COMMAND_SECONDS:
                    shutil.rmtree(other)


def caller(project: Project) -> Caller:
    """A person may type while an agent's tests run, but an agent's script has no terminal."""
    has_terminal = any(x and x.isatty() for x in (sys.stdin, sys.stdout, sys.stderr))
    running = []
    for mark in project.data.glob(f"{_FOLDER}/*/*"):
        with suppress(OSError, ValueError):  # it can end, or be half written, at any moment
            started = mark.stat().st_mtime
            session, cause, names_wm = json.loads(mark.read_bytes())
            if time.time() - started < _LONGEST_COMMAND_SECONDS and (names_wm or not has_terminal):
                running.append(((names_wm, started), Caller("agent", session, cause or None)))
    return max(running, key=lambda each: each[0])[1] if running else Caller("human")
