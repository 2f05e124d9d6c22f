"""Claude Code: its hook events, its answers, and where it keeps its settings."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

import wm
from wm.kit.clients.base import DeclaredClient
from wm_plugins.clients.claude.events import EDIT_TOOLS, decode

_TOOLS = "|".join((*EDIT_TOOLS, "Bash"))


@wm.hookimpl
def wm_clients() -> Iterable[wm.Client]:
    yield ClaudeCode()


class ClaudeCode(DeclaredClient):
    name = "claude"
    title = "Claude Code"
    folder_variable = "CLAUDE_PROJECT_DIR"
    is_default = True
    next_step = "Start Claude Code here, and approve the server `wm` when it asks."
    programs = ("claude",)
    home_signs = project_signs = (".claude",)
    hooks_files = (".claude/settings.local.json", ".claude/settings.json")
    are_hooks_private = True
    events: ClassVar = {
        "SessionStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": _TOOLS,
        "PostToolUse": f"{_TOOLS}|Read",
        "PostToolBatch": None,
        "PostToolUseFailure": "Bash",
        "Stop": None,
        "SessionEnd": None,
    }
    former_matchers: ClassVar = {"PostToolUse": _TOOLS}
    takes_args = True
    servers_file = ".mcp.json"

    def decode(self, payload: wm.Json) -> wm.AgentEvent | None:
        return decode(payload)

    def claims(self, hook: str, payload: wm.Json) -> bool:
        return hook == "claude-plugin"

    def sample(self, path: str) -> wm.Json:
        return {"tool_name": "Write", "tool_input": {"file_path": path, "content": ""}}

    def hooks_checkout(self, project: wm.Project) -> wm.Project:
        git_dir = project.location.git_dir
        if git_dir and git_dir.name == ".git" and not super().is_registered(project):
            return project.worktree(git_dir.parent)
        return project

    def is_registered(self, project: wm.Project) -> bool:
        return super().is_registered(self.hooks_checkout(project))

    def transcripts(self, project: wm.Project) -> Iterable[Path]:
        from wm_plugins.clients.claude.checks import transcripts

        return transcripts(project)

    def obstacles(self, project: wm.Project) -> Iterable[wm.Diagnosis]:
        from wm_plugins.clients.claude.checks import obstacles

        return obstacles(project, self)

    def diagnose(self, project: wm.Project, launch: wm.Launch) -> Iterable[wm.Diagnosis]:
        from wm_plugins.clients.claude.checks import has_plugin, plugin_trial

        if has_plugin(project, self) and not super().was_set_up(project):
            return [plugin_trial(project, self), *self.obstacles(project)]
        return super().diagnose(project, launch)

    def was_set_up(self, project: wm.Project) -> bool:
        from wm_plugins.clients.claude.checks import has_plugin

        return super().was_set_up(project) or has_plugin(project, self)
