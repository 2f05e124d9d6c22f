"""Gives a long list to an agent a page at a time."""

from __future__ import annotations

import json
from collections.abc import Iterable
from itertools import islice

from wm.errors import WmError
from wm.journal import Json

_MAX_CHARACTERS = 30_000


def check_page(limit: int, offset: int) -> None:
    if limit < 1:
        raise WmError("The limit is at least 1.")
    if not 0 <= offset < 2**31:
        raise WmError("`offset` counts entries to skip: 0, or the `next_offset` of the last page.")


def page(rest: Iterable[Json], limit: int, offset: int) -> tuple[list[Json], Json]:
    """Those of the entries from `offset` on that fit, and `next_offset` if there are more."""
    kept, size = list[Json](), 0
    for entry in islice(rest, limit + 1):
        size += len(json.dumps(entry))
        if len(kept) == limit or (kept and size > _MAX_CHARACTERS):
            return kept, {"next_offset": offset + len(kept)}
        kept.append(entry)
    return kept, {}
