"""With WORLD_MODEL_DEBUG=1: a log of what ran, how long it took and how it failed.

It is told names and times, never prompts, code or arguments, since erasing does not reach it.
"""

from __future__ import annotations

import os
import sys
from datetime import UTC, datetime
from pathlib import Path

from wm.masking import mask_text

VARIABLE = "WORLD_MODEL_DEBUG"
_MAX_BYTES = 5 * 1024 * 1024


def is_on() -> bool:
    return os.environ.get(VARIABLE) == "1"


def log_file() -> Path:
    from platformdirs import user_log_path

    return user_log_path("wm", appauthor=False) / "debug.log"


def log(message: str, error: BaseException | None = None) -> None:
    if not is_on():
        return
    import traceback

    trace = "".join(traceback.format_exception(error)) if error else ""
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    try:
        _append(mask_text(f"{now} [{os.getpid()}] {message}\n{trace}"))
    except OSError as failure:
        print(f"wm: cannot write the debug log: {failure}", file=sys.stderr)


def _append(entry: str) -> None:
    file = log_file()
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if file.exists() and file.stat().st_size > _MAX_BYTES:
        file.replace(file.with_suffix(".old.log"))
    file.touch(0o600)
    with file.open("ab") as opened:  # in one write, since hooks and servers share the file
        opened.write(entry.encode(errors="replace"))
