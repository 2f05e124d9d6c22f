"""Names a repository so that its clones agree, and its forks and namesakes differ."""

from __future__ import annotations

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from wm.vcs import git

_SCP_LIKE = re.compile(r"(?:[^/@]+@)?([^/:\\]{2,}):(?!//)(.*)")
_MAX_LOCAL_CLONES = 10


def repository_name(folder: Path) -> str | None:
    """Its origin, such as `github.com/pallets/flask`; without one, its folder and first commit.

    A clone of a checkout on this machine has that checkout's name. None when there is nothing to
    go by.
    """
    for _ in range(_MAX_LOCAL_CLONES):
        url = _origin_url(folder)
        if not url:
            first = _first_commit(folder)
            return first and f"{_main_folder(folder).name}@{first[:12]}"
        if hosted := _hosted_name(url):
            return hosted
        folder = Path(os.path.realpath(_main_folder(folder) / _local_path(url)))
        if not (folder / ".git").exists() and folder.name != ".git":
            return folder.as_posix().removesuffix(".git")  # a bare repository stands for a host
    return None


def origin_of(folder: Path) -> str:
    """The origin without credentials, alike over ssh and https. Empty if there is none."""
    url = _origin_url(folder)
    return _hosted_name(url) or url


def _first_commit(folder: Path) -> str | None:
    """None for a shallow clone, whose oldest commit is not the first."""
    if _ask(folder, "rev-parse", "--is-shallow-repository") != "false":
        return None
    return _ask(folder, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--") or None


def _origin_url(folder: Path) -> str:
    remotes = _ask(folder, "remote").split()
    name = remotes[0] if len(remotes) == 1 else "origin"
    return _ask(folder, "remote", "get-url", "--", name) if name in remotes else ""


def _hosted_name(url: str) -> str | None:
    if scp := _SCP_LIKE.fullmatch(url):
        host, path = scp.groups()
    elif "://" in url and not url.startswith("file://"):
        parts = urlsplit(url)
        host, path = parts.hostname or "", unquote(parts.path)
    else:
        return None
    return f"{host}/{path.strip('/').removesuffix('.git')}".lower()


def _local_path(url: str) -> str:
    from urllib.request import url2pathname

    return url2pathname(urlsplit(url).path) if url.startswith("file://") else url


def _main_folder(folder: Path) -> Path:
    """Alike for all worktrees."""
    common = (folder / _ask(folder, "rev-parse", "--git-common-dir")).resolve()
    return common.parent if common.name == ".git" else folder


def _ask(folder: Path, *arguments: str) -> str:
    return os.fsdecode(git(folder, *arguments, ok=(0, 2, 128))).strip()
