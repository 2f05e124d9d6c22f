"""Go, with modules, workspaces and vendoring."""

from __future__ import annotations

from collections.abc import Iterable

import wm


@wm.hookimpl
def wm_languages() -> Iterable[wm.Language]:
    yield wm.Language(
        "go",
        (".go",),
        outliner=f"{__name__}.outliner:GoOutliner",
        resolver=f"{__name__}.resolver:GoResolver",
        dependency_folders=("vendor/modules.txt",),
    )
