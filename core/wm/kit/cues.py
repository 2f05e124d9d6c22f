"""Marks of words: enough to tell which commits may concern a text, and too little to read it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from zlib import crc32

_WORD = re.compile(rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")
# Members, calls and capitalised names outlive a renaming of locals.
_LASTING = re.compile(rb"(?<=\.)[A-Za-z_$][\w$]*|(?<![\w$])(?:[A-Z][\w$]*+|[a-z_$][\w$]*+(?=\())")
ENOUGH_MARKS = 3


def mark(word: bytes) -> int:
    return crc32(word) & 0xFFFFFF


def marks_in(text: str) -> set[int]:
    return set(map(mark, set(_WORD.findall(text.encode(errors="replace")))))


def lasting_marks(code: bytes) -> tuple[int, ...]:
    return tuple(map(mark, set(_LASTING.findall(code))))


def landmarks(code: bytes) -> Iterable[tuple[int, ...]]:
    """Sets of marks by which some lines can be found again, whatever their layout."""
    yield (lasting := lasting_marks(code))
    if len(lasting) < ENOUGH_MARKS:
        yield tuple(map(mark, set(_WORD.findall(code))))
