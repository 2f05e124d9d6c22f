"""Lets a running server answer hooks, which then skip importing wm."""

from __future__ import annotations

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import wm_hook
from wm.hook.handling import answer
from wm.project import OpenProjects


@contextmanager
def listening(projects: OpenProjects, root: Path) -> Iterator[None]:
    runtime = wm_hook.runtime_folder()
    if runtime is None:
        yield
        return
    _remove_dead_sockets(Path(runtime))
    address = Path(runtime, f"{wm_hook.socket_prefix(str(root))}{os.urandom(4).hex()}.sock")
    with socket.socket(socket.AF_UNIX) as listener:
        # Named only once it listens, or another server would take it for dead.
        draft = address.with_name(f"new-{address.stem}")
        listener.bind(str(draft))
        listener.listen(64)
        draft.rename(address)
        threading.Thread(
            target=_accept, args=(listener, projects, _installed()), daemon=True
        ).start()
        for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(ending, partial(_end, address))
        try:
            yield
        finally:
            address.unlink(missing_ok=True)


def _end(address: Path, number: int, frame: object) -> None:
    address.unlink(missing_ok=True)
    os._exit(128 + number)  # an orderly exit would wait for the thread that reads standard input


def _accept(listener: socket.socket, projects: OpenProjects, installed: list[int]) -> None:
    with suppress(OSError):
        while True:
            connection, _ = listener.accept()
            threading.Thread(
                target=_serve, args=(connection, projects, installed), daemon=True
            ).start()


def _serve(connection: socket.socket, projects: OpenProjects, installed: list[int]) -> None:
    """Closing without an answer makes the hook do the work itself."""
    with connection, suppress(OSError, ValueError):
        request = b"".join(iter(lambda: connection.recv(1 << 20), b""))
        identity, client, folder, payload = request.split(b"\0", 3)
        if identity == wm_hook.identity() and installed == _installed():
            output = answer(projects.get, os.fsdecode(client), os.fsdecode(folder), payload)
            connection.sendall(wm_hook.ANSWERED + output)


def _installed() -> list[int]:
    """Changes when wm is upgraded or a plugin is installed or removed."""
    folders = [folder for folder in sys.path if folder.endswith("-packages")]
    return [
        os.stat(path).st_mtime_ns for path in (wm_hook.__file__, *folders) if os.path.exists(path)
    ]


def _remove_dead_sockets(runtime: Path) -> None:
    for address in runtime.glob("*.sock"):
        with socket.socket(socket.AF_UNIX) as probe, suppress(OSError):
            probe.settimeout(0.1)
            try:
                probe.connect(str(address))
            except ConnectionRefusedError:
                address.unlink()
