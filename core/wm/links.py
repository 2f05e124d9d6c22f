"""Tells links that this user made, as by installing packages, from those that came with a clone."""

from __future__ import annotations

import os
from functools import lru_cache
from pathlib import Path

from wm.location import Location
from wm.vcs import git_tracks


def cloned_link_leads_out(location: Location, file: str | Path) -> bool:
    """Whether a path in the project leaves it, by way of a link that git tracks."""
    root, path = location.root, Path(file)
    if not location.git_dir or not path.is_relative_to(root):
        return False
    if Path(os.path.realpath(path)).is_relative_to(root):
        return False
    links = (x for x in (path, *path.parents) if x.is_relative_to(root) and os.path.islink(x))
    places = (Path(os.path.realpath(link.parent), link.name) for link in links)
    return any(
        x.is_relative_to(root) and _is_tracked(root, x, x.lstat().st_ctime_ns) for x in places
    )


@lru_cache(256)
def _is_tracked(root: Path, link: Path, version: int) -> bool:
    return git_tracks(root, link)
