"""The project with its memory as it was, so that each plugin folds its own past."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import wm
from wm.kit.times import utc_time


@contextmanager
def project_at(project: wm.Project, as_of: str) -> Iterator[wm.Project]:
    """For no time, the project itself. Its files are always today's."""
    if not as_of:
        yield project
        return
    with TemporaryDirectory() as folder, ExitStack() as views:
        yield _PastProject(project, utc_time(as_of), Path(folder), views)


class _PastProject(wm.Project):
    def __init__(self, today: wm.Project, time: str, folder: Path, views: ExitStack) -> None:
        super().__init__(today.location)
        self.index = today.index
        self.journal = wm.Journal(_PastStorage(today.journal, time))
        self._folder, self._closer = folder, views
        self._past_views: dict[type[wm.Projection], wm.View] = {}

    def view(self, projection: type[wm.Projection]) -> wm.View:
        if projection not in self._past_views:
            view = wm.View(projection(), self.journal, self._folder)
            self._past_views[projection] = self._closer.enter_context(closing(view))
        return self._past_views[projection]


class _PastStorage:
    def __init__(self, journal: wm.Journal, time: str) -> None:
        self._journal, self._time = journal, time
        self._events: dict[tuple[str, ...], list[wm.Event]] = {}

    def identity(self) -> str:
        return self._time

    def append(self, events: Sequence[wm.Event], expect: wm.Head | None = None) -> None:
        raise wm.WmError("The past cannot be changed.")

    def read(self, streams: Sequence[str] | None, after: int, limit: int) -> list[wm.Event]:
        return list(islice((x for x in self._of(streams) if x.position > after), limit))

    def head(self, streams: Sequence[str]) -> int:
        events = self._of(streams)
        return events[-1].position if events else 0

    def streams_about(self, subject: str) -> list[wm.Stream]:
        return self._journal.storage.streams_about(subject)

    def about(self, subject: str) -> list[wm.Event]:
        return [x for x in self._journal.about(subject) if x.time <= self._time]

    def count(self) -> int:
        return len(self._of(None))

    def close(self) -> None:
        self._events.clear()

    def _of(self, streams: Sequence[str] | None) -> list[wm.Event]:
        key = tuple(streams or ())
        if key not in self._events:
            self._events[key] = [x for x in self._journal.read(streams) if x.time <= self._time]
        return self._events[key]
