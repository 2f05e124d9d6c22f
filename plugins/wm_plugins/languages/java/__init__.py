"""Java, with Maven and Gradle builds."""

from __future__ import annotations

from collections.abc import Iterable

import wm

UNPACKED = "wm-java-sources"
"""The folder, in wm's data, for files taken out of source archives."""


@wm.hookimpl
def wm_languages() -> Iterable[wm.Language]:
    yield wm.Language(
        "java",
        (".java",),
        outliner=f"{__name__}.outliner:JavaOutliner",
        resolver=f"{__name__}.resolver:JavaResolver",
        dependency_folders=(UNPACKED,),
    )
