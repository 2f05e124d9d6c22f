"""What a module's build files say, whichever tool reads them."""

from __future__ import annotations

from typing import NamedTuple

from wm_plugins.languages.java.jdk import Level


class Dependency(NamedTuple):
    group: str
    classes: str | None = None
    sources: str | None = None
    """Like `classes`, a jar; None if it is not on disk."""
    is_sure: bool = False
    """Whether no other version can take its place in the build."""


class Build(NamedTuple):
    level: Level = Level()
    dependencies: tuple[Dependency, ...] = ()
    is_complete: bool = False
    """Whether these are all, with those that they bring in, and each is on disk."""
    text: str = ""
    """The build files, to look for plugins in. Empty if there are none."""
