"""Fills caches in a process of its own, so that the server stays quick and small meanwhile."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from contextlib import redirect_stdout
from pathlib import Path

from wm import hookspecs
from wm.errors import explain
from wm.operations import operation
from wm.project import Project

_NICENESS = 10


def read_ahead(root: Path) -> list[str]:
    """Returns what went wrong. The process ends when this one does, however that happens."""
    command = [sys.executable, "-P", "-m", __name__, str(root)]
    priority = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, creationflags=priority) as process:
        assert process.stdout
        return process.stdout.read().decode(errors="replace").splitlines()


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


def _main(root: str) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if sys.platform != "win32":
        os.nice(_NICENESS)
    with operation() as current, redirect_stdout(sys.stderr):
        try:
            project = Project.open(root)
            project.plugins.notify(hookspecs.wm_read_ahead, project=project)
        except Exception as error:
            current.report(explain(error))
    os.write(1, "\n".join(current.problems).encode(errors="replace"))
    os._exit(0)  # freeing a large graph object by object takes seconds


if __name__ == "__main__":
    _main(sys.argv[1])
