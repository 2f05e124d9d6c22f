"""`wm why`: from a fact or rule to its sessions, its events and the lines behind them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import wm
from wm.kit import FixBook, RuleBook
from wm.kit.transcripts import abridged, blocks_of, gist, parsed_row, transcript_lines
from wm_plugins.features.facts.anchors import Anchors
from wm_plugins.features.facts.book import Book
from wm_plugins.features.facts.finding import (
    NotRemembered,
    Records,
    headline,
    rules_called,
)
from wm_plugins.features.facts.folding import SOURCED

_MAX_EVENTS = 20
_MAX_CAUSES = 5
_SESSIONS_SEARCHED = 5
CHECKED_KINDS = ("rule", "fix", "subject")


def explain(project: wm.Project, id: str) -> wm.Json:
    records = Records(project)
    try:
        subject, only = records.find(id)
    except NotRemembered:
        if derived := next(read_from_the_project(project, id), None):
            return derived
        raise
    events = [only] if only else [x for x in records.subjects[subject] if x.type != SOURCED]
    # The first event is the origin, so it is never among those that are cut.
    shown = [*events[:1], *events[1:][1 - _MAX_EVENTS :]]
    kind, tracer = records.kind(subject), _Tracer(project, records)
    # Of a rule in a file or a fix in git, the journal holds only what it caught.
    known = next(read_from_the_project(project, subject), {}) if kind in CHECKED_KINDS else {}
    return {
        "id": subject,
        "kind": known.get("kind", kind),
        "text": known.get("text") or records.title(subject),
        "status": known.get("status") or _status(project, kind, subject),
        "commit": known.get("commit"),
        "sources": known.get("sources") or _sources(project, kind, subject, events),
        "events": [tracer.trace(event) for event in shown],
        "events_total": len(events),
    }


def read_from_the_project(project: wm.Project, id: str) -> Iterator[wm.Json]:
    """Rules that a file states and fixes that git holds are in no journal."""
    rules, fixes = project.service(RuleBook), project.service(FixBook)
    nothing: dict[str, Any] = {"status": None, "commit": None, "events": [], "events_total": 0}
    for rule in map(rules.describe, rules_called(project, id)) if rules else ():
        places = filter(None, [rule["file"], *(x["where"] for x in rule["evidence"])])
        sources = [_source(project, x) for x in islice(dict.fromkeys(places), _MAX_EVENTS)]
        more = {"text": rule["description"], "status": rule["status"], "sources": sources}
        yield nothing | {"id": rule["id"], "kind": "rule", **more}
    for fix in fixes.fixes_called(id) if fixes else ():
        sources = [_source(project, f"{path}:{line}") for path, line, _ in fix.regions]
        more = {"text": fix.description, "commit": fix.commit, "sources": sources}
        yield nothing | {"id": fix.id, "kind": "fix", **more}


class _Tracer:
    def __init__(self, project: wm.Project, records: Records) -> None:
        self._project, self._records = project, records
        # A path in a shareable event may be a teammate's, and must not make wm read a file here.
        self._pointers = [
            x for x in records.events.values() if x.cause.get("transcript") and not x.shareable
        ]
        self._transcripts = {x.session: x.cause["transcript"] for x in self._pointers}

    def trace(self, event: wm.Event) -> wm.Json:
        chain = list(islice(self._chain(event), _MAX_CAUSES))
        session = next((x.session for x in chain if x.session), None)
        transcript = self._pointed_at(chain, session) or self._first_mention(event, session)
        return {
            **_brief(event),
            "session": session or transcript.pop("session", None),
            "commit": next((x.cause["commit"] for x in chain if x.cause.get("commit")), None),
            "caused_by": [_brief(cause) for cause in chain[1:] if cause.type != SOURCED],
            "transcript": transcript or None,
        }

    def _chain(self, event: wm.Event | None) -> Iterator[wm.Event]:
        while event:
            yield event
            event = self._records.events.get(str(event.cause.get("event")))

    def _pointed_at(self, chain: list[wm.Event], session: str | None) -> dict[str, Any]:
        for event in chain:
            cause = event.cause
            file = self._transcripts.get(session) if event.shareable else cause.get("transcript")
            if file and cause.get("transcript"):
                said = event.body.get("reason") if event.author == "human" else None
                subagents = Path(file).with_suffix("").glob("subagents/*.jsonl")
                places = (
                    _line_in(str(each), cause.get("line"), cause.get("tool_use"), said)
                    for each in (file, *subagents)
                )
                first = next(places)
                return first if first["line"] else next((x for x in places if x["line"]), first)
        return {}

    def _first_mention(self, event: wm.Event, session: str | None) -> dict[str, Any]:
        """A tool is not told its session. But its answer holds the id, and is in a transcript."""
        earlier = (x.session for x in reversed(self._pointers) if x.time <= event.time)
        is_known = session in self._transcripts
        for each in [session] if is_known else islice(dict.fromkeys(earlier), _SESSIONS_SEARCHED):
            found = _line_in(self._transcripts[each], None, event.subject, None, since=event.time)
            if found["line"] and each != event.subject:
                return found if session else found | {"session": each}
        return {}


def _line_in(
    file: str, number: object, token: str | None, said: str | None, since: str = ""
) -> dict[str, Any]:
    """The line with that number, the tool call with that token, or the user's words."""
    start = " ".join(str(said or "").split())[:40]
    try:
        for count, line in transcript_lines(file):
            if number:
                is_it = count == number
            elif token:
                is_it = token.encode() in line and _is_near(parsed_row(line), since)
            else:
                is_it = bool(start) and b'"user"' in line and start in _typed_in(line)
            if is_it:
                return {"path": file, "line": count, "text": _said_in(line)}
    except wm.WmError as error:
        return {"path": file, "line": None, "text": str(error)}
    return {"path": file, "line": None, "text": ""}


def _is_near(row: wm.Json, time: str) -> bool:
    """Whether it is a message, and not one that only repeats the id on another occasion."""
    with suppress(KeyError, TypeError, ValueError):
        apart = datetime.fromisoformat(row["timestamp"]) - datetime.fromisoformat(time)
        if not -1 <= apart.total_seconds() <= 60:
            return False
    return "message" in row or "payload" in row


def _typed_in(line: bytes) -> str:
    texts = (str(block.get("text", "")) for block in blocks_of(parsed_row(line)))
    return " ".join(" ".join(texts).split())


def _said_in(line: bytes) -> str:
    return gist(abridged(parsed_row(line)))


def _brief(event: wm.Event) -> wm.Json:
    fields = {key: getattr(event, key) for key in ("id", "type", "time", "author")}
    return fields | {"text": headline([event]), "body": abridged(event.body)}


def _status(project: wm.Project, kind: str, subject: str) -> str | None:
    if kind == "rule":
        return "retired"  # or the rule book would have given its status
    with suppress(wm.WmError):
        if kind == "fact":
            fact = Book(project).fact(subject)
            gone = f": {', '.join(fact['missing'])} is gone" if fact["status"] == "stale" else ""
            by = f" by {fact['superseded_by']}" if fact["superseded_by"] else ""
            return f"{fact['status']}{gone}{by}"
    return None


def _sources(project: wm.Project, kind: str, subject: str, events: list[wm.Event]) -> list[wm.Json]:
    places, anchors = [], Anchors(project)
    for event in events if kind != "session" else ():
        body = event.body
        places += [body.get("evidence_path"), body.get("where")]
        if body.get("path") and event.type != "finding.raised":
            places.append(f"{body['path']}:{body['line']}" if body.get("line") else body["path"])
    with suppress(wm.WmError):
        for name in Book(project).fact(subject)["entity_ids"] if kind == "fact" else ():
            places += anchors.locations(name)
    wanted = dict.fromkeys(place for place in places if place and isinstance(place, str))
    return [_source(project, place) for place in islice(wanted, _MAX_EVENTS)]


def _source(project: wm.Project, place: str) -> wm.Json:
    """A place, with the line that is there today."""
    text = None
    if match := re.fullmatch(r"(.+?):(\d{1,9})(?:-\d+)?", place):
        # Other files, such as .env, hold secrets in shapes that no mask knows.
        is_safe = project.languages.of(match[1]) or match[1].endswith(".md")
        with suppress(wm.WmError, IndexError):
            content = project.read(match[1]) if is_safe else None
            text = content and wm.mask_text(content).split("\n")[int(match[2]) - 1].strip()[:200]
    return {"location": place, "text": text}
