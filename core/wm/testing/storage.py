"""What every storage must do."""

from __future__ import annotations

import multiprocessing
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count, permutations
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, ClassVar

import pytest

import wm
from wm.testing.declared import declared

NOTES, SHARED = wm.Stream("notes"), wm.Stream("shared", shareable=True)
_WRITERS, _ROUNDS = 3, 12
_SPAWN = multiprocessing.get_context("spawn")

Opener = Callable[[], wm.Storage]


class StorageConformance:
    """Subclass as `TestSomething` and name the `backend`.

    Override the `folder` fixture if the storage needs more than an empty folder. Other processes
    open it too, with this one's environment variables.
    """

    backend: ClassVar[str]

    @pytest.fixture
    def folder(self, tmp_path: Path) -> Path:
        (tmp_path / "journal").mkdir()
        return tmp_path / "journal"

    @pytest.fixture
    def reopen(self, folder: Path) -> Iterator[Opener]:
        backend, opened = declared(wm.hookspecs.wm_storage, self.backend), []

        def open_another() -> wm.Storage:
            opened.append(storage := backend.open(folder))
            return storage

        yield open_another
        for each in opened:
            each.close()

    @pytest.fixture
    def storage(self, reopen: Opener) -> wm.Storage:
        return reopen()

    def test_a_new_journal_is_empty(self, storage: wm.Storage) -> None:
        storage.append([])
        assert (_all(storage), storage.count(), storage.head(["notes"])) == ([], 0, 0)
        assert storage.streams_about("a") == []

    def test_events_and_identity_outlast_the_writer(self, reopen: Opener) -> None:
        body = {"text": "é 語 \U0001f600\0\n\r\u2028 '\"\\ %s", "": [None, 2**60, 0.1, {"a": True}]}
        event = SHARED.event(
            "noted", "it's é", body, author="agent", session="s", cause={"line": 3}, version=2
        )
        events = [event, _note("x" * 2_000_000)]
        first = reopen()
        first.append(events)
        identity = first.identity()
        first.close()
        second = reopen()
        assert identity and second.identity() == identity
        assert [x._replace(clock=0, position=0) for x in _all(second)] == events

    def test_an_id_is_stored_once(self, storage: wm.Storage) -> None:
        event = _note("first")
        storage.append([event, event])
        storage.append([event._replace(body={"text": "second"}), _note("other")])
        assert _texts(storage) == ["first", "other"]
        assert storage.count() == 2

    def test_a_clock_is_kept_or_set_above_all_others(self, storage: wm.Storage) -> None:
        storage.append([_note("a"), _note("b")._replace(clock=500), _note("c")])
        storage.append([_note("d")._replace(clock=7), _note("e")])
        a, b, c, d, e = (event.clock for event in _all(storage))
        assert 0 < a < b == 500 < c < e and d == 7

    def test_reading_goes_by_stream_cursor_and_limit(self, storage: wm.Storage) -> None:
        storage.append([_note(str(n), stream=SHARED if n % 2 else NOTES) for n in range(6)])
        events = _all(storage)
        positions = [event.position for event in events]
        assert positions == sorted(set(positions)) and positions[0] > 0
        assert storage.read(["shared"], 0, 10) == events[1::2]
        assert storage.read(["shared", "notes"], positions[1], 3) == events[2:5]
        assert storage.read(None, positions[2] - 1, 1) == [events[2]]
        assert storage.read(None, positions[-1], 10) == storage.read(["other"], 0, 10) == []
        assert storage.head(["notes"]) == positions[4]
        assert storage.head(["notes", "shared"]) == positions[5]

    def test_an_append_is_all_or_nothing(self, storage: wm.Storage) -> None:
        with pytest.raises((wm.WmError, TypeError, ValueError)):
            storage.append([_note("good"), _note("bad")._replace(body={"text": object()})])
        storage.append([_note("next")])
        assert _texts(storage) == ["next"]

    def test_a_condition_concerns_only_its_streams(self, reopen: Opener) -> None:
        storage, other = reopen(), reopen()
        head = wm.Head(("notes",), storage.head(["notes"]))
        other.append([_note("elsewhere", stream=SHARED)])
        storage.append([_note("in time")], head)
        with pytest.raises(wm.HeadMoved):
            other.append([_note("late")], head)
        assert _texts(storage) == ["elsewhere", "in time"]

    def test_erasing_leaves_only_tombstones(self, reopen: Opener, folder: Path) -> None:
        storage, other = reopen(), reopen()
        doomed = _note("erased-words", "b")._replace(session="erased-s", cause={"x": "erased-c"})
        storage.append([_note("kept"), doomed, _note("erased-words", "b", SHARED)])
        kept = _all(other)[0]
        assert sorted(storage.streams_about("b")) == [NOTES, SHARED]
        wm.Journal(storage).erase("b", author="human")
        storage.append([doomed])  # as a teammate who has not heard of the erasure would
        first, *tombstones = _all(other)
        assert first == kept
        assert [(x.type, x.subject) for x in tombstones] == [(wm.ERASED, "b")] * 2
        assert other.head(["notes", "shared"]) == tombstones[-1].position
        files = [file for file in folder.rglob("*") if file.is_file()]
        assert not [file for file in files if b"erased-" in file.read_bytes()]

    def test_a_tombstone_that_comes_again_spares_later_events(self, storage: wm.Storage) -> None:
        tombstone = NOTES.event(wm.ERASED, "a", {}, author="human")
        storage.append([_note("old"), tombstone, _note("new")])
        storage.append([tombstone])
        assert [x.body for x in _all(storage)] == [{}, {"text": "new"}]

    def test_erasing_goes_by_clock_in_any_order_of_arrival(self, storage: wm.Storage) -> None:
        for number, order in enumerate(permutations(range(3))):
            subject = f"subject {number}"
            old, new = _note("old", subject, SHARED), _note("new", subject, SHARED)
            events = [old, SHARED.event(wm.ERASED, subject, {}, author="human"), new]
            for place in order:
                storage.append([events[place]._replace(clock=place + 1)])
            blank, tombstone, spared = sorted(storage.about(subject), key=lambda x: x.clock)
            assert blank._replace(position=0) == wm.Event.blank(*old[:3], True, 1)
            assert (tombstone.type, spared.body) == (wm.ERASED, {"text": "new"})
        assert [x.body for x in _all(storage) if x.body] == [{"text": "new"}] * 6

    def test_a_local_tombstone_spares_what_teammates_have(self, storage: wm.Storage) -> None:
        tombstone = NOTES.event(wm.ERASED, "a", {}, author="human")
        storage.append([_note("local"), _note("shared", stream=SHARED), tombstone])
        assert [x.body for x in _all(storage)] == [{"text": "shared"}, {}]

    def test_no_reader_skips_an_event_that_commits_late(self, reopen: Opener) -> None:
        slow, quick, reader = reopen(), reopen(), reopen()
        quick.append([_note("first")])

        def write_quickly() -> None:
            for _ in range(_ROUNDS):
                quick.append([_note("quick")])
                time.sleep(0.02)

        with ThreadPoolExecutor() as threads:
            batch = _Stalling(_note("slow") for _ in range(500))
            seen = _follow(
                reader, threads.submit(slow.append, batch), threads.submit(write_quickly)
            )
        assert seen == _all(reader)
        assert len(seen) == 1 + 500 + _ROUNDS

    def test_threads_that_share_it_never_decide_alike(self, storage: wm.Storage) -> None:
        with ThreadPoolExecutor() as threads:
            _follow(storage, *(threads.submit(_count_up, storage) for _ in range(_WRITERS)))
        assert _texts(storage) == [str(number) for number in range(_WRITERS * _ROUNDS)]

    def test_processes_lose_nothing_and_never_decide_alike(
        self, reopen: Opener, folder: Path
    ) -> None:
        with ProcessPoolExecutor(_WRITERS, _SPAWN) as processes:
            writers = [processes.submit(_write, self.backend, folder) for _ in range(_WRITERS)]
            storage = reopen()
            seen = _follow(storage, *writers)
        assert seen == _all(storage)
        assert {writer.result() for writer in writers} == {storage.identity()}
        counted = [x.body["text"] for x in seen if x.stream == "notes"]
        assert counted == [str(number) for number in range(_WRITERS * _ROUNDS)]
        assert len({x.clock for x in seen}) == len(seen) == _WRITERS * _ROUNDS * 4

    def test_a_killed_writer_leaves_whole_appends_and_no_lock(
        self, reopen: Opener, folder: Path
    ) -> None:
        hear, tell = _SPAWN.Pipe(duplex=False)
        writer = _SPAWN.Process(target=_write_for_ever, args=(self.backend, folder, tell))
        writer.start()
        tell.close()
        acknowledged = [hear.recv() for _ in range(3)]
        time.sleep(0.01)
        writer.kill()
        writer.join()
        storage = reopen()
        storage.append([_note("after")])
        sizes = Counter(_texts(storage))
        assert sizes.pop("after") == 1
        assert set(acknowledged) <= sizes.keys() and set(sizes.values()) == {200}


class _Stalling(list[wm.Event]):
    """A batch whose writer pauses when it has begun to store it."""

    def __iter__(self) -> Iterator[wm.Event]:
        for number, event in enumerate(super().__iter__()):
            if number == 1:
                time.sleep(0.1)
            yield event


def _note(text: str, subject: str = "a", stream: wm.Stream = NOTES) -> wm.Event:
    return stream.event("noted", subject, {"text": text}, author="human")


def _all(storage: wm.Storage) -> list[wm.Event]:
    return list(wm.Journal(storage).read())


def _texts(storage: wm.Storage) -> list[str]:
    return [event.body["text"] for event in _all(storage)]


def _follow(storage: wm.Storage, *writers: Future[Any]) -> list[wm.Event]:
    """What a reader sees that keeps a cursor while the writers work."""
    seen: list[wm.Event] = []
    finished = False
    while not finished:
        finished = all(writer.done() for writer in writers)
        seen += wm.Journal(storage).read(after=seen[-1].position if seen else 0)
        time.sleep(0.002)
    for writer in writers:
        writer.result()
    return seen


def _count_up(storage: wm.Storage) -> None:
    written = 0
    while written < _ROUNDS:
        head = wm.Head(("notes",), storage.head(["notes"]))
        with suppress(wm.HeadMoved):
            storage.append([_note(str(len(storage.read(["notes"], 0, 1000))))], head)
            written += 1


def _write(backend: str, folder: Path) -> str:
    with closing(declared(wm.hookspecs.wm_storage, backend).open(folder)) as storage:
        for _ in range(_ROUNDS):
            storage.append([_note("batch", stream=SHARED) for _ in range(3)])
        _count_up(storage)
        return storage.identity()


def _write_for_ever(backend: str, folder: Path, tell: Connection) -> None:
    storage = declared(wm.hookspecs.wm_storage, backend).open(folder)
    for number in map(str, count()):
        storage.append([_note(number) for _ in range(200)])
        tell.send(number)
