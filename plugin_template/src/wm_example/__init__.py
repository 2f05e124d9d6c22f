"""Lua, with a linter, a learner, a domain model and a storage.

wm imports this module for every edit, so each hook imports what it needs itself.
"""

from collections.abc import Iterable

import wm

WM_API = 1


@wm.hookimpl
def wm_languages() -> Iterable[wm.Language]:
    yield wm.Language(
        "lua",
        (".lua",),
        outliner=f"{__name__}.lua.outliner:LuaOutliner",
        resolver=f"{__name__}.lua.resolver:LuaResolver",
        dependency_folders=("lua_modules",),
    )


@wm.hookimpl
def wm_linters() -> Iterable[wm.Linter]:
    from .linter import long_lines

    yield wm.Linter("example", (".lua",), long_lines)


@wm.hookimpl
def wm_settings() -> Iterable[wm.Setting]:
    yield wm.Setting("max_line_length", int, "The longest line of Lua; 120 by default.")


@wm.hookimpl
def wm_learners() -> Iterable[wm.Learner]:
    from .learner import silenced_warnings

    yield wm.Learner("example", silenced_warnings)


@wm.hookimpl
def wm_domain_models() -> Iterable[wm.DomainModel]:
    yield wm.DomainModel(
        "example",
        roles=(wm.Role("package", "O", "O", description="What was released."),),
        verbs=(wm.Verb("release", "release_event", obligatory=("package",)),),
    )


@wm.hookimpl
def wm_storage() -> Iterable[wm.StorageBackend]:
    from .storage import DocumentStorage

    yield wm.StorageBackend("example", DocumentStorage)
