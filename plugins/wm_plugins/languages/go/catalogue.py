"""Which files of a dependency's package could declare a name, so that few need an outline."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from zlib import crc32

import wm

_UNREAD = "?"
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*//(?!.*\*/).*")
_FORMATTED_BODY = re.compile(r"(?m)^(func .*\{\n)(?:\t.*\n|\n)*+\}$")


class Catalogue:
    def __init__(self, code: wm.Snapshot, folder: str, files: Sequence[str]) -> None:
        self._code = code
        self._files = files
        stamps = " ".join(f"{file} {wm.stamp(file)}" for file in files)
        key = f"go words {folder}"
        version = f"{crc32(stamps.encode(errors='replace')):x}"
        self._positions = code.project.index.remember(key, version, partial(_words, code, files))

    def sources_with(self, name: str) -> Iterator[wm.Source]:
        for position in (*self._positions.get(name, ()), *self._positions.get(_UNREAD, ())):
            wm.current_operation().check_time()
            if source := self._code.source(self._files[position]):
                yield source


def _words(code: wm.Snapshot, files: Sequence[str]) -> dict[str, list[int]]:
    """The positions of the files that have each word, outside the bodies of their functions."""
    wm.current_operation().check_time()
    positions: dict[str, list[int]] = {}
    for position, file in enumerate(files):
        text = code.text(file)
        outside = _FORMATTED_BODY.sub(r"\1", _COMMENT_LINE.sub("", text or ""))
        for word in {_UNREAD} if text is None else set(re.findall(r"\b[^\W\d]\w*", outside)):
            positions.setdefault(word, []).append(position)
    return positions
