"""Storage in a PostgreSQL database. The folder holds only the journal's name there."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    from wm.kit.postgres import PostgresStorage

VARIABLE = "WORLD_MODEL_POSTGRES_URL"
_NAME_FILE = "postgres-journal"


@wm.hookimpl
def wm_storage() -> Iterable[wm.StorageBackend]:
    yield wm.StorageBackend("postgres", _open, files=(_NAME_FILE,), remove=_remove)


def _open(folder: Path) -> PostgresStorage:
    """The first server stays: hooks need no variable, and another one cannot divert the journal."""
    from wm.kit.postgres import PostgresStorage
    from wm.kit.postgres_server import Server, keep_private

    url_file = _url_file(folder)
    kept = wm.read_text(url_file).strip() if url_file.exists() else ""
    if not (url := kept or os.environ.get(VARIABLE)):
        raise wm.WmError(f"The postgres storage needs its server once: set {VARIABLE}.")
    storage = PostgresStorage(Server(url), f"journal {url_file.name}")
    if not kept:
        storage.identity()
        keep_private(url_file, f"{url}\n")
    return storage


def _remove(folder: Path) -> None:
    with closing(_open(folder)) as storage:
        storage.remove()
    _url_file(folder).unlink()


def _url_file(folder: Path) -> Path:
    from wm.kit.storing import lasting_random

    return wm.user_folder() / "postgres" / lasting_random(folder / _NAME_FILE)
