"""Rust, with Cargo packages and workspaces."""

from __future__ import annotations

from collections.abc import Iterable

import wm


@wm.hookimpl
def wm_languages() -> Iterable[wm.Language]:
    yield wm.Language(
        "rust",
        (".rs",),
        outliner=f"{__name__}.outliner:RustOutliner",
        resolver=f"{__name__}.resolver:RustResolver",
        dependency_folders=("vendor/*/.cargo-checksum.json",),
    )
