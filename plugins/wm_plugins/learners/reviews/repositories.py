"""Which repository to read. A remote gives only its name, never the host that is asked."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

import wm
from wm_plugins.learners.reviews.github import PUBLIC_API

_NAME = r"[A-Za-z0-9][\w-]*/(?!\.+$)[\w.-]+?"
_REMOTE = re.compile(rf"(?a)(?:\w+://)?(?:[^/]+@)?([\w.-]+)(?::\d+/|:/?|/)({_NAME})(?:\.git)?/?")
# A fork's reviews happen upstream.
_PREFERRED = ("upstream", "origin")


class Repository(NamedTuple):
    name: str
    is_foreign: bool = False
    """Whether this is a clone of another one, so that its maintainers are outsiders here."""


def repository(project: wm.Project, api: str, given: str | None) -> Repository:
    remotes = _remotes(project)
    if given:
        if not re.fullmatch(_NAME, given, re.ASCII):
            raise wm.WmError(f"{given[:80]!r} is not a repository's name, such as owner/name.")
        own = {name.lower() for _, name in remotes}
        return Repository(given, is_foreign=bool(own) and given.lower() not in own)
    for host, name in remotes:
        # The same name on another service may be a stranger's repository.
        if api != PUBLIC_API or re.fullmatch(r"(?:\w+\.)?github\.com(?:-[\w-]+)?", host):
            return Repository(name)
    raise wm.WmError(
        "No git remote is on github.com. Name the repository as owner/name, "
        "or for GitHub Enterprise set GITHUB_API_URL."
    )


def _remotes(project: wm.Project) -> list[tuple[str, str]]:
    """Hosts and names, the likeliest first."""
    if not project.location.git_dir:
        return []
    lines = os.fsdecode(wm.git(project.root, "remote", "--verbose")).splitlines()
    urls = {fields[0]: fields[1] for fields in map(str.split, lines) if "(fetch)" in fields}
    found = (_REMOTE.fullmatch(urls.get(remote, "")) for remote in (*_PREFERRED, *urls))
    return [(match[1].lower(), match[2]) for match in found if match]
