"""The journal: everything that wm remembers, as an append-only list of events."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from wm.errors import WmError
from wm.masking import mask, mask_text

ERASED = "erased"
BLANK = "blank"
"""The type of what is left of an erased event."""
FOREIGN = "foreign"
"""A stream that is read only by name: each line of a journal's file that is not wm's, as `text`."""
MAX_EVENT_BYTES = 16 * 1024 * 1024
MAX_EVENT_DEPTH = 100
"""Far from Python's own limit, so that whatever was stored can also be read."""
_PAGE = 1000

Json = Mapping[str, Any]
Author = Literal["human", "agent", "wm"]


class Event(NamedTuple):
    id: str
    """Globally unique. Appending an id again adds nothing."""
    stream: str
    subject: str
    """The rule, fact or session that the event is about."""
    type: str
    version: int
    """Of this type's body."""
    time: str
    """ISO 8601, UTC."""
    session: str | None
    author: Author
    cause: Json
    """Any of `event`, `commit`, `transcript`, `line` and `tool_use`."""
    body: Json
    shareable: bool
    clock: int = 0
    """A logical clock, set by the first journal that stores the event and kept by the others."""
    position: int = 0
    """The place in one journal. It grows in the order that events become visible."""

    def clocked(self, latest: int) -> Event:
        """With a clock, given the highest in its journal."""
        return self if self.clock else self._replace(clock=latest + 1)

    def erases(self, other: Event) -> bool:
        """By clock and not by arrival, so that journals agree in whatever order they hear.

        A tombstone that teammates never get must spare the events that they have.
        """
        return (
            self.type == ERASED != other.type
            and other.subject == self.subject
            and other.clock <= self.clock
            and (self.shareable or not other.shareable)
        )

    @classmethod
    def blank(cls, id: str, stream: str, subject: str, shareable: bool, clock: int) -> Event:
        """What is left of an erased event: enough that its id cannot come back."""
        return cls(id, stream, subject, BLANK, 1, "", None, "wm", {}, {}, bool(shareable), clock)


class Stream(NamedTuple):
    name: str
    shareable: bool = False
    """Whether it may leave this machine. Its events must then fold alike in any order."""

    def event(
        self,
        type: str,
        subject: str,
        body: Json,
        *,
        author: Author,
        session: str | None = None,
        cause: Json | None = None,
        version: int = 1,
        key: str | None = None,
    ) -> Event:
        """A new event. Events of one type and subject with the same `key` are stored once."""
        return Event(
            id=os.urandom(16).hex() if key is None else content_id(self.name, type, subject, key),
            stream=self.name,
            subject=subject,
            type=type,
            version=version,
            time=datetime.now(UTC).isoformat(timespec="microseconds"),
            session=session,
            author=author,
            cause=cause or {},
            body=body,
            shareable=self.shareable,
        )


def content_id(*parts: object) -> str:
    """An id that is equal for equal JSON values."""
    from hashlib import sha256

    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


class Head(NamedTuple):
    """The position of the last event in some streams, as a writer saw it."""

    streams: tuple[str, ...]
    position: int


class HeadMoved(WmError):
    """Another writer came first; read again and decide again."""


class Storage(Protocol):
    """Keeps one journal. Every method is safe across threads and processes."""

    def identity(self) -> str:
        """A random id, made with the journal."""

    def append(self, events: Sequence[Event], expect: Head | None = None) -> None:
        """Store all of the events or none, durably, skipping ids that are there already.

        Gives each a position, and a clock above all others unless it has one (`Event.clocked`).
        An event that a tombstone `erases` is blanked, whichever of the two came first, and no copy
        of its content may remain. Raises HeadMoved unless `expect` still holds.
        """

    def read(self, streams: Sequence[str] | None, after: int, limit: int) -> list[Event]:
        """Events in order of position; None stands for all streams. Blanked events are left out."""

    def head(self, streams: Sequence[str]) -> int:
        """The highest position in these streams, or 0."""

    def streams_about(self, subject: str) -> list[Stream]: ...

    def about(self, subject: str) -> list[Event]:
        """A subject's events in order of position, the blanked ones as `Event.blank`."""

    def count(self) -> int: ...

    def close(self) -> None: ...


class StorageBackend(NamedTuple):
    name: str
    open: Callable[[Path], Storage]
    """Opens or creates the journal that belongs in a folder. Needs no project."""
    default: bool = False
    open_file: Callable[[Path, Path], Storage] | None = None
    """Opens or creates a journal in a file of the user's choice, given a folder for caches."""
    files: tuple[str, ...] = ()
    """What it keeps in the folder, the journal first. Deleted once the journal has moved."""
    remove: Callable[[Path], None] | None = None
    """Deletes what it keeps anywhere else for that folder's journal."""


class Journal:
    """The one way into a storage: secrets are masked here."""

    def __init__(self, storage: Storage) -> None:
        self.storage = storage

    def append(self, *events: Event, expect: Head | None = None) -> None:
        """Record one action, atomically. It is on disk when this returns."""
        self.storage.append([_prepared(event) for event in events], expect)

    def erase(self, *subjects: str, author: Author) -> None:
        """Blank everything about subjects, and leave a tombstone in each stream that knew one."""
        known = ((x, subject) for subject in subjects for x in self.storage.streams_about(subject))
        self.append(*(x.event(ERASED, subject, {}, author=author) for x, subject in known))

    def merge(self, events: Sequence[Event]) -> list[Event]:
        """Take in another journal's events, atomically. Returns those that are news here."""
        if not events:
            return []
        streams, ids = sorted({x.stream for x in events}), {x.id for x in events}
        # A storage need not read hundreds of streams in one query.
        heads = {stream: self.storage.head([stream]) for stream in streams}
        self.append(*events)
        return [x for name, head in heads.items() for x in self.read([name], head) if x.id in ids]

    def about(self, subject: str) -> list[Event]:
        return self.storage.about(subject)

    def spared_by(self, tombstone: Event) -> list[Event]:
        """Events about its subject that came here before it, but happened after it."""
        live = (x for x in self.about(tombstone.subject) if x.type not in (BLANK, ERASED))
        return [event for event in live if event.position < tombstone.position]

    def whole(self) -> Iterator[Event]:
        """All that another journal needs to equal this one: also what is left of erased events."""
        erased: set[str] = set()
        for event in self.read():
            if event.type == ERASED and event.subject not in erased:
                erased.add(event.subject)
                yield from (x for x in self.about(event.subject) if x.type == BLANK)
            yield event

    def read(self, streams: Sequence[str] | None = None, after: int = 0) -> Iterator[Event]:
        while page := self.storage.read(streams, after, _PAGE):
            yield from page
            after = page[-1].position

    def head(self, *streams: str) -> Head:
        return Head(streams, self.storage.head(streams))


def _prepared(event: Event) -> Event:
    if _is_too_deep([event.cause, event.body]):
        raise WmError(
            f"Nothing was recorded: an event may be nested {MAX_EVENT_DEPTH} levels deep."
        )
    text = json.dumps([event.subject, event.session, event.cause, event.body], ensure_ascii=False)
    if len(text) > MAX_EVENT_BYTES:
        raise WmError(f"Nothing was recorded: an event is limited to {MAX_EVENT_BYTES >> 20} MiB.")
    # JSON can carry half of a surrogate pair, which no storage can hold as text.
    subject, session, cause, body = json.loads(text.encode(errors="replace"))
    return event._replace(
        subject=mask_text(subject), session=mask(session), cause=mask(cause), body=mask(body)
    )


def _is_too_deep(level: list[Any]) -> bool:
    for _ in range(MAX_EVENT_DEPTH):
        inner = (x.values() if isinstance(x, dict) else x for x in level)
        level = [x for items in inner for x in items if isinstance(x, dict | list | tuple)]
        if not level:
            return False
    return True
