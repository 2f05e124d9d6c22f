"""Every word that a dependency's source holds, gathered once per version."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from wm.code.snapshot import Snapshot
from wm.files import Unreadable, read_bytes
from wm.operations import current_operation

_NOT_ITS_API = {"site-packages", "__pycache__", "test", "testdata"}
_SEPARATE = bytes(c if chr(c).isalnum() or c > 127 or chr(c) in "_$" else 32 for c in range(256))


class Library(NamedTuple):
    location: str
    """A folder, a file or a zip archive."""
    version: str
    """Anything that changes when the content does."""
    suffixes: tuple[str, ...]

    def files(self) -> Iterator[str]:
        if not os.path.isdir(self.location):
            yield self.location
        for folder, subfolders, names in os.walk(self.location):
            subfolders[:] = [name for name in subfolders if name not in _NOT_ITS_API]
            yield from (f"{folder}/{name}" for name in names if name.endswith(self.suffixes))


def libraries_with(word: str, libraries: Iterable[Library], code: Snapshot) -> Iterator[Library]:
    """Raises OutOfTime before all are read; those that were read stay cached."""
    needle = f" {word} ".encode()
    for library in libraries:
        key = f"words {library.suffixes} {library.location}"
        if needle in code.project.index.remember(key, library.version, partial(_words, library)):
            yield library


def _words(library: Library) -> bytes:
    current_operation().check_time()
    words: set[bytes] = set()
    for content in _contents(library):
        words.update(content.translate(_SEPARATE).split())
    return b" " + b" ".join(words) + b" "


def _contents(library: Library) -> Iterator[bytes]:
    if library.location.endswith((".zip", ".jar")):
        from zipfile import ZipFile

        with ZipFile(library.location) as archive:
            yield from (archive.read(n) for n in archive.namelist() if n.endswith(library.suffixes))
        return
    for file in library.files():
        try:
            yield read_bytes(file)
        except Unreadable:
            continue
