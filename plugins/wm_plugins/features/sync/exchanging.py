"""Exchanges events with the server. Any step can be cut short and done again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import wm
from wm.kit.merging import Merger, fault_in, merging, rules_among
from wm.kit.postgres import PostgresStorage
from wm.kit.postgres_server import Server
from wm.kit.times import utc_now
from wm_plugins.features.sync import news
from wm_plugins.features.sync.membership import required_membership
from wm_plugins.features.sync.outgoing import (
    ORGANISATION,
    is_organisations,
    shared_streams,
    stripped,
)
from wm_plugins.features.sync.progress import Cursor, Progress

_PAGE = 500


class Synced(NamedTuple):
    project: str
    sent: Counter[str]
    received: Counter[str]
    """Events by stream, with tombstones under `erasures`."""


def sync(project: wm.Project) -> Synced:
    joined, progress = required_membership(project), Progress(project)
    result = Synced(joined.name, Counter(), Counter())
    journals = {"project": joined.journal}
    if joined.organisation:
        journals[ORGANISATION] = ORGANISATION
    with closing(Server(joined.url)) as server, merging(project) as merger:
        exchanges = [
            _Exchange(project, scope, PostgresStorage(server, name), merger, progress, result)
            for scope, name in journals.items()
        ]
        # An erasure that one scope brings may have to reach the other.
        while any([exchange.step() for exchange in exchanges]):  # noqa: C419 - each takes a step
            wm.current_operation().check_time()
    progress.save(synced=utc_now(), failure=None)
    return result


class _Exchange:
    """Between the project's journal and one of the server's."""

    def __init__(
        self,
        project: wm.Project,
        scope: str,
        storage: PostgresStorage,
        merger: Merger,
        progress: Progress,
        result: Synced,
    ) -> None:
        self._project, self._scope, self._merger = project, scope, merger
        self._progress, self._result = progress, result
        self._local, self._remote = project.journal, wm.Journal(storage)
        self._streams = streams = shared_streams(project)
        self._between = wm.content_id(self._local.storage.identity(), storage.identity(), streams)
        self._here, self._there = progress.cursors(scope, self._between)
        if not (
            self._here.holds_in(self._local, streams)
            and self._there.holds_in(self._remote, streams)
        ):
            self._here = self._there = Cursor()
        self._on_both_sides: set[tuple[str, int]] = set()

    def step(self) -> bool:
        """Whether there was anything to do.

        It pulls first, so that what a teammate has erased is never sent, and again before it
        counts a page as sent, so that a server which loses the page fails `Cursor.holds_in`.
        """
        if self._pull():
            return True
        page = self._local.storage.read(self._streams, self._here.position, _PAGE)
        if not page:
            return False
        unsent = (x for x in page if x.shareable and _key(x) not in self._on_both_sides)
        if outgoing := [stripped(event) for event in unsent if self._belongs(event)]:
            self._result.sent.update(_kinds(self._remote.merge(outgoing)))
            self._on_both_sides.update(map(_key, outgoing))
            while self._pull():
                wm.current_operation().check_time()
        self._here = Cursor(page[-1].position, page[-1].id)
        self._save()
        return True

    def _belongs(self, event: wm.Event) -> bool:
        if event.type != wm.ERASED:
            return is_organisations(event) == (self._scope == ORGANISATION)
        if self._scope != ORGANISATION:
            return True
        # Projects know equal facts by equal ids, so only the organisation's own go for everyone.
        theirs = (x for x in self._remote.about(event.subject) if x.body)
        return any(map(event.erases, theirs))

    def _pull(self) -> bool:
        page = self._remote.storage.read(self._streams, self._there.position, _PAGE)
        if not page:
            return False
        incoming = [x for x in page if _key(x) not in self._on_both_sides and _is_acceptable(x)]
        arrived = self._merger.merge(incoming)
        news.add_rules(self._project, rules_among(arrived))
        self._result.received.update(_kinds(arrived))
        self._on_both_sides.update(map(_key, incoming))
        self._there = Cursor(page[-1].position, page[-1].id)
        self._save()
        return True

    def _save(self) -> None:
        self._progress.save(**{self._scope: (self._between, self._here, self._there)})


def _key(event: wm.Event) -> tuple[str, int]:
    return event.id, event.clock


def _is_acceptable(event: wm.Event) -> bool:
    if not event.time:
        return False  # a damaged row, which the storage has reported
    fault = fault_in(event) or (None if event.shareable else "it is not shareable")
    if fault:
        wm.current_operation().report(f"the server's event {event.position} is ignored: {fault}")
    return not fault


def _kinds(events: Sequence[wm.Event]) -> list[str]:
    return ["erasures" if event.type == wm.ERASED else event.stream for event in events]
