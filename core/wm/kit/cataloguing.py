"""Tells which files of a dependency are worth outlining, from one quick pass over their text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from wm.code.snapshot import Snapshot
from wm.code.source import Source
from wm.operations import current_operation

_UNREAD = ""


class FileCatalogue:
    """A map from a term to the files that hold it, cached under `key` until `version` changes.

    `files` is consumed only when there is nothing cached, so it may be a lazy walk.
    """

    def __init__(
        self,
        code: Snapshot,
        key: str,
        version: str,
        files: Iterable[str],
        terms_in: Callable[[str], Iterable[str]],
    ) -> None:
        self._code = code
        self._files, self._positions = code.project.index.remember(
            f"catalogue {key}", version, lambda: _scan(code, list(files), terms_in)
        )

    def sources_with(self, term: str, *others: str) -> Iterator[Source]:
        """The files that have all of the terms, then those that could not be scanned."""
        positions = set(self._positions.get(term, ()))
        for other in others:
            positions.intersection_update(self._positions.get(other, ()))
        for position in (*sorted(positions), *self._positions.get(_UNREAD, ())):
            current_operation().check_time()
            if source := self._code.source(self._files[position]):
                yield source


def _scan(
    code: Snapshot, files: list[str], terms_in: Callable[[str], Iterable[str]]
) -> tuple[list[str], dict[str, list[int]]]:
    current_operation().check_time()
    positions: dict[str, list[int]] = {}
    for position, file in enumerate(files):
        text = code.text(file)
        for term in {_UNREAD} if text is None else set(terms_in(text)):
            positions.setdefault(term, []).append(position)
    return files, positions
