"""C++ and C."""

from __future__ import annotations

from collections.abc import Iterable

import wm

SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++")
HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++")
FRAGMENTS = (".inc", ".inl", ".ipp", ".tcc", ".tpp")


@wm.hookimpl
def wm_languages() -> Iterable[wm.Language]:
    yield wm.Language(
        "cpp",
        (*SOURCES, *HEADERS, *FRAGMENTS),
        outliner=f"{__name__}.outliner:CppOutliner",
        resolver=f"{__name__}.resolver:CppResolver",
        dependency_folders=("vcpkg_installed",),
    )
