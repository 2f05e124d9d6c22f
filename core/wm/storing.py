"""Which storage holds a folder's journal. A changed setting alone never strands it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from wm.errors import WmError
from wm.files import read_text, write_text
from wm.journal import Event, Head, Journal, StorageBackend
from wm.operations import current_operation

_MARKER = "storage"


class _MovableJournal(Journal):
    """A move marks the new storage first and copies last, so a write is either copied or sees
    the mark afterwards."""

    def __init__(
        self, backends: Sequence[StorageBackend], backend: StorageBackend, folder: Path
    ) -> None:
        super().__init__(backend.open(folder))
        self._backends, self._backend, self._folder = backends, backend, folder

    def append(self, *events: Event, expect: Head | None = None) -> None:
        self._follow()
        written_to = self.storage
        super().append(*events, expect=expect)
        self._follow()
        if self.storage is not written_to:
            self.append(*events)

    def _follow(self) -> None:
        backend = backend_in_use(self._backends, self._backend.name, self._folder)
        if backend != self._backend:
            self.storage, self._backend = backend.open(self._folder), backend


def open_journal(backends: Sequence[StorageBackend], chosen: str | None, folder: Path) -> Journal:
    backend = backend_in_use(backends, chosen, folder)
    if chosen not in (None, backend.name):
        current_operation().report(
            f"your settings choose {chosen} storage, but this project's memory is in "
            f"{backend.name} and stays there until you run `wm storage migrate {chosen}`"
        )
    journal = _MovableJournal(backends, backend, folder)
    if not (folder / _MARKER).exists():
        with suppress(OSError):  # a folder that is read-only can still be read
            mark_in_use(backend, folder)
    return journal


def backend_in_use(
    backends: Sequence[StorageBackend], chosen: str | None, folder: Path
) -> StorageBackend:
    """The one that has the journal; the chosen one if there is no journal yet."""
    if (folder / _MARKER).exists():
        return backend_named(backends, read_text(folder / _MARKER).strip())
    present = [x.name for x in backends if x.files and (folder / x.files[0]).exists()]
    return backend_named(backends, chosen if chosen in present or not present else present[0])


def backend_named(backends: Sequence[StorageBackend], name: str | None) -> StorageBackend:
    for backend in backends:
        if backend.name == name or (name is None and backend.default):
            return backend
    raise WmError(f"No enabled plugin offers {name or 'default'} storage: `wm plugins list`.")


def mark_in_use(backend: StorageBackend, folder: Path) -> None:
    write_text(folder / _MARKER, f"{backend.name}\n")
