"""Runs a program within a time limit that also ends whatever the program started."""

from __future__ import annotations

import atexit
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from wm.errors import OutOfTime, WmError
from wm.operations import current_operation

_running: set[int] = set()


def run_limited(
    command: Sequence[str],
    folder: Path,
    seconds: float,
    *,
    stdin: bytes = b"",
    variables: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Raises OutOfTime after `seconds`, or at the operation's deadline if that comes first."""
    operation = current_operation()
    operation.check_time()
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **(variables or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise WmError(f"cannot run {command[0]}: {error.strerror}") from error
    _running.add(process.pid)
    with process:
        try:
            output, errors = process.communicate(stdin, min(seconds, operation.time_left()))
        except subprocess.TimeoutExpired as error:
            raise OutOfTime("ran out of time") from error
        finally:
            _running.discard(process.pid)
            if process.returncode is None:  # in its own session, it does not see a Ctrl-C either
                _end_with_children(process.pid)
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


@atexit.register
def _end_all() -> None:
    for pid in list(_running):
        _end_with_children(pid)


def _end_with_children(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
            os.killpg(pid, signal.SIGKILL)
