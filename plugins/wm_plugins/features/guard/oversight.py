"""Keeps an agent from loosening wm on its own: each such step is put to the user."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import wm
from wm.kit import ShellCommand, shell_commands

# Commands of wm's that end a check, erase memory or grant trust.
_USERS_VERBS = {
    *("retire", "confirm", "disable", "enable", "install", "uninstall", "forget", "dismiss"),
    *("decay", "trust", "untrust", "import", "migrate", "learn", "join", "leave"),
    *("promote", "recover", "add"),  # a rule that is added retires its opposite
}
_PROGRAMS = ("wm", "world-model")
_RUNNERS = re.compile(r"python[\d.]*|py|uvx?|pipx|poetry|pdm|hatch")
_READERS = {
    *(
        "cat",
        "ls",
        "grep",
        "rg",
        "head",
        "tail",
        "less",
        "wc",
        "stat",
        "file",
        "diff",
        "tree",
        "du",
    ),
    *("echo", "printf", "test", "[", "cd", "mkdir", *_PROGRAMS),
}
_GIT_WRITERS = {"rm", "mv", "restore", "checkout", "clean", "config"}
_OWN_FILES = re.compile(
    r"(?:^|[\s/\"'=])(?:\.wm|\.git/wm|\.config/wm)(?:$|[\s/\"'])|\bwm\.(?:hook|serve)"
)
_MAY_CONCERN_WM = re.compile(r"\bwm\b|world-model|\.json\b|\.toml\b|\.md\b")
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
    guarded = {project.root / path for path in _settings_files(project)}
    guarded |= {project.root / x.name for x in project.plugins.collect(wm.hookspecs.wm_rule_files)}
    for command in shell_commands(event.text):
        if verb := _users_verb(command):
            yield f"`wm … {verb}` is the user's to decide."
        for path in (Path(os.path.normpath(event.folder / x)) for x in command.changed_files):
            if _is_wms(project, path) or path in guarded:
                yield f"This may change wm's rules or settings, in {path}."
        is_git_writer = command.program == "git" and _GIT_WRITERS.intersection(command.words[1:2])
        may_write = is_git_writer or command.program not in (*_READERS, "git", "sed", "cp", "gh")
        if may_write and not verb and any(map(_OWN_FILES.search, command.words)):
            yield "This may change wm's own files."


def _users_verb(command: ShellCommand) -> str | None:
    words = [os.path.basename(word) for word in command.words]
    if _RUNNERS.fullmatch(command.program):
        words = words[next((n for n, word in enumerate(words) if word in _PROGRAMS), 0) :]
    if not words or words[0] not in _PROGRAMS or "--help" in words:
        return None
    # Past these stand a question's or a fact's own words.
    names = [x for before, x in pairwise(words) if x[:1] != "-" and before != "--project-dir"][:2]
    return (
        None
        if names[:1] in (["query"], ["remember"])
        else next((x for x in names if x in _USERS_VERBS), None)
    )
