"""Python."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

import wm

_DECLARED_ENCODING = re.compile(
    rb"(?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)"
)


@wm.hookimpl
def wm_languages() -> Iterable[wm.Language]:
    yield wm.Language(
        "python",
        (".py", ".pyi"),
        outliner=f"{__name__}.outliner:PythonOutliner",
        resolver=f"{__name__}.resolver:PythonResolver",
        dependency_folders=("site-packages", "dist-packages"),
        encoding=_encoding,
    )


@wm.hookimpl
def wm_settings() -> Iterable[wm.Setting]:
    yield wm.Setting("environment", str, "The folder of the project's Python.", user_only=True)


def _encoding(data: bytes) -> str:
    declared = _DECLARED_ENCODING.match(data[:400])  # PEP 263
    return declared[1].decode() if declared else json.detect_encoding(data)
