"""TypeScript and JavaScript, with JSX."""

from __future__ import annotations

from collections.abc import Iterable

import wm


@wm.hookimpl
def wm_languages() -> Iterable[wm.Language]:
    yield wm.Language(
        "typescript",
        (".ts", ".tsx", ".mts", ".cts", ".d.ts", ".d.mts", ".d.cts", ".js", ".jsx", ".mjs", ".cjs"),
        outliner=f"{__name__}.outliner:TypeScriptOutliner",
        resolver=f"{__name__}.resolver:TypeScriptResolver",
        dependency_folders=("node_modules",),
    )
