"""What `wm doctor` can learn from Claude Code's own settings and transcripts."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import wm
from wm.kit.clients.base import DeclaredClient
from wm.kit.clients.entries import is_own_hook
from wm.kit.clients.probing import try_hook
from wm.kit.clients.registering import Registration
from wm.kit.clients.settings import lookup, read_settings
from wm.kit.clients.vetting import has_unquoted_path

_ERRORS = ("hook_non_blocking_error", "hook_cancelled")
_TRANSCRIPTS_READ = 20
_SLUG_LENGTH = 200


def transcripts(project: wm.Project) -> list[Path]:
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
    folder = slug if len(slug) <= _SLUG_LENGTH else f"{slug[:_SLUG_LENGTH]}-*"
    return list(_home().glob(f"projects/{folder}/*.jsonl"))


def has_plugin(project: wm.Project, client: DeclaredClient) -> bool:
    plugins = _settings(project, client).get("enabledPlugins")
    return isinstance(plugins, dict) and any(x.startswith("wm@") and plugins[x] for x in plugins)


def plugin_trial(project: wm.Project, client: DeclaredClient) -> wm.Diagnosis:
    try:
        if not shutil.which("wm-hook"):
            raise wm.WmError("is not on PATH")
        command = ("wm-hook", "claude-plugin", client.folder_variable)
        try_hook(client, project, command)
    except wm.WmError as error:
        return wm.Diagnosis("claude plugin", "FAIL", f"wm-hook {error}", "Run `wm setup`.")
    return wm.Diagnosis("claude plugin", "PASS", "its hook denies a trial edit")


def obstacles(project: wm.Project, client: DeclaredClient) -> Iterator[wm.Diagnosis]:
    settings = _settings(project, client)
    if settings.get("disableAllHooks"):
        hint = "Remove it from Claude Code's settings."
        yield wm.Diagnosis("claude switch", "FAIL", "`disableAllHooks` is set", hint)
    if "wm" in (settings.get("disabledMcpjsonServers") or ()):
        detail = "the server `wm` was declined, so the agent has none of its tools"
        yield wm.Diagnosis("claude approval", "WARN", detail, "Enable it in /mcp.")
    for hook in Registration(client, project).hooks():
        breaks = " " in str(project.root) and has_unquoted_path(hook.text, client.folder_variable)
        if breaks and "args" not in hook.entry and not hook.is_ours:
            detail = f"a {hook.event} hook in {hook.file.name} has an unquoted path"
            yield wm.Diagnosis("claude quoting", "WARN", detail, "Put it in double quotes.")
    yield _hook_errors(project, client)


def _hook_errors(project: wm.Project, client: DeclaredClient) -> wm.Diagnosis:
    newest = sorted(transcripts(project), key=os.path.getmtime)[-_TRANSCRIPTS_READ:]
    errors = sorted((x for file in newest for x in _errors_in(file)), key=lambda x: x[0])
    if not errors:
        detail = f"no hook error in {len(newest)} of them" if newest else "there are none yet"
        return wm.Diagnosis("claude transcripts", "PASS", detail)
    changed = client.last_changed(project)
    recent = [error for time, error in errors if time > changed]
    own = [error for error in recent if _is_ours(str(error.get("command")))]
    last = (own or recent or [errors[-1][1]])[-1]
    reason = str(last.get("stderr") or "it timed out").strip().rpartition("\n")[2]
    detail = f"hook errors: {len(errors)}; {last.get('hookName')}: {wm.mask_text(reason)[:300]}"
    if own:
        hint = "Mend that; `wm setup` then marks these errors as old."
        return wm.Diagnosis("claude transcripts", "FAIL", detail, hint)
    if recent:
        return wm.Diagnosis("claude transcripts", "WARN", detail, "That hook is not wm's.")
    hint = "They are older than the last change to the settings, and may be mended."
    return wm.Diagnosis("claude transcripts", "WARN", detail, hint)


def _is_ours(command: str) -> bool:
    return is_own_hook(command) or "wm-hook" in command or "world-model" in command


def _errors_in(transcript: Path) -> Iterator[tuple[float, dict[str, Any]]]:
    with suppress(OSError), transcript.open("rb") as lines:
        for line in lines:
            if not any(kind.encode() in line for kind in _ERRORS):
                continue
            with suppress(ValueError, KeyError, TypeError):
                row = json.loads(line)
                error = row["attachment"]
                if error["type"] == _ERRORS[0] or lookup(error, "timedOut"):
                    yield datetime.fromisoformat(row["timestamp"]).timestamp(), error


def _settings(project: wm.Project, client: DeclaredClient) -> dict[str, Any]:
    settings = read_settings(_home() / "settings.json")
    for name in reversed(client.hooks_files):
        with suppress(wm.WmError):
            for key, value in read_settings(project.root / project.relative(name)).items():
                is_table = isinstance(value, dict) and isinstance(settings.get(key), dict)
                settings[key] = settings[key] | value if is_table else value
    return settings


def _home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
