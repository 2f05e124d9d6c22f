"""Gives a rule or a fact to every project on the server, and ends it there."""

from __future__ import annotations

import wm
from wm.kit import FactBook, RuleBook
from wm.kit.promoting import stated_rule
from wm_plugins.features.sync.membership import required_membership
from wm_plugins.features.sync.outgoing import ORGANISATION, is_organisations

_RULES, _FACTS = wm.Stream("rules", shareable=True), wm.Stream("facts", shareable=True)
_CAUSE = {"scope": ORGANISATION}
_STREAMS = (_RULES.name, _FACTS.name)


def promote(project: wm.Project, id: str) -> wm.Event:
    _require_organisation(project)
    if project.service(RuleBook) and (rule := stated_rule(project, id)):
        evidence = {"source": "promotion", "standing": "stated", "where": ORGANISATION}
        body = {**rule._asdict(), "evidence": evidence}
        event = _RULES.event("rule.learned", rule.id, body, author="human", cause=_CAUSE)
    else:
        event = _fact_event(project, id)
    project.journal.append(event)
    return event


def retire(project: wm.Project, id: str) -> wm.Event:
    _require_organisation(project)
    found = {
        event.subject: event.stream
        for event in project.journal.read(_STREAMS)
        if is_organisations(event) and _is_called(event, id)
    }
    if len(found) != 1:
        raise wm.WmError(
            f"{id[:60]!r} is not one rule or fact of the organisation. `wm sync status` lists them."
        )
    ((subject, stream),) = found.items()
    if stream == _RULES.name:
        event = _RULES.event("rule.retired", subject, {}, author="human", cause=_CAUSE)
    else:
        body = {"reason": "retired"}
        event = _FACTS.event("fact.ended", subject, body, author="human", cause=_CAUSE)
    project.journal.append(event)
    return event


def promoted(project: wm.Project) -> list[wm.Json]:
    """What holds in the organisation's scope, whatever this project has made of it."""
    events = filter(is_organisations, project.journal.read(_STREAMS))
    latest = {x.subject: x for x in sorted(events, key=lambda x: (x.clock, x.id))}
    texts = {id: x.body.get("description") or x.body.get("text") for id, x in latest.items()}
    return [
        {"id": id, "kind": latest[id].stream.removesuffix("s"), "text": text}
        for id, text in texts.items()
        if text
    ]


def _is_called(event: wm.Event, id: str) -> bool:
    return event.body.get("name") == id or (len(id) >= 4 and event.subject.startswith(id))


def _fact_event(project: wm.Project, id: str) -> wm.Event:
    book = project.service(FactBook)
    current = book.current_facts() if book and len(id) >= 4 else []
    facts = [fact for fact in current if fact["id"].startswith(id)]
    if len(facts) != 1:
        raise wm.WmError(
            f"{id[:60]!r} is not one rule or fact in force. See `wm rules list` and `wm facts`."
        )
    stated = [x for x in project.journal.about(facts[0]["id"]) if x.type == "fact.stated"]
    latest = max(stated, key=lambda event: event.clock)
    if latest.body["about"]:
        raise wm.WmError(
            f"Fact {latest.subject} is about this project's own files or symbols. "
            "State it without --about: `wm remember TEXT`."
        )
    body: wm.Json = {**latest.body, "anchors": [], "evidence_path": None}
    return _FACTS.event(latest.type, latest.subject, body, author="human", cause=_CAUSE)


def _require_organisation(project: wm.Project) -> None:
    if not required_membership(project).organisation:
        raise wm.WmError("This project joined with --no-organisation. Run `wm sync join` again.")
