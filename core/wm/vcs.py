"""Runs git, without touching its staging area."""

from __future__ import annotations

import os
from pathlib import Path

from wm.errors import WmError

# Set when wm runs inside a git hook; they would point git at another repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


class GitError(WmError):
    pass


def git(folder: Path, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    import subprocess

    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    environment = {key: value for key, value in os.environ.items() if key not in _REDIRECTS}
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, input=stdin, capture_output=True
        )
    except OSError as error:
        raise GitError(f"cannot run git in {folder}: {error.strerror}") from error
    if done.returncode not in ok:
        raise GitError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


def git_paths(folder: Path, command: str, *arguments: str) -> list[str]:
    return os.fsdecode(git(folder, command, "-z", *arguments)).split("\0")[:-1]


def git_ignores(folder: Path, *paths: str) -> bool:
    """Whether git ignores any of the paths, which need not exist."""
    listed = b"".join(os.fsencode(path) + b"\0" for path in paths)
    return bool(git(folder, "check-ignore", "-z", "--stdin", stdin=listed, ok=(0, 1, 128)))
