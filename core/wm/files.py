"""Reading and writing files, within limits."""

from __future__ import annotations

import errno
import json
import os
import stat
import time
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from pathlib import Path

from wm.errors import WmError

MAX_FILE_BYTES = 4 * 1024 * 1024
_COARSEST_TIMESTAMP_NS = 2_000_000_000


class Unreadable(WmError):
    """A file that wm does not read. The message is the reason."""


def read_bytes(path: str | Path) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise Unreadable(f"larger than {MAX_FILE_BYTES >> 20} MiB")
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        # One reason for every broken link, since the index keeps it while the link stays broken.
        is_broken = error.errno in (errno.ELOOP, errno.ENOTDIR)
        raise Unreadable(os.strerror(errno.ENOENT) if is_broken else error.strerror) from error


def decode(data: bytes, encoding: Callable[[bytes], str] = json.detect_encoding) -> str:
    if b"\0" in data and not data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise Unreadable("binary")
    return normalise(data.decode(encoding(data), "replace"))


def normalise(text: str) -> str:
    """Text as wm compares it: LF line ends, no byte order mark. Refuses what is not source."""
    if len(text) > MAX_FILE_BYTES:
        raise Unreadable(f"larger than {MAX_FILE_BYTES >> 20} MiB")
    if "\0" in text:
        raise Unreadable("binary")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | Path) -> str:
    return decode(read_bytes(path))


def write_text(path: Path, text: str) -> None:
    """Replace a file in one step, keeping its permissions and any link to it."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.touch(stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o666)
        draft.write_text(text, "utf-8", newline="")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def stamp(path: str | Path) -> str | None:
    """Changes whenever the file does; None if there is no file.

    A file written just now can change again within one tick of the file system's clock, so its
    stamp never equals another and its content is looked at each time.
    """
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    now = time.time_ns()
    if abs(now - status.st_mtime_ns) < _COARSEST_TIMESTAMP_NS:
        return f"fresh {now}"
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
