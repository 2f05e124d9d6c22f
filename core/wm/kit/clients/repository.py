"""What a registration keeps in git's local files."""

from __future__ import annotations

import os

from wm.project import Project
from wm.vcs import git, git_ignores


def configured(project: Project, key: str) -> str:
    if project.location.git_dir is None:
        return ""
    return os.fsdecode(git(project.root, "config", "--get", key, ok=(0, 1))).strip()


def configure(project: Project, key: str, value: str | None) -> None:
    """None removes the key."""
    if configured(project, key) != (value or ""):
        change = (key, value) if value else ("--unset-all", key)
        git(project.root, "config", "--local", *change, ok=(0, 5))


def is_visible(project: Project, name: str) -> bool:
    """Whether `git add` would take the file."""
    return project.location.git_dir is not None and not git_ignores(project.root, name)


def exclude(project: Project, name: str, *, undo: bool = False) -> None:
    if project.location.git_dir is None:
        return
    file, line = project.location.git_dir / "info" / "exclude", f"\n/{name}\n".encode()
    text = file.read_bytes() if file.exists() else b""
    if undo and line in text:
        before, _, after = text.rpartition(line)
        needs_break = before and after and not before.endswith(b"\n")
        file.write_bytes(before + (b"\n" if needs_break else b"") + after)
    elif not undo and line not in text:
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(text + line)
