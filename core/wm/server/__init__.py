"""The MCP surface: serves the plugins' tools, answers hooks, and does background work."""

from __future__ import annotations

from collections.abc import Sequence

from wm.hook.listener import listening
from wm.location import locate_project
from wm.project import OpenProjects, Project
from wm.server.calling import Server
from wm.server.upkeep import keeping_up

__all__ = ["Server", "serve"]


def serve(project: Project, only: Sequence[str] = ()) -> None:
    projects = OpenProjects(project)

    def get_project() -> Project:
        return projects.get(locate_project(project.root))

    server = Server(get_project, only)
    with listening(projects, project.root), keeping_up(get_project):
        server.run()
