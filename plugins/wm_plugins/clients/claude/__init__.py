"""Claude Code: its hook events, its answers, and where it keeps its settings."""

from __future__ import annotations

import json
from collections.abc import Iterable

import wm
from wm_plugins.clients.claude.events import EVENT_NAMES, decode


@wm.hookimpl
def wm_clients() -> Iterable[wm.Client]:
    yield ClaudeCode()


class ClaudeCode:
    name = "claude"
    folder_variable = "CLAUDE_PROJECT_DIR"

    def install(self, project: wm.Project, launch: wm.Launch) -> list[str]:
        from wm_plugins.clients.claude.settings import install

        return install(project, launch)

    def decode(self, payload: wm.Json) -> wm.AgentEvent | None:
        return decode(payload)

    def encode(self, event: wm.AgentEvent | None, reply: wm.Reply) -> str:
        answer: dict[str, object] = {"systemMessage": reply.notice} if reply.notice else {}
        specific: dict[str, str] = {}
        if event and event.step == "turn_end":
            answer |= {"decision": "block", "reason": reply.deny} if reply.deny else {}
        elif event and event.step != "session_end":
            if event.step.startswith("before_") and (reply.deny or reply.ask):
                specific["permissionDecision"] = "deny" if reply.deny else "ask"
                specific["permissionDecisionReason"] = reply.deny or reply.ask
            if reply.context:
                specific["additionalContext"] = reply.context
            if specific:
                answer["hookSpecificOutput"] = {
                    "hookEventName": EVENT_NAMES[event.step],
                    **specific,
                }
        return json.dumps(answer) if answer else ""
