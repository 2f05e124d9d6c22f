"""Which server a project syncs with, and under which name. Only this user's own files say."""

from __future__ import annotations

import json
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import wm
from wm.kit.identity import origin_of, repository_name
from wm.kit.postgres import journal_names
from wm.kit.postgres_server import Server, keep_private

VARIABLE = "WORLD_MODEL_SYNC_URL"
_PROJECT = "project "
_MAX_NAME = 300


class Membership(NamedTuple):
    url: str
    name: str
    origin: str
    """The repository's, when it joined."""
    organisation: bool
    """Whether it takes part in the organisation's scope."""

    @property
    def journal(self) -> str:
        return _PROJECT + json.dumps(self.name)


def membership(project: wm.Project) -> Membership | None:
    if not project.config.choices_file() or not _file(project).exists():
        return None
    try:
        return Membership(**json.loads(wm.read_text(_file(project))))
    except (ValueError, TypeError):
        raise wm.WmError(f"{_file(project)} is damaged. Run `wm sync join` again.") from None


def required_membership(project: wm.Project) -> Membership:
    if not (joined := membership(project)):
        raise wm.WmError("This project has not joined a team's server. Run `wm sync join`.")
    # A copy of the folder takes its membership along, and may have become another project since.
    if joined.origin != _origin(project):
        raise wm.WmError(
            "Nothing was synced: the repository's origin has changed. If it is the same project, "
            f"run `wm sync join --name {joined.name}`; if not, `wm sync join` or `wm sync leave`."
        )
    return joined


def join(
    project: wm.Project, url: str, name: str | None, organisation: bool
) -> tuple[Membership, list[str]]:
    """Also gives the server's projects with a like name, the same one included."""
    if name is None and project.location.git_dir:
        name = repository_name(project.root)
    if name is None:
        raise wm.WmError(
            "With no origin and no first commit, wm cannot tell which project this is. "
            "Agree on a name with your team: `wm sync join --name NAME`."
        )
    if not (name.strip() and len(name) <= _MAX_NAME and name.isprintable()):
        raise wm.WmError(f"A project's name is 1 to {_MAX_NAME} printable characters.")
    with closing(Server(url)) as server:
        journals = [x for x in journal_names(server) if x.startswith(_PROJECT)]
    names = [json.loads(journal.removeprefix(_PROJECT)) for journal in journals]
    joined = Membership(url, name, _origin(project), organisation)
    keep_private(_file(project), json.dumps(joined._asdict(), indent=2))
    return joined, [other for other in names if _last_parts(other) & _last_parts(name)]


def leave(project: wm.Project) -> bool:
    """Whether it was a member."""
    if not project.config.choices_file() or not _file(project).exists():
        return False
    _file(project).unlink()
    return True


def _file(project: wm.Project) -> Path:
    return wm.user_folder() / "sync" / f"{project.config.project_id}.json"


def _origin(project: wm.Project) -> str:
    return origin_of(project.root) if project.location.git_dir else ""


def _last_parts(name: str) -> set[str]:
    return set(name.rpartition("/")[2].casefold().split("@"))
