"""Acts on findings: stops or annotates an agent's edit, and answers `validate_change`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import wm
from wm.kit import listed
from wm_plugins.features.guard import turns
from wm_plugins.features.guard.log import Log


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from wm_plugins.features.guard.tool import validate_change

    yield wm.Tool(validate_change)


@wm.hookimpl
def wm_services(project: wm.Project) -> Iterable[object]:
    yield Log(project)


@wm.hookimpl
def wm_status(project: wm.Project) -> Iterable[tuple[str, int]]:
    yield "findings", Log(project).count()


@wm.hookimpl
def wm_agent_event(project: wm.Project, event: wm.AgentEvent) -> Iterable[wm.Reply]:
    if event.step == "before_edit":
        changes = list(_changes(project, event))
        yield _judge(project, event, wm.check(project, changes), changes)
    elif event.step == "before_command":
        yield _judge(project, event, wm.check(project, command=event.text), ())
        turns.follow(project, event)
    elif event.step in ("after_edit", "after_command"):
        Log(project).accept_if_asked(event)
        turns.follow(project, event)
    elif event.step == "turn_end":
        yield _hold(project, event)


def _changes(project: wm.Project, event: wm.AgentEvent) -> Iterable[wm.Change]:
    for edit in event.edits:
        try:
            if (
                project.contains(edit.path)
                and (change := project.change(edit)).before != change.after
            ):
                yield change
        except wm.Unreadable as reason:
            if project.languages.of(edit.path.name):
                wm.current_operation().report(f"{edit.path.name} was not checked: it is {reason}")


def _judge(
    project: wm.Project,
    event: wm.AgentEvent,
    findings: list[wm.Finding],
    changes: Sequence[wm.Change],
) -> wm.Reply:
    if not findings:
        return wm.Reply()
    log, what = Log(project), "edit" if changes else "command"
    attempt = wm.content_id(event.text, [(change.path, change.after) for change in changes])
    blocking = [finding for finding in findings if finding.denies]
    is_repeat = bool(blocking) and log.was_denied(event.session, attempt)
    if is_repeat and not event.can_ask:
        blocking = [finding for finding in blocking if finding.source == "world_model"]
    notes = [finding for finding in findings if finding not in blocking]
    asks = is_repeat and event.can_ask
    log.record(
        [*(("asked" if asks else "denied", x) for x in blocking), *(("noted", x) for x in notes)],
        event,
        attempt,
    )
    context = f"wm noticed in this {what}:\n{listed(notes)}" if notes else ""
    if not blocking:
        return wm.Reply(context=context)
    if asks:
        question = f"wm denied this {what}, and the agent proposes it again:\n{listed(blocking)}"
        return wm.Reply(ask=question, context=context)
    override = (
        f"\nIf it is right as it stands, make the same {what} again and the user will decide."
    )
    denial = f"wm denied this {what}:\n{listed(blocking)}{override if event.can_ask else ''}"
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
