"""Moves a project's journal to another storage."""

from __future__ import annotations

from contextlib import closing

import wm
from wm.kit.storing import backend_in_use, backend_named, mark_in_use
from wm.kit.times import utc_now


def backends(project: wm.Project) -> tuple[wm.StorageBackend, list[wm.StorageBackend]]:
    """The one in use, and all."""
    offered = project.plugins.collect(wm.hookspecs.wm_storage)
    return backend_in_use(offered, project.config.storage, project.data), offered


def move(project: wm.Project, name: str) -> int:
    """Returns how many events are there. A move that is cut short can be done again."""
    current, offered = backends(project)
    target, folder = backend_named(offered, name), project.data
    mark_in_use(current, folder)
    left = [x for x in offered if x == current or (x.files and (folder / x.files[0]).exists())]
    with closing(target.open(folder)) as storage:
        # Beside the one in use, a journal can be left from a move that was cut short.
        sources = [x for x in left if x != target and (x == current or x.remove is None)]
        for source in sources:
            _copy(source, project, storage)
        mark_in_use(target, folder)
        _choose(project, target.name)
        for source in sources:
            _copy(source, project, storage)  # what running sessions wrote meanwhile
            _remove(source, project)
        return storage.count()


def _copy(source: wm.StorageBackend, project: wm.Project, target: wm.Storage) -> None:
    with closing(source.open(project.data)) as storage:
        target.append(list(wm.Journal(storage).whole()))


def _remove(source: wm.StorageBackend, project: wm.Project) -> None:
    """Or it would keep what is erased from now on."""
    if not source.files:
        wm.current_operation().report(
            f"the {source.name} storage still has a copy, which no erasure will reach; delete it"
        )
    if source.remove:
        source.remove(project.data)
    for file in reversed(source.files):
        (project.data / file).unlink(missing_ok=True)


def _choose(project: wm.Project, name: str) -> None:
    import tomlkit

    file = project.config.choices_file(create=True)
    assert file is not None
    document = tomlkit.parse(wm.read_text(file) if file.exists() else "")
    # The time makes sure that the file changes, on which running servers open the project again.
    document["storage"] = tomlkit.item(name).comment(f"since {utc_now()}")
    wm.write_text(file, tomlkit.dumps(document))
