"""Finds the checkout that a folder belongs to, and the folder that holds its memory."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from wm.errors import WmError
from wm.vcs import git_ignores, git_tracks
from wm_hook import DATA_VARIABLE

_PLAIN_DATA = Path(".wm", "data")
_PREDECESSORS_FILES = ("entities.db", "constraints.db", "events-queue.jsonl")


class Location(NamedTuple):
    root: Path
    """The top of this checkout."""
    git_dir: Path | None
    """Git's common directory, shared by all worktrees."""
    data: Path

    @property
    def has_memory(self) -> bool:
        return self.data.is_dir()

    def create_memory(self) -> None:
        if not self.has_memory:
            self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.data / ".gitignore").write_text("*\n")


def locate(folder: Path, data: str | None = None) -> Location:
    """Where `folder` belongs. `data` overrides the place of the memory."""
    folder = Path(os.path.realpath(folder))
    root, git_dir = _checkout(folder)
    if chosen := _chosen(root, data):
        return Location(root, git_dir, chosen)
    if git_dir is None:
        return Location(root, None, root / _PLAIN_DATA)
    earlier = root / _PLAIN_DATA
    if not (git_dir / "wm").exists() and _is_own_memory(root, earlier):
        earlier.rename(git_dir / "wm")  # `git init` ran after `wm setup`
    return Location(root, git_dir, git_dir / "wm")


def locate_project(folder: Path) -> Location:
    """Where a folder that the user named belongs."""
    if not folder.is_dir():
        raise WmError(f"{folder} is not a folder. Pass the project's folder to --project-dir.")
    data = os.environ.get(DATA_VARIABLE)
    found = locate(folder, data)
    folder = folder.resolve()
    # Such as a project under a home folder that is itself a repository and ignores the rest.
    if not found.has_memory and folder != found.root and _stands_apart(folder):
        return Location(folder, None, _chosen(folder, data) or folder / _PLAIN_DATA)
    return found


def _chosen(root: Path, data: str | None) -> Path | None:
    """None while the variable still names world-model-mcp's folder, which is only imported."""
    if not data:
        return None
    folder = root / os.path.expanduser(data)
    is_predecessors = any(os.path.exists(folder / name) for name in _PREDECESSORS_FILES)
    return None if is_predecessors and not os.path.exists(folder / "index.db") else folder


def _checkout(folder: Path) -> tuple[Path, Path | None]:
    plain_root = None
    for candidate in (folder, *folder.parents):
        if git_dir := _common_git_dir(candidate / ".git"):
            if plain_root and _stands_apart(plain_root):
                break
            return candidate, git_dir
        if plain_root is None and os.path.isdir(candidate / _PLAIN_DATA):
            plain_root = candidate
    return plain_root or folder, None


def _common_git_dir(dot_git: Path) -> Path | None:
    # Read directly: starting git would cost a hook more than its check does.
    if os.path.isfile(dot_git):
        pointer = os.fsdecode(dot_git.read_bytes()).removeprefix("gitdir:").strip()
        dot_git = dot_git.parent / pointer
    if not os.path.isfile(dot_git / "HEAD"):
        return None
    if os.path.isfile(dot_git / "commondir"):
        dot_git /= os.fsdecode((dot_git / "commondir").read_bytes()).strip()
    return dot_git.resolve()


def _stands_apart(folder: Path) -> bool:
    """Whether a folder inside a repository is no part of it."""
    root = next((parent for parent in folder.parents if _common_git_dir(parent / ".git")), None)
    return root is not None and git_ignores(root, f"{folder}/") and not git_tracks(root, folder)


def _is_own_memory(root: Path, data: Path) -> bool:
    """False for a folder that arrived with a clone."""
    return data.is_dir() and data.resolve() == data and not git_tracks(root, data)
