"""Brings the memory of world-model-mcp over, once, during `wm setup`."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import wm


@wm.hookimpl
def wm_setup(project: wm.Project, confirm: Callable[[str], bool]) -> Iterable[str]:
    from wm_plugins.features.switching.importing import import_all

    return import_all(project, confirm)


@wm.hookimpl
def wm_doctor(project: wm.Project) -> Iterable[wm.Diagnosis]:
    from wm_plugins.features.switching.finding import waiting_folders

    for folder, is_allowed in waiting_folders(project):
        if is_allowed:
            detail = f"world-model-mcp's memory in {folder} has not been imported whole"
            yield wm.Diagnosis("import", "WARN", detail, "Run `wm setup`.")
