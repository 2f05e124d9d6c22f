"""Learns from what a person changed in an agent's lines, with no one asking."""

from __future__ import annotations

import os

import wm
from wm.kit import RuleBook, announcement
from wm_plugins.features.guard.authorship import Authorship
from wm_plugins.features.guard.scratchpad import scratchpad


def notice(project: wm.Project, event: wm.AgentEvent) -> wm.Reply:
    with scratchpad(project) as db:
        authorship = Authorship(project, db)
        if not event.step.startswith("before_"):
            authorship.settle(event)
        corrections = authorship.corrections()
        if event.step == "before_edit":
            authorship.expect(event)
    book = project.service(RuleBook) if corrections else None
    if book is None:
        return wm.Reply()
    lessons, occasion = [], os.urandom(8).hex()  # one sweep over many files is one lesson
    for session, correction in corrections:
        evidence = wm.Evidence(
            "edit", "inferred", correction.path or "", session, event.cause, occasion
        )
        lessons += book.learn(correction, evidence)
    return announcement(x for x in lessons if x.outcome in ("learned", "retired"))
