"""`wm llm`."""

from __future__ import annotations

import sys

import click

import wm
from wm.cli import command, emit, group, json_option, table
from wm_plugins.learners.llm import consent, learning
from wm_plugins.learners.llm.access import daily_requests


@command()
@json_option
def enable(project: wm.Project, as_json: bool) -> None:
    """Let wm send this project's new corrections and your agent's changes to Anthropic."""
    consent.enable(project)
    state = consent.status(wm.Project(project.location))  # with the new settings
    lines = [
        "From now on, corrections and your agent's changes here are sent to Anthropic, with "
        f"secrets and personal data masked, in at most {daily_requests(project)} requests a day "
        "on your key. Undo with `wm llm disable`.",
        *filter(None, [state["problem"]]),
    ]
    emit(as_json, state, lines)


@command()
@json_option
def disable(project: wm.Project, as_json: bool) -> None:
    """Stop sending anything from this project. What was learned stays."""
    consent.disable(project)
    emit(as_json, {"enabled": False}, ["The language model is off for this project."])


@command()
@json_option
def status(project: wm.Project, as_json: bool) -> None:
    """Show whether the model is on, what waits for it, and what has been used."""
    state = consent.status(project)
    rows = [(key.replace("_", " "), x) for key, x in state.items() if x is not None]
    off = ["The language model is off. `wm llm enable` turns it on for you in this project."]
    emit(as_json, state, table(rows) if state["enabled"] else off)


@command()
@click.option("--earlier", is_flag=True, help="Also send what happened before `wm llm enable`.")
@json_option
def learn(project: wm.Project, earlier: bool, as_json: bool) -> None:
    """Work through what waits, now. A running server does this by itself."""
    result = learning.learn(project, earlier=earlier)
    summary = "Requests {requests}, rules {rules}, facts {facts}; still waiting {waiting}."
    emit(as_json, result, [*result["messages"], summary.format_map(result)])
    if wm.current_operation().problems:
        sys.exit(1)


llm = group(
    "llm",
    "Learn with a language model (optional).",
    enable,
    disable,
    status,
    learn,
    section="Guard",
)
