"""The files under /memories. They exist only in the journal, so no path touches a disk."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

import wm
from wm.kit.memories import DELETED, MEMORIES, MOVED, WRITTEN

if TYPE_CHECKING:
    import sqlite_utils

ROOT = "/memories"
MAX_TEXT = 1_000_000
_MAX_PATH = 1000


class File(NamedTuple):
    id: str
    path: str
    text: str


class Memories(wm.Projection):
    name = "memories"
    version = 1
    streams = (MEMORIES.name,)

    def create(self, db: sqlite_utils.Database) -> None:
        table = db.table("files").create(dict.fromkeys(File._fields, str), pk="id")
        table.create_index(["path"], unique=True)

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        if event.type == WRITTEN:
            row = (event.subject, event.body["path"], event.body["text"])
            db.execute("REPLACE INTO files VALUES (?, ?, ?)", row)
        elif event.type == MOVED:
            move = "UPDATE OR REPLACE files SET path = ? WHERE id = ?"
            db.execute(move, (event.body["path"], event.subject))
        elif event.type == DELETED:
            self.forget(db, event.subject)

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        db.execute("DELETE FROM files WHERE id = ?", (subject,))


def checked_path(path: object) -> str:
    """In its plain form. Refuses what any later reader could take for a way out."""
    if not isinstance(path, str) or len(path) > _MAX_PATH or not path.isprintable():
        raise wm.WmError(f"A path is printable text of at most {_MAX_PATH} characters.")
    plain = "/" + "/".join(part for part in path.split("/") if part not in ("", "."))
    climbs = ".." in unquote(path).replace("\\", "/").split("/")
    if climbs or not path.startswith("/") or not f"{plain}/".startswith(f"{ROOT}/"):
        raise wm.WmError(f"A path must start with {ROOT} and stay inside it.")
    if wm.mask_text(plain) != plain:
        raise wm.WmError("The path looks like a credential. Choose another.")
    return plain


class Files:
    """Paths are checked already. Each change is decided again if another writer comes first."""

    def __init__(self, project: wm.Project, session: str | None) -> None:
        self._project, self._session = project, session
        self._view = project.view(Memories)

    def at(self, path: str) -> list[File]:
        """That file, or all in that folder."""
        below = "SELECT * FROM files WHERE path = ?1 OR path >= ?1 || '/' AND path < ?1 || '0'"
        return [File(*row) for row in self._view.rows(f"{below} ORDER BY path", path)]

    def existing(self, path: str) -> list[File]:
        if not (files := self.at(path)) and path != ROOT:
            raise wm.WmError(f"There is no {path}. View {ROOT} to see what there is.")
        return files

    def write(self, path: str, text: str) -> None:
        def events() -> list[wm.Event]:
            same = [file for file in self.at(path) if file.path == path]
            if not same:
                self._require_free(path)
            return [self._written(same[0].id if same else os.urandom(6).hex(), path, text)]

        self._view.decide(events)

    def edit(self, path: str, change: Callable[[str], str]) -> None:
        def events() -> list[wm.Event]:
            files = self.existing(path)
            if not files or files[0].path != path:
                raise wm.WmError(f"{path} is a folder.")
            return [self._written(files[0].id, path, change(files[0].text))]

        self._view.decide(events)

    def delete(self, path: str) -> None:
        if path == ROOT:
            raise wm.WmError(f"{ROOT} itself cannot be deleted.")
        self._view.decide(lambda: [self._event(DELETED, x.id, {}) for x in self.existing(path)])

    def move(self, old: str, new: str) -> None:
        if f"{new}/".startswith(f"{old}/"):
            raise wm.WmError(f"{old} cannot be moved into itself.")

        def events() -> list[wm.Event]:
            paths = {x.id: checked_path(new + x.path[len(old) :]) for x in self.existing(old)}
            self._require_free(new)
            return [self._event(MOVED, id, {"path": path}) for id, path in paths.items()]

        self._view.decide(events)

    def erase_all(self) -> None:
        events = self._project.journal.read([MEMORIES.name])
        self._project.erase(*{x.subject for x in events if x.type != wm.ERASED}, author="human")

    def _require_free(self, path: str) -> None:
        if path == ROOT or self.at(path):
            raise wm.WmError(f"{path} exists already.")
        above = "SELECT path FROM files WHERE path || '/' = substr(?, 1, length(path) + 1)"
        if files := self._view.rows(above, path):
            raise wm.WmError(f"{files[0][0]} is a file, not a folder.")

    def _written(self, id: str, path: str, text: str) -> wm.Event:
        if len(text) > MAX_TEXT:
            raise wm.WmError(f"A file is limited to {MAX_TEXT} characters. Split it.")
        return self._event(WRITTEN, id, {"path": path, "text": text})

    def _event(self, type: str, id: str, body: wm.Json) -> wm.Event:
        return MEMORIES.event(type, id, body, author="agent", session=self._session)
