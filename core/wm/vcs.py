"""Runs git, without touching its staging area or a remote."""

from __future__ import annotations

import math
import os
from collections.abc import Generator
from pathlib import Path

from wm.errors import WmError
from wm.operations import current_operation

# Set when wm runs inside a git hook; they would point git at another repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
# A partial clone fetches what it lacks. The second line stops a git that is too old for the first.
_OFFLINE = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
}
_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false")
_CHUNK = 1 << 20


class GitError(WmError):
    pass


def git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    ok: tuple[int, ...] = (0,),
    index: str | None = None,
) -> bytes:
    """`index` names another staging area, such as the one that git gives a commit hook."""
    import subprocess

    environment = _environment() | ({"GIT_INDEX_FILE": index} if index else {})
    try:
        done = subprocess.run(
            [*_GIT, *arguments], cwd=folder, env=environment, input=stdin, capture_output=True
        )
    except OSError as error:
        raise GitError(f"cannot run git in {folder}: {error.strerror}") from error
    if done.returncode not in ok:
        raise GitError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


def git_stream(folder: Path, *arguments: str, stdin: bytes) -> Generator[bytes, None, None]:
    """Long output, as it comes. Git is stopped when the operation runs out of time."""
    import subprocess
    import tempfile
    import threading

    operation = current_operation()
    # Files cannot fill up and stall git, as a pipe that no one reads would.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        try:
            process = subprocess.Popen(
                [*_GIT, *arguments],
                cwd=folder,
                env=_environment(),
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        except OSError as error:
            raise GitError(f"cannot run git in {folder}: {error.strerror}") from error
        stopper = threading.Timer(operation.time_left(), process.kill)
        if operation.deadline < math.inf:
            stopper.start()
        with process:
            assert process.stdout is not None
            try:
                while chunk := os.read(process.stdout.fileno(), _CHUNK):
                    yield chunk
                process.wait()
            finally:
                stopper.cancel()
                process.kill()
        if process.returncode:
            operation.check_time()
            errors.seek(0)
            raise GitError(f"git failed: {os.fsdecode(errors.read()).strip()}")


def _environment() -> dict[str, str]:
    return {key: value for key, value in os.environ.items() if key not in _REDIRECTS} | _OFFLINE


def git_paths(folder: Path, command: str, *arguments: str, index: str | None = None) -> list[str]:
    return os.fsdecode(git(folder, command, "-z", *arguments, index=index)).split("\0")[:-1]


def git_tracks(root: Path, path: Path) -> bool:
    """Whether git tracks a path or anything under it, which then may have come with a clone.

    Git runs at the root: a folder further down can be dressed up as a repository of its own.
    """
    pattern = f":(literal,icase){path.relative_to(root).as_posix()}"
    return bool(git_paths(root, "ls-files", "--recurse-submodules", "--", pattern))


def git_ignores(folder: Path, *paths: str) -> bool:
    """Whether git ignores any of the paths, which need not exist."""
    listed = b"".join(os.fsencode(path) + b"\0" for path in paths)
    return bool(git(folder, "check-ignore", "-z", "--stdin", stdin=listed, ok=(0, 1, 128)))
