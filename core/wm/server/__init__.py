"""The MCP surface: serves the plugins' tools, answers hooks, and does background work."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout

from wm.hook.listener import listening
from wm.location import locate_project
from wm.project import OpenProjects, Project
from wm.server.calling import Server
from wm.server.upkeep import keeping_up

__all__ = ["Server", "serve"]


def serve(
    project: Project, only: Sequence[str] = (), transport: Callable[[Server], None] = Server.run
) -> None:
    projects = OpenProjects(project)

    def get_project() -> Project:
        return projects.get(locate_project(project.root))

    with redirect_stdout(sys.stderr):
        server = Server(get_project, only)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The SDK diverts a plugin's prints only while it serves, so none may wait in a buffer.
        sys.stdout.reconfigure(line_buffering=True)
    with listening(projects, project.root), keeping_up(get_project):
        transport(server)
