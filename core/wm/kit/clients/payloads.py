"""Hook inputs and answers in Claude Code's form, which most clients follow."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from wm.agents import AgentEvent, Reply, Step
from wm.errors import WmError
from wm.journal import Json

T = TypeVar("T")

LIFECYCLE: Mapping[str, Step] = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "prompt",
    "Stop": "turn_end",
    "SessionEnd": "session_end",
}
OWN_WORDS = "[wm] "
"""Starts a hold in clients that hand it back as a prompt, which must not pass for the user's."""
_EVENT_NAMES = {step: name for name, step in LIFECYCLE.items()} | {"rejection": "PostToolBatch"}
_TEXT_KEYS = {"session_start": "source", "prompt": "prompt", "session_end": "reason"}


def required(payload: object, key: str, kind: type[T]) -> T:
    value = payload.get(key) if isinstance(payload, dict) else None
    if not isinstance(value, kind):
        raise WmError(f"the hook's input has no valid `{key}`")
    return value


def argument(payload: Json, key: str) -> str:
    """A text that the model gave its tool."""
    return required(required(payload, "tool_input", dict), key, str)


def base_event(client: str, step: Step, payload: Json) -> AgentEvent:
    return AgentEvent(
        step,
        session=str(payload.get("session_id") or "unknown"),
        client=client,
        folder=Path(str(payload.get("cwd") or ".")).absolute(),
        text=str(payload.get(_TEXT_KEYS.get(step, ""), "")),
        tool_use=payload.get("tool_use_id"),
        transcript=payload.get("transcript_path"),
        was_held=bool(payload.get("stop_hook_active")),
        agent=payload.get("agent_id"),
    )


def refusal(event: AgentEvent, reply: Reply) -> str:
    """What stops a step. A question that the client cannot put stops it too."""
    return reply.deny or ("" if event.can_ask else reply.ask)


def encoded(event: AgentEvent | None, reply: Reply) -> str:
    answer: dict[str, object] = {"systemMessage": reply.notice} if reply.notice else {}
    if event and event.step == "turn_end":
        answer |= {"decision": "block", "reason": reply.deny} if reply.deny else {}
    elif event and event.step != "session_end":
        is_before = event.step.startswith("before_")
        specific = {"additionalContext": reply.context} if reply.context else {}
        if is_before and (reply.deny or reply.ask):
            specific["permissionDecision"] = "deny" if refusal(event, reply) else "ask"
            specific["permissionDecisionReason"] = reply.deny or reply.ask
        if specific:
            name = _EVENT_NAMES.get(event.step, "PreToolUse" if is_before else "PostToolUse")
            answer["hookSpecificOutput"] = {"hookEventName": name, **specific}
    return json.dumps(answer) if answer else ""
