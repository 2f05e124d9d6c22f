"""The projects that this user has registered: a file each, so that no two writers meet."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import wm
from wm.kit.identity import repository_name

_MARKER = "registration"
"""In a project's memory, which takes it along when it moves: the id, and a random token."""
_MAX_NAME = 100


class Entry(NamedTuple):
    name: str
    project_id: str
    """Stays as it was first given. Clones of one repository get the same."""
    token: str
    root: str
    git_dir: str | None
    data: str

    @property
    def is_present(self) -> bool:
        """Not if it was moved or deleted, even if another project has taken its place."""
        return os.path.isdir(self.root) and _marker(Path(self.data)) == self[1:3]

    def is_of(self, project: wm.Project) -> bool:
        return self.data == str(project.location.data)

    def open(self, here: wm.Project) -> wm.Project:
        if self.is_of(here):
            return here
        if not self.is_present:
            raise wm.WmError(
                f"{self.root} was moved or deleted. Run `wm register` where it is now, "
                f"or `wm unregister {self.name}`."
            )
        git_dir = Path(self.git_dir) if self.git_dir else None
        places = here.location._replace(root=Path(self.root), git_dir=git_dir, data=Path(self.data))
        return wm.Project(places)


def registered(project: wm.Project) -> list[Entry]:
    follow_move(project)
    return _entries()


def register(project: wm.Project, name: str | None = None) -> Entry:
    if name is not None and not (name.strip() and len(name) <= _MAX_NAME and name.isprintable()):
        raise wm.WmError(f"A project's name is 1 to {_MAX_NAME} printable characters.")
    project.seed()
    entries = registered(project)
    taken = {x.name for x in entries if not x.is_of(project)}
    if name in taken:
        raise wm.WmError(f"Another project is registered as {name}. See `wm projects`.")
    own = next((x for x in entries if x.is_of(project) and x.is_present), None)
    if name is None:
        name = own.name if own else next(x for x in _names(_root(project)) if x not in taken)
    known = _marker(project.data)
    # A copy of a registered folder has its id, and needs a token of its own.
    marker = known[0] if known else _first_id(project), own.token if own else os.urandom(8).hex()
    wm.write_text(project.data / _MARKER, " ".join(marker))
    return _save(project, name, *marker)


def unregister(project: wm.Project, name: str | None) -> Entry:
    """Its memory stays as it is."""
    for entry in registered(project):
        if entry.name == name or (name is None and entry.is_of(project)):
            _file(entry.data).unlink(missing_ok=True)
            return entry
    raise wm.WmError(f"{name or project.root} is not registered. See `wm projects`.")


def follow_move(project: wm.Project) -> None:
    marker = _marker(project.location.data)
    if not marker:
        return
    for entry in _entries():
        if entry[1:3] == marker and not entry.is_present:
            _save(project, entry.name, *marker)
            if not entry.is_of(project):
                _file(entry.data).unlink(missing_ok=True)


def _first_id(project: wm.Project) -> str:
    repository = repository_name(project.root) if project.location.git_dir else None
    return wm.content_id(repository or project.config.project_id)[:12]


def _names(root: Path) -> Iterator[str]:
    yield root.name
    yield f"{root.parent.name}/{root.name}"
    yield f"{root.name}-{wm.content_id(str(root))[:6]}"


def _root(project: wm.Project) -> Path:
    """The main checkout, since worktrees come and go."""
    git_dir = project.location.git_dir
    return git_dir.parent if git_dir and git_dir.name == ".git" else project.root


def _marker(data: Path) -> tuple[str, str] | None:
    try:
        project_id, token = wm.read_text(data / _MARKER).split()
    except (wm.Unreadable, ValueError):
        return None
    return project_id, token


def _save(project: wm.Project, name: str, project_id: str, token: str) -> Entry:
    _, git_dir, data = project.location
    places = str(_root(project)), str(git_dir) if git_dir else None, str(data)
    entry = Entry(name, project_id, token, *places)
    wm.write_text(_file(entry.data), json.dumps(entry._asdict(), indent=2))
    return entry


def _entries() -> list[Entry]:
    entries = []
    for file in _folder().glob("*.json"):
        try:
            entries.append(Entry(**json.loads(wm.read_text(file))))
        except (ValueError, TypeError, wm.Unreadable):
            wm.current_operation().report(
                f"{file} is damaged and ignored; delete it, and run `wm register` in its project"
            )
    return sorted(entries, key=lambda entry: entry.name)


def _file(data: str) -> Path:
    return _folder() / f"{wm.content_id(data)}.json"


def _folder() -> Path:
    return wm.user_folder() / "registry"
