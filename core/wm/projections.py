"""Tables folded from the journal. They can always be thrown away and folded again."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, TypeVar

from wm.database import Damaged, Database, emptied, schema_version
from wm.errors import explain
from wm.journal import ERASED, Event, Head, HeadMoved, Journal
from wm.operations import current_operation

if TYPE_CHECKING:
    import sqlite_utils

T = TypeVar("T")
_BATCH = 2000
# What a body of an unexpected shape leads to, unlike a fault of the disk or the journal.
_MISFITS = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    sqlite3.IntegrityError,
    sqlite3.InterfaceError,
    sqlite3.ProgrammingError,
)


class Projection:
    """Subclass this, and read the tables through `project.view`."""

    name: ClassVar[str]
    version: ClassVar[int]
    """Raise it when the tables or the fold change; the tables are then rebuilt."""
    streams: ClassVar[tuple[str, ...]]

    def create(self, db: sqlite_utils.Database) -> None:
        raise NotImplementedError

    def fold(self, db: sqlite3.Connection, event: Event) -> None:
        raise NotImplementedError

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        """Remove every trace of an erased subject."""
        raise NotImplementedError


class View:
    """A projection's tables, brought up to date before every read."""

    def __init__(self, projection: Projection, journal: Journal, folder: Path) -> None:
        self._projection = projection
        self._journal = journal
        self._database = Database(folder / f"{projection.name}.db")

    def rows(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        def select(db: sqlite3.Connection) -> list[sqlite3.Row]:
            cursor = db.cursor()
            cursor.row_factory = sqlite3.Row
            return cursor.execute(sql, parameters).fetchall()

        return self.read(select)

    def read(self, use: Callable[[sqlite3.Connection], T]) -> T:
        """Run any number of queries on one state of the tables."""
        return self._mending(lambda: self._read(use))

    def lag(self) -> int:
        """How many events the next read must fold first."""
        with self._database.connect() as db:
            position = self._position(db)
        return sum(1 for _ in self._journal.read(self._projection.streams, position or 0))

    def decide(self, choose: Callable[[], Sequence[Event]]) -> Sequence[Event]:
        """Append what `choose` makes of the current tables, again if another writer comes first."""
        while True:
            head = self._journal.head(*self._projection.streams)
            events = choose()
            try:
                self._journal.append(*events, expect=head)
                return events
            except HeadMoved:
                current_operation().check_time()

    def close(self) -> None:
        self._database.close()

    def _mending(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except Damaged as damage:
            if damage.path != self._database.path:
                raise
            self._database.discard()
            return work()

    def _read(self, use: Callable[[sqlite3.Connection], T]) -> T:
        while True:
            self._catch_up()
            with self._database.connect() as db:
                db.execute("BEGIN")
                try:
                    if schema_version(db) == self._projection.version:  # or an erasure emptied it
                        return use(db)
                finally:
                    db.rollback()

    def catch_up(self) -> None:
        """Each batch is kept, so a hook that runs out of time leaves less for the next."""
        self._mending(self._catch_up)

    def _catch_up(self) -> None:
        while True:
            with self._database.connect() as db:
                position = self._position(db)
            if position == self._head().position:
                return
            with self._database.write() as db:
                events = self._fold_batch(db)
            if any(event.type == ERASED for event in events):
                self._database.purge_log()
            if len(events) == _BATCH:
                current_operation().check_time()

    def _head(self) -> Head:
        return self._journal.head(*self._projection.streams)

    def _position(self, db: sqlite3.Connection) -> int | None:
        """How far the tables have got; None if they are not of this schema and this journal."""
        if schema_version(db) != self._projection.version:
            return None
        journal, position, last = db.execute("SELECT * FROM _cursor").fetchone()
        if journal != self._journal.storage.identity():
            if position:
                current_operation().report(
                    "the journal was emptied or replaced; what it held is no longer known"
                )
            return None
        if position:
            # A journal restored from a backup has the same identity and another history.
            there = self._journal.storage.read(self._projection.streams, position - 1, 1)
            if not there or there[0].id != last:
                return None
        return int(position)

    def _fold_batch(self, db: sqlite3.Connection) -> list[Event]:
        position = self._position(db)
        if position is None:
            self._start_again(db)
        events = list(islice(self._journal.read(self._projection.streams, position or 0), _BATCH))
        # A savepoint for each event is slow, so they get their own only once one has failed.
        if self._fold(db, events):
            for event in events:
                if fault := self._fold(db, [event]):
                    current_operation().report(
                        f"event {event.id} ({event.type}) does not fit `{self._projection.name}`"
                        f" and was skipped: {explain(fault)}"
                    )
        if events:
            last = events[-1]
            db.execute("UPDATE _cursor SET position = ?, last = ?", (last.position, last.id))
        return events

    def _fold(self, db: sqlite3.Connection, events: Sequence[Event]) -> Exception | None:
        """All of them or, with the reason, none. Teammates and newer versions write events too."""
        db.execute("SAVEPOINT folding")
        fault = None
        try:
            for event in events:
                self._apply(db, event)
        except _MISFITS as error:
            db.execute("ROLLBACK TO folding")
            fault = error
        db.execute("RELEASE folding")
        return fault

    def _apply(self, db: sqlite3.Connection, event: Event) -> None:
        if event.type != ERASED:
            self._projection.fold(db, event)
            return
        self._projection.forget(db, event.subject)
        for spared in self._journal.spared_by(event):
            if spared.stream in self._projection.streams:
                self._projection.fold(db, spared)

    def _start_again(self, db: sqlite3.Connection) -> None:
        editor = emptied(db)
        self._projection.create(editor)
        editor.table("_cursor").insert(
            {"journal": self._journal.storage.identity(), "position": 0, "last": ""}
        )
        db.execute(f"PRAGMA user_version = {self._projection.version:d}")


def empty_all(folder: Path) -> None:
    """In place, since a server may have them open. SQLite overwrites what it drops."""
    for file in folder.glob("*.db"):
        with closing(Database(file)) as database:
            try:
                with database.write() as db:
                    emptied(db)
                database.purge_log()
            except Damaged:
                database.discard()
