"""Learns with a language model, once this user has said so. No hook ever calls it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click


@wm.hookimpl
def wm_settings() -> Iterable[wm.Setting]:
    yield wm.Setting("consent", bool, "Send masked changes to Anthropic.", user_only=True)
    yield wm.Setting("daily_requests", int, "The most requests in any 24 hours.", user_only=True)


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.learners.llm.commands import llm

    yield llm


@wm.hookimpl
def wm_upkeep(project: wm.Project) -> None:
    from wm_plugins.learners.llm.learning import learn_in_background

    learn_in_background(project)


@wm.hookimpl
def wm_doctor(project: wm.Project) -> Iterable[wm.Diagnosis]:
    from wm_plugins.learners.llm.consent import diagnose

    return diagnose(project)
