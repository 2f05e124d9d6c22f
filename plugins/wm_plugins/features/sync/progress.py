"""How far syncing has got. Losing it costs one full exchange, and nothing else."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import wm


class Cursor(NamedTuple):
    position: int = 0
    last: str = ""
    """The id at that position."""

    def holds_in(self, journal: wm.Journal, streams: Sequence[str]) -> bool:
        """Not if the journal was restored from a backup since, and so has another history."""
        there = journal.storage.read(streams, self.position - 1, 1) if self.position else []
        return not self.position or [x.id for x in there] == [self.last]


class Progress:
    def __init__(self, project: wm.Project) -> None:
        self._file = project.data / "sync.json"
        self._state: dict[str, Any] = {}
        with suppress(ValueError, TypeError, wm.Unreadable):
            self._state = dict(json.loads(wm.read_text(self._file)))

    def get(self, key: str) -> Any:
        return self._state.get(key)

    def save(self, **values: object) -> None:
        self._state |= values
        wm.write_text(self._file, json.dumps(self._state))

    def cursors(self, scope: str, between: str) -> tuple[Cursor, Cursor]:
        """In this journal and in the server's, if they were saved for the same two."""
        with suppress(KeyError, TypeError, ValueError):
            saved_between, here, there = self._state[scope]
            if saved_between == between:
                return Cursor(*here), Cursor(*there)
        return Cursor(), Cursor()
