"""The guard's answer to each step of a session."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import wm
from wm.kit import listed
from wm_plugins.features.guard import turns
from wm_plugins.features.guard.log import Log
from wm_plugins.features.guard.noticing import notice
from wm_plugins.features.guard.oversight import questions


def replies(project: wm.Project, event: wm.AgentEvent) -> Iterator[wm.Reply]:
    if event.step in ("after_edit", "after_command"):
        Log(project).accept_if_asked(event)
        turns.follow(project, event)
        return
    with wm.contained("guard"):  # the check must not depend on learning
        yield notice(project, event)
    if event.step == "before_edit":
        changes = list(_changes(project, event))
        yield _judge(project, event, wm.check(project, changes), changes)
    elif event.step == "before_command":
        findings = wm.check(project, command=event.text, folder=event.folder)
        yield (reply := _judge(project, event, findings, ()))
        if not reply.deny:
            turns.follow(project, event)
    elif event.step == "turn_end":
        yield _hold(project, event)


def _changes(project: wm.Project, event: wm.AgentEvent) -> Iterator[wm.Change]:
    for edit in event.edits:
        if not project.contains(edit.path):
            continue
        try:
            change = project.change(edit)
        except wm.Unreadable as reason:
            if project.languages.of(edit.path.name):
                wm.current_operation().report(f"{edit.path.name} was not checked: it is {reason}")
            change = wm.Change(project.relative(edit.path), "", "")  # its path can still be judged
        # A notebook's cells are not read either.
        if change.before != change.after or not project.languages.of(change.path):
            yield change


def _judge(
    project: wm.Project,
    event: wm.AgentEvent,
    findings: list[wm.Finding],
    changes: Sequence[wm.Change],
) -> wm.Reply:
    findings += questions(project, event, changes)
    if not findings:
        return wm.Reply()
    log, what = Log(project), "edit" if event.edits else "command"
    attempt = wm.content_id(event.text, [(change.path, change.after) for change in changes])
    blocking = [finding for finding in findings if finding.denies or finding.asks]
    is_denial = any(finding.denies for finding in blocking)
    is_repeat = is_denial and log.was_denied(event.session, attempt)
    if is_repeat and not event.can_ask:
        blocking = [finding for finding in blocking if finding.source == "world_model"]
    notes = [finding for finding in findings if finding not in blocking]
    asks = event.can_ask and (is_repeat or not is_denial)
    log.record(
        [*(("asked" if asks else "denied", x) for x in blocking), *(("noted", x) for x in notes)],
        event,
        attempt,
    )
    context = f"wm noticed in this {what}:\n{listed(notes)}" if notes else ""
    if not blocking:
        return wm.Reply(context=context)
    if asks:
        why = (
            f"denied this {what}, and the agent proposes it again"
            if is_repeat
            else f"needs your consent to this {what}"
        )
        return wm.Reply(ask=f"wm {why}:\n{listed(blocking)}", context=context)
    way_out = (
        f"make the same {what} again and the user will decide"
        if event.can_ask
        else "ask the user to make it"
    )
    denial = f"wm denied this {what}:\n{listed(blocking)}\nIf it is right as it stands, {way_out}."
    return wm.Reply(deny=denial, context=context)


def _hold(project: wm.Project, event: wm.AgentEvent) -> wm.Reply:
    standing, log = turns.still_standing(project, event.session), Log(project)
    accepted = log.accepted_findings(event.session) if standing else set()
    findings = [each for each in standing if (each.path, each.rule) not in accepted]
    if not findings or event.was_held:
        return wm.Reply()
    log.record([("held", finding) for finding in findings], event)
    advice = "Mend them, or tell the user why they should stay."
    return wm.Reply(deny=f"wm found problems in this turn's changes. {advice}\n{listed(findings)}")
