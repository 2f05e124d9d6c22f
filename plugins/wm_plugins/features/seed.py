"""The tool that indexes the project."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated

import wm


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    yield wm.Tool(seed_project)


def seed_project(
    project: wm.Project,
    project_dir: Annotated[str | None, "This server's project; no other is accepted."] = None,
    force: Annotated[bool, "Parse every file again."] = False,
) -> wm.Json:
    """Index the project. Needed once at most: afterwards the index follows the files by itself."""
    if project_dir:
        project.relative(project_dir)
    return project.seed(force=force).as_json()
