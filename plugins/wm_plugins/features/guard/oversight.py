"""Keeps an agent from loosening wm on its own: each such step is put to the user."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import wm
from wm.kit import shell_commands

_OWN_FOLDER = re.compile(r"(?:/\.wm|/\.git/wm|/\.config/wm|\)/wm)(?:$|/)")
_MAY_CONCERN_WM = re.compile(r"\bwm\b|world-model|\.json\b|\.toml\b|\.md\b|\brm\b.*\s\.\w")
_WMS_ENTRY = re.compile(r"wm_hook|wm-hook|git config wm\.|\"wm\"")
_ALL_HOOKS_OFF = re.compile(r"\"disableAllHooks\"\s*:\s*true")


def questions(
    project: wm.Project, event: wm.AgentEvent, changes: Sequence[wm.Change]
) -> list[wm.Finding]:
    reasons = [*_about_edits(project, event), *_about_settings(project, changes)]
    if event.step == "before_command" and _MAY_CONCERN_WM.search(event.text):
        reasons += _about_commands(project, event)
    return [
        wm.Finding("world_model", "oversight", "info", "", 0, x, asks=True)
        for x in dict.fromkeys(reasons)
    ]


def _about_edits(project: wm.Project, event: wm.AgentEvent) -> Iterator[str]:
    for edit in event.edits:
        if _is_wms(project, edit.path):
            yield f"This changes wm's own file {edit.path}."


def _is_wms(project: wm.Project, path: Path) -> bool:
    real = Path(os.path.realpath(path))
    folders = (project.root / ".wm", project.data, wm.user_folder())
    return any(real.is_relative_to(os.path.realpath(folder)) for folder in folders)


def _about_settings(project: wm.Project, changes: Sequence[wm.Change]) -> Iterator[str]:
    for path, before, after in changes:
        if path.endswith((".json", ".toml")) and path in _settings_files(project):
            old, new = before or "", after or ""
            is_switched_off = _ALL_HOOKS_OFF.search(new) and not _ALL_HOOKS_OFF.search(old)
            if is_switched_off or len(_WMS_ENTRY.findall(new)) < len(_WMS_ENTRY.findall(old)):
                yield f"This switches off wm's hooks or server in {path}."


def _settings_files(project: wm.Project) -> set[str]:
    clients = project.plugins.collect(wm.hookspecs.wm_clients)
    return {path for client in clients for path in getattr(client, "settings_files", ())}


def _about_commands(project: wm.Project, event: wm.AgentEvent) -> Iterator[str]:
    from wm_plugins.features.guard import loosening

    for command in shell_commands(event.text):
        if name := loosening.users_command(command):
            yield f"`wm {name}` is the user's to decide."
        if loosening.changes_registration(command):
            yield "This changes how wm's hooks or server are started."
        for name in loosening.written_files(command, event.text):
            is_unexpanded = "$" in name or "~" in name
            if _is_wms(project, event.folder / name) or (
                is_unexpanded and _OWN_FOLDER.search(name)
            ):
                yield f"This may change wm's own files, in {os.path.normpath(name)}."
    # Adding to the end of a file takes nothing out of it.
    for command in shell_commands(event.text.replace(">>", "<")):
        if command.program == "touch" or command.words[:2] in (("tee", "-a"), ("tee", "--append")):
            continue
        files = [Path(os.path.normpath(event.folder / name)) for name in command.changed_files]
        if command.program == "rm":  # a folder takes the settings in it along
            settings = (project.root / path for path in _settings_files(project))
            files += [x for x in settings if not set(x.parents).isdisjoint(files)]
        for file in files:
            if project.contains(file) and _matters(project, project.relative(file), event.text):
                yield f"This may change wm's rules or settings, in {project.relative(file)}."


def _matters(project: wm.Project, path: str, line: str) -> bool:
    """Whether a file holds wm's registration or a rule that is checked."""
    with suppress(wm.WmError):  # what cannot be read holds neither
        if path.endswith((".json", ".toml")) and path in _settings_files(project):
            return "disableAllHooks" in line or bool(_WMS_ENTRY.search(project.read(path) or ""))
        return any(
            rule.kind != "advice"
            for kind in project.plugins.collect(wm.hookspecs.wm_rule_files)
            if f"/{path}".endswith(f"/{kind.name}")
            for _, rule in kind.read(project, project.read(path) or "")
        )
    return False
