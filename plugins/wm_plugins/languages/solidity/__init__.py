"""Solidity, in Foundry and Hardhat projects."""

from __future__ import annotations

from collections.abc import Iterable

import wm


@wm.hookimpl
def wm_languages() -> Iterable[wm.Language]:
    yield wm.Language(
        "solidity",
        (".sol",),
        outliner=f"{__name__}.outliner:SolidityOutliner",
        resolver=f"{__name__}.resolver:SolidityResolver",
        dependency_folders=("node_modules", "lib/forge-std"),
    )
