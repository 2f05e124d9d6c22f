"""Storage in one text file, with a line of JSON for each append."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import wm


@wm.hookimpl
def wm_storage() -> Iterable[wm.StorageBackend]:
    files = ("journal.jsonl", *(f"journal-index.db{suffix}" for suffix in ("", "-wal", "-shm")))
    yield wm.StorageBackend("jsonl", _open_folder, open_file=_open_file, files=files)


@wm.hookimpl
def wm_doctor(project: wm.Project) -> Iterable[wm.Diagnosis]:
    if project.config.storage != "jsonl" or not project.location.has_memory:
        return
    if skipped := [event.body["line"] for event in project.journal.read([wm.FOREIGN])]:
        yield wm.Diagnosis(
            "journal lines",
            "WARN",
            f"journal.jsonl has {len(skipped)} unreadable lines; the first is line {skipped[0]}",
            "A crash can leave one, and nothing is lost by it. If the file was edited, mend it.",
        )


def _open_folder(folder: Path) -> wm.Storage:
    return _open_file(folder / "journal.jsonl", folder)


def _open_file(file: Path, cache: Path) -> wm.Storage:
    from wm_plugins.storage.jsonl.storage import JsonlStorage

    return JsonlStorage(file, cache)
