"""Turning the model on and off for this user, and telling how it stands."""

from __future__ import annotations

from collections.abc import Iterator

import wm
from wm_plugins.learners.llm.access import access, daily_requests, has_consent, require_extra
from wm_plugins.learners.llm.backlog import Backlog


def enable(project: wm.Project) -> None:
    """What happened before now is not sent, unless the user asks for that too."""
    require_extra()
    backlog = Backlog(project)
    if not (has_consent(project) and backlog.is_started()):
        backlog.record("llm.enabled")
    project.config.choose("llm", "consent", True)


def disable(project: wm.Project) -> None:
    project.config.choose("llm", "consent", False)
    Backlog(project).record("llm.disabled")


def status(project: wm.Project) -> wm.Json:
    if not has_consent(project):
        return {"enabled": False}
    backlog = Backlog(project)
    failure = backlog.last_failure()
    state = {
        "enabled": True,
        "waiting": backlog.count() if backlog.is_started() else 0,
        "requests_today": backlog.requests_today(),
        "daily_requests": daily_requests(project),
    }
    try:
        _, extraction, reasoning = access(project)
    except wm.WmError as error:
        return {**state, "problem": str(error)}
    models = {"extraction_model": extraction, "reasoning_model": reasoning}
    return {**state, **models, "problem": failure and failure.error}


def diagnose(project: wm.Project) -> Iterator[wm.Diagnosis]:
    state = status(project)
    if problem := state.get("problem"):
        yield wm.Diagnosis("llm", "WARN", problem, "Then run `wm llm learn`, or `wm llm disable`.")
    elif state["enabled"]:
        used = "enabled; {requests_today} of {daily_requests} requests used today"
        yield wm.Diagnosis("llm", "PASS", used.format_map(state))
