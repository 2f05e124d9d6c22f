"""Reads what a shell command would do to wm. Merely naming wm or its files does nothing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from wm.kit import ShellCommand

# Commands of wm's that end a check, erase memory or grant trust, with the verbs of each group.
_USERS_COMMANDS = {
    **dict.fromkeys(("uninstall", "forget", "decay", "import", "migrate", "promote", "recover")),
    "rules": ("add", "confirm", "retire"),  # a rule that is added retires its opposite
    "plugins": ("enable", "disable", "install", "uninstall"),
    "linters": ("trust", "untrust"),
    "llm": ("enable", "disable", "learn"),
    "fixes": ("dismiss",),
    "sync": ("join", "leave", "promote", "retire"),
    "storage": ("migrate",),
}
_ONLY_TELLS = {"--help", "-h", "--dry-run"}
_PROGRAMS = ("wm", "world-model")
_RUNNERS = re.compile(r"python[\d.]*|py|uvx?|pipx|poetry|pdm|hatch")
_INTERPRETERS = re.compile(r"python[\d.]*|py|node|bun|deno|ruby|perl")
_WRITERS = {"rmdir", "unlink", "shred", "trash", "chmod", "chown", "patch", "ed", "sponge", "sd"}
# Programs that only read, unless one of their arguments is like this.
_WRITE_WHEN = {
    "find": r"-delete|rm|mv|-i",
    "sqlite3": r"(?is).*\b(?:delete|drop|update|insert|replace|alter)\b.*",
    "git": r"restore|checkout|clean",
    **dict.fromkeys(("awk", "gawk", "yq", "tomlq"), r"-i|--in-?place"),
}
_SCRIPT_WRITES = re.compile(
    r"[\"'][wa][b+]?\\?[\"']|(?<!stdout\.)write|unlink|remove|rename|rmtree|\brm(?:Sync|_r?f)?\("
)
_STRING = re.compile(r"(?<=[\"'])[^\s\"'\\]*wm[^\s\"'\\]*(?=\\?[\"'])")
_GIT_SETTING = re.compile(r"wm(?:\.(?:hook|serve).*)?")


def users_command(command: ShellCommand) -> str | None:
    words = [posixpath.basename(word) for word in command.words]
    if _RUNNERS.fullmatch(command.program):
        words = words[next((n for n, word in enumerate(words) if word in _PROGRAMS), 0) :]
    if not words or words[0] not in _PROGRAMS or _ONLY_TELLS.intersection(words):
        return None
    names = [x for before, x in pairwise(words) if x[:1] != "-" and before != "--project-dir"]
    name, verb, *_ = *names, "", ""
    if (verbs := _USERS_COMMANDS.get(name, ())) is None:
        return name
    return f"{name} {verb}" if verb in verbs else None


def changes_registration(command: ShellCommand) -> bool:
    """Whether it sets or removes one of the keys that wm keeps in git's settings."""
    if command.program != "git" or command.words[1:2] != ("config",):
        return False
    words = command.words[2:]
    place = next((n for n, word in enumerate(words) if _GIT_SETTING.fullmatch(word)), None)
    if place is None or any(word.lstrip("-").startswith("get") for word in words):
        return False
    has_value = place + 1 < len(words)
    return has_value or any(word.lstrip("-").startswith(("unset", "remove")) for word in words)


def written_files(command: ShellCommand, line: str) -> Iterator[str]:
    """Those that it plainly changes, and those that its arguments or its script make likely."""
    yield from command.changed_files
    for name in (*_written_arguments(command), *_written_by_script(command, line)):
        yield posixpath.join(command.folder, name)


def _written_arguments(command: ShellCommand) -> list[str]:
    program, arguments = command.program, command.words[1:]
    cue = _WRITE_WHEN.get(program)
    if program == "git":
        only_unstages = "--staged" in arguments and "--worktree" not in arguments
        cues = () if only_unstages else arguments[:1]
    else:
        cues = arguments
    if program not in _WRITERS and not (cue and any(re.fullmatch(cue, x) for x in cues)):
        return []
    left_out = ("-e", "--exclude", "-path", "-name")  # these take patterns of what to spare
    return [x for before, x in pairwise(command.words) if before not in left_out]


def _written_by_script(command: ShellCommand, line: str) -> list[str]:
    """The script is in the line, as an argument or a here-document."""
    runs_one = _INTERPRETERS.fullmatch(command.program) or (
        _RUNNERS.fullmatch(command.program) and any(map(_INTERPRETERS.fullmatch, command.words))
    )
    is_inline = runs_one and (
        {"-", "-c", "-e"}.intersection(command.words)
        or _INTERPRETERS.fullmatch(posixpath.basename(command.words[-1]))
    )
    return _STRING.findall(line) if is_inline and _SCRIPT_WRITES.search(line) else []
