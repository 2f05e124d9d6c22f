"""Lets other plugins record things as if it were the time at which they happened."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import wm
from wm_plugins.features.switching.finding import former_roots
from wm_plugins.features.switching.store import OldStore

_BATCH = 2000


class _NotStored(wm.WmError):
    """A fault of the journal, and not of one record."""


class _Backdating(wm.Journal):
    """Gives events an old record's time, and ids that follow from the record's own.

    Storage skips an id that it has, so an interrupted import can simply be run again.
    """

    def __init__(self, storage: wm.Storage) -> None:
        super().__init__(storage)
        self._waiting: list[wm.Event] = []
        self.begin("", "")

    def begin(self, record: str, time: str) -> None:
        self._record, self._time = record, time
        self._ids: dict[str, str] = {}

    def append(self, *events: wm.Event, expect: wm.Head | None = None) -> None:
        backdated = list(map(self._backdated, events))
        if expect:
            self._store(backdated, expect)
            return
        self._waiting += backdated
        if len(self._waiting) >= _BATCH:
            self.flush()

    def flush(self) -> None:
        self._store(self._waiting)
        self._waiting = []

    def head(self, *streams: str) -> wm.Head:
        """Whoever asks is about to read, and must see all that came before."""
        if any(event.stream in streams for event in self._waiting):
            self.flush()
        return super().head(*streams)

    def _store(self, events: list[wm.Event], expect: wm.Head | None = None) -> None:
        try:
            super().append(*events, expect=expect)
        except wm.HeadMoved:
            raise
        except wm.WmError as error:
            raise _NotStored(
                f"the import stopped: {error} `wm setup` takes it up again."
            ) from error

    def _backdated(self, event: wm.Event) -> wm.Event:
        derived = wm.content_id(self._record, event.type, event.subject)
        id = self._ids.setdefault(event.id, derived if self._ids else self._record)
        cause = {key: self._ids.get(value, value) for key, value in event.cause.items()}
        return event._replace(id=id, time=self._time, cause=cause)


class Replay:
    """One import. Whatever is recorded through its `project` goes inside `record`."""

    def __init__(self, project: wm.Project, store: OldStore, *, is_committed: bool) -> None:
        self.store = store
        self.is_committed = is_committed
        self.counts = Counter[str]()
        self.refusals = Counter[str]()
        self.project = wm.Project(project.location)
        self.project.journal = self._journal = _Backdating(project.journal.storage)
        self._roots = [_slashed(x).rstrip("/") + "/" for x in former_roots(project)]
        self.path = cache(self._path)

    @contextmanager
    def record(self, id: str, time: str, counted_as: str = "") -> Iterator[None]:
        """Its first event keeps the id. One that wm refuses is counted and stops no other."""
        self._journal.begin(id, time)
        try:
            yield
        except (_NotStored, wm.Damaged):
            raise
        except wm.WmError as refusal:
            self.refusals[str(refusal)] += 1
        else:
            self.counts[counted_as] += 1

    def add(self, event: wm.Event, id: str, time: str, counted_as: str = "") -> None:
        self._journal.begin(id, time)
        self._journal.append(event)
        self.counts[counted_as] += 1

    def finish(self) -> None:
        self._journal.flush()

    def _path(self, given: str) -> str | None:
        """As wm names it, although the project may have moved. None for a file of another."""
        given = _slashed(given)
        given = next((given.removeprefix(x) for x in self._roots if given.startswith(x)), given)
        parts = given.split("/")
        if path := self._relative(given):
            return path
        # A bare file name is too common to say that it was this project's.
        endings = (self._relative("/".join(parts[start:])) for start in range(1, len(parts) - 1))
        return next((x for x in endings if x and os.path.isfile(self.project.root / x)), None)

    def _relative(self, path: str) -> str | None:
        with suppress(wm.WmError, OSError, UnicodeError):
            relative = self.project.relative(path)
            return None if relative[1:3] == ":/" else relative  # another system's drive
        return None


def _slashed(path: str) -> str:
    return path.replace("\\", "/")
