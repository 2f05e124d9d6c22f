"""`wm forget`: what goes with an id, and what still repeats its words afterwards."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import NamedTuple

import wm
from wm_plugins.features.facts.explaining import read_from_the_project
from wm_plugins.features.facts.finding import NotRemembered, Records

_WORDS_KEYS = ("text", "reason", "reasoning", "description")
_TELLING_LENGTH = 16


class Erasure(NamedTuple):
    subject: str
    kind: str
    subjects: list[str]
    """That one, and those that are part of it."""
    events: int
    is_wider: bool
    """Whether the id was one event's, and others must go with it."""
    repeated_in: list[str]
    """Subjects that stay, and hold some of the same words."""


def plan_erasure(project: wm.Project, id: str) -> Erasure:
    records = Records(project)
    try:
        subject, only = records.find(id)
    except NotRemembered:
        if origin := origin_of(project, id):
            raise wm.WmError(f"There is nothing to erase: wm reads {id} from {origin}.") from None
        raise
    subjects = list(dict.fromkeys([subject, *_parts_of(subject, records)]))
    events = [event for each in subjects for event in records.subjects[each]]
    is_wider = only is not None and len(events) > 1
    repeats = list(_repeating(events, subjects, records))
    return Erasure(subject, records.kind(subject), subjects, len(events), is_wider, repeats)


def origin_of(project: wm.Project, id: str) -> str | None:
    """The file or commit that states a rule or fix, which no erasure reaches."""
    for found in read_from_the_project(project, id):
        if found["commit"]:
            return f"commit {found['commit'][:12]}"
        return next((x["location"] for x in found["sources"]), "the project")
    return None


def _parts_of(subject: str, records: Records) -> Iterator[str]:
    """A session's decisions, and the correction behind a rule unless another rule needs it."""
    causes = {event.cause.get("event") for event in records.subjects[subject]}
    for other, events in records.subjects.items():
        if records.kind(other) in ("decision", "correction") and all(
            x.session == subject or x.id in causes for x in events
        ):
            yield other


def _repeating(erased: list[wm.Event], subjects: list[str], records: Records) -> Iterator[str]:
    texts = {str(event.body.get(key) or "") for event in erased for key in _WORDS_KEYS}
    phrases = [json.dumps(text)[1:-1] for text in texts if len(text) >= _TELLING_LENGTH]
    for other, events in records.subjects.items() if phrases else ():
        bodies = json.dumps([event.body for event in events])
        if other not in subjects and any(phrase in bodies for phrase in phrases):
            yield other
