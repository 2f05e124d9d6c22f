"""Reads many of git's blobs with two processes."""

from __future__ import annotations

import io
from collections.abc import Collection
from pathlib import Path

import wm

_MAX_BYTES = 4 * 1024 * 1024


def read_blobs(root: Path, ids: Collection[str]) -> dict[str, bytes]:
    """Leaves out those that are larger than any file that wm reads."""
    if not ids:
        return {}
    listing = wm.git(root, "cat-file", "--batch-check", stdin="\n".join(ids).encode())
    wanted = []
    for line in listing.splitlines():
        id, *_, size = line.split()
        if size == b"missing":
            raise wm.WmError("This clone lacks the earlier files. Clone it without `--filter`.")
        if int(size) <= _MAX_BYTES:
            wanted.append(id)
    stream, blobs = io.BytesIO(wm.git(root, "cat-file", "--batch", stdin=b"\n".join(wanted))), {}
    for id in wanted:
        length = int(stream.readline().split()[-1])
        blobs[id.decode()] = stream.read(length + 1)[:length]
    return blobs
