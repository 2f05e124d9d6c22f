"""Finds the folders in which world-model-mcp kept this project's memory."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import wm
from wm.kit.clients import jsonc
from wm_plugins.features.switching.store import data_files

IMPORTS = wm.Stream("imports")
VARIABLE = "WORLD_MODEL_DB_PATH"
_USUAL_FOLDER = ".claude/world-model"
_SERVER_NAMES = ("world-model", "world_model")


def waiting_folders(project: wm.Project) -> Iterator[tuple[Path, bool]]:
    """Those not imported yet, each with whether wm may read it unasked.

    A link or a settings file can arrive with a clone, so only the user's own variable may lead
    out of the project.
    """
    chosen = os.environ.get(VARIABLE)
    names = filter(None, (_USUAL_FOLDER, chosen, *_named_by_servers(project)))
    folders = dict.fromkeys(_folder(project, name) for name in names)
    for folder in filter(data_files, folders):
        if not project.journal.storage.streams_about(subject_of(project, folder)):
            is_chosen = bool(chosen) and folder == _folder(project, chosen or "")
            yield folder, is_chosen or project.contains(folder)


def subject_of(project: wm.Project, folder: Path) -> str:
    """It stays the same when the project is moved."""
    name = project.relative(folder) if project.contains(folder) else folder.as_posix()
    return wm.content_id(name)[:12]


def is_committed(project: wm.Project, folder: Path) -> bool:
    """Then it may have come with a clone, and is not known to be this user's."""
    if project.location.git_dir is None or not project.contains(folder):
        return False
    tracked = {name.casefold() for name in wm.git_paths(folder, "ls-files")}
    return any(file.name in tracked for file in data_files(folder))


def former_roots(project: wm.Project) -> list[str]:
    """Where the project has been, as far as world-model-mcp noted it."""
    seen = _settings(project, ".claude/world-model.json").get("paths_seen")
    return [root for root in seen if isinstance(root, str)] if isinstance(seen, list) else []


def _named_by_servers(project: wm.Project) -> Iterator[str]:
    settings = _settings(project, ".mcp.json")
    for server in _SERVER_NAMES:
        with suppress(KeyError, TypeError):
            name = str(settings["mcpServers"][server]["env"][VARIABLE])
            if name.isprintable():
                yield name.replace("${CLAUDE_PROJECT_DIR}", ".")


def _settings(project: wm.Project, path: str) -> wm.Json:
    """Empty for a file that cannot be read: the client's own step in setup names that fault."""
    with suppress(wm.WmError, ValueError, RecursionError):
        settings = jsonc.loads(wm.read_text(project.root / project.relative(path)))
        if isinstance(settings, dict):
            return settings
    return {}


def _folder(project: wm.Project, name: str) -> Path:
    return Path(os.path.realpath(project.root / os.path.expanduser(name)))
