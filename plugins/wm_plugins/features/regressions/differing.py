"""The differences between two lists of lines or tokens."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import wm

_SMALL = 40_000


class Difference(NamedTuple):
    """`before[start:end]` became `after[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def differences(before: Sequence[str], after: Sequence[str]) -> list[Difference]:
    return list(_within(before, after, Difference(0, len(before), 0, len(after))))


def _within(before: Sequence[str], after: Sequence[str], part: Difference) -> Iterator[Difference]:
    start, end, new_start, new_end = part
    while start < end and new_start < new_end and before[start] == after[new_start]:
        start, new_start = start + 1, new_start + 1
    while start < end and new_start < new_end and before[end - 1] == after[new_end - 1]:
        end, new_end = end - 1, new_end - 1
    part, size = Difference(start, end, new_start, new_end), (end - start) * (new_end - new_start)
    if not size:
        yield from [part] if start < end or new_start < new_end else []
        return
    from difflib import SequenceMatcher

    wm.current_operation().check_time()
    # Large parts are first cut at their rare items, which takes far less than quadratic time.
    matcher = SequenceMatcher(None, before[start:end], after[new_start:new_end], size > _SMALL)
    for tag, first, last, new_first, new_last in matcher.get_opcodes():
        piece = Difference(start + first, start + last, new_start + new_first, new_start + new_last)
        if tag != "equal":
            yield from _within(before, after, piece) if size > _SMALL and piece != part else [piece]
