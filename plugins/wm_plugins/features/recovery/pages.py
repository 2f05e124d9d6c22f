"""Reads rows straight from a SQLite file's pages, since SQLite gives up at the first bad one.

The layout is that of sqlite.org/fileformat2.html.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import suppress

# wm never changes SQLite's default, and the header that states it may be the damaged part.
_PAGE = 4096
_TABLE_LEAF = 13
_MOST_ON_PAGE = _PAGE - 35
_LEAST_ON_PAGE = (_PAGE - 12) * 32 // 255 - 23
_LOG_HEADER, _FRAME_HEADER = 32, 24
_INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}

Row = list[str | int | None]


def rows_in(database: bytes, log: bytes) -> Iterator[tuple[int, Row]]:
    """Each whole row of integers and text, of any table, with its rowid. Newer versions follow."""
    whole = memoryview(database)
    versions = [(at // _PAGE + 1, whole[at : at + _PAGE]) for at in range(0, len(whole), _PAGE)]
    versions += _committed(memoryview(log))
    newest = dict(versions)
    for _, page in versions:
        if page[0] != _TABLE_LEAF:
            continue
        for number in range(min(int.from_bytes(page[3:5]), _PAGE // 2)):
            with suppress(LookupError, ValueError):
                yield _cell(page, int.from_bytes(page[8 + 2 * number : 10 + 2 * number]), newest)


def _committed(log: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The pages in a write-ahead log, without those of a transaction that never ended."""
    pending = []
    for at in range(_LOG_HEADER, len(log) - _FRAME_HEADER - _PAGE + 1, _FRAME_HEADER + _PAGE):
        number, is_commit, salt = struct.unpack_from(">II8s", log, at)
        if salt == log[16:24]:  # any other is left from before the log started again
            pending.append((number, log[at + _FRAME_HEADER : at + _FRAME_HEADER + _PAGE]))
            if is_commit:
                yield from pending
                pending = []


def _cell(page: memoryview, at: int, pages: dict[int, memoryview]) -> tuple[int, Row]:
    size, at = _varint(page, at)
    rowid, at = _varint(page, at)
    if size > len(pages) * _PAGE:
        raise ValueError("larger than the file")
    here = size
    if size > _MOST_ON_PAGE:
        here = _LEAST_ON_PAGE + (size - _LEAST_ON_PAGE) % (_PAGE - 4)
        here = here if here <= _MOST_ON_PAGE else _LEAST_ON_PAGE
    payload, link = bytearray(page[at : at + here]), page[at + here : at + here + 4]
    for _ in range(here, size, _PAGE - 4):
        overflow = pages[int.from_bytes(link)]
        payload += overflow[4:]
        link = overflow[:4]
    return rowid, _record(memoryview(payload)[:size])


def _record(payload: memoryview) -> Row:
    header_size, at = _varint(payload, 0)
    row: Row = []
    start = header_size
    while at < header_size:
        kind, at = _varint(payload, at)
        if kind in _CONSTANTS:
            row.append(_CONSTANTS[kind])
            continue
        is_text = kind >= 13 and kind % 2
        end = start + ((kind - 13) // 2 if is_text else _INTEGER_SIZES[kind])
        value = payload[start:end]
        row.append(str(value, "utf-8") if is_text else int.from_bytes(value, signed=True))
        start = end
    if start != len(payload):
        raise ValueError("its fields do not add up")
    return row


def _varint(data: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    return value << 8 | data[at + 8], at + 9
