"""Looks for a word in the raw text of files, where no outline can answer."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from wm.code.parsing import inside
from wm.code.snapshot import Snapshot
from wm.files import Unreadable
from wm.operations import current_operation

_MAX_SCAN_BYTES = 64 * 1024 * 1024


def whole_word(word: str) -> str:
    """A regex. It looks behind only after the word, so that `re` can skip ahead to a literal."""
    return rf"{re.escape(word)}(?<![\w$]{re.escape(word)})(?![\w$])"


def mentions(code: Snapshot, word: str, paths: Iterable[str]) -> Iterator[str]:
    """The paths whose saved text holds the word, or that are too large to tell."""
    pattern = re.compile(whole_word(word).encode(errors="replace"))
    for path in paths:
        current_operation().check_time()
        file = code.file(path)
        try:
            if os.path.islink(file):
                file = inside(code.root, path)
            if not os.path.isfile(file):
                continue
            with open(file, "rb") as stream:
                is_huge = os.fstat(stream.fileno()).st_size > _MAX_SCAN_BYTES
                if is_huge or pattern.search(stream.read()):
                    yield path
        except (OSError, Unreadable):
            continue
