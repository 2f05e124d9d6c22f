"""A small note of a checkout's content, to tell later which files differ, whoever changed them."""

from __future__ import annotations

import os

import wm
from wm.kit.repository import head_commit

_MAX_FILES = 300
_DIGITS = 12
_ABSENT = "0" * _DIGITS


def checkout_state(project: wm.Project) -> wm.Json | None:
    """HEAD and the files that differ from it; None where git cannot say, or too many do.

    Of untracked files only sources count, since a test run leaves logs and reports behind.
    """
    root, head = project.root, head_commit(project)
    if not head:
        return None
    lines = wm.git_paths(
        root, "status", "--porcelain", "--no-renames", "--ignore-submodules", "-uall"
    )
    paths = [x[3:] for x in lines if x[0] != "?" or project.languages.of(x)]
    if len(paths) > _MAX_FILES:
        return None
    files = [x for x in paths if os.path.isfile(root / x) and project.contains(root / x)]
    blobs = wm.git(root, "hash-object", "--", *files).decode().split() if files else []
    present = dict(zip(files, blobs, strict=True))
    return {"head": head, "files": [[x, present.get(x, _ABSENT)[:_DIGITS]] for x in paths]}


def changed_between(
    project: wm.Project, old: wm.Json | None, new: wm.Json | None
) -> set[str] | None:
    """None if it cannot be told."""
    if not old or not new:
        return None
    before, after = dict(old["files"]), dict(new["files"])
    if old["head"] != new["head"]:
        if not wm.git(
            project.root, "rev-parse", "-q", "--verify", f"{old['head']}^{{commit}}", ok=(0, 1)
        ):
            return None
        fields = wm.git_paths(
            project.root, "diff-tree", "-r", "--no-renames", old["head"], new["head"]
        )
        for modes_and_blobs, path in zip(fields[::2], fields[1::2], strict=True):
            old_blob, new_blob = modes_and_blobs.split()[2:4]
            before.setdefault(path, old_blob[:_DIGITS])
            after.setdefault(path, new_blob[:_DIGITS])
    return {path for path in {*before, *after} if before.get(path) != after.get(path)}
