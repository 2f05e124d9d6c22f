"""Brings another journal's events into a project."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import get_args

from wm import hookspecs
from wm.journal import BLANK, ERASED, Author, Event, content_id
from wm.kit.services.rules import RuleBook
from wm.operations import current_operation
from wm.project import Project

RULES = "rules"
_NUMBERED = ("wquestions",)
"""Streams whose writers count up to make ids."""
_MAX_NAME = 200
_MAX_NUMBER = 2**62
_FIELD_TYPES = {
    **dict.fromkeys(("id", "stream", "subject", "type", "time", "author"), str),
    "version": int,
    "clock": int,
    "cause": dict,
    "body": dict,
    "shareable": bool,
}


class Merger:
    def __init__(self, project: Project) -> None:
        self._project = project
        # A file, so that the next merge finishes an erasure that was cut short.
        self._erasing = project.data / "erasing"
        self._has_news = False

    def merge(self, events: Sequence[Event]) -> list[Event]:
        """One atomic append. Returns the events that are news here."""
        if any(event.type == ERASED for event in events):
            self._erasing.touch()
        news = self._project.journal.merge(events)
        new = {event.id for event in news}
        news += self._project.journal.merge(self._twins([x for x in events if x.id not in new]))
        self._has_news |= bool(news)
        return news

    def _twins(self, known: Sequence[Event]) -> list[Event]:
        """Two journals that read one source make equal ids with different clocks.

        Each keeps its own, so they would disagree on what came before a retirement. A copy for
        each clock, under an id of its own, reaches both.
        """
        shared = [x for x in known if x.shareable and x.type != BLANK]
        subjects = {event.subject for event in shared}
        here = {x.id: x for subject in subjects for x in self._project.journal.about(subject)}
        pairs = ((x, here[x.id]) for x in shared if x.id in here and here[x.id].clock != x.clock)
        copied = (event for pair in pairs for event in pair if event.type != BLANK)
        return [event._replace(id=content_id(event.id, event.clock)) for event in copied]

    def finish(self) -> None:
        if self._erasing.exists():
            # With no subject, this clears what was made from the journal, in every stream.
            self._project.erase(author="wm")
            self._erasing.unlink(missing_ok=True)
        elif self._has_news:
            # Folding is slow, so it happens here and not in the next hook.
            self._project.plugins.collect(hookspecs.wm_status, project=self._project)


@contextmanager
def merging(project: Project) -> Iterator[Merger]:
    merger = Merger(project)
    try:
        yield merger
    finally:
        merger.finish()


def mergeable(project: Project, whole: Sequence[Event]) -> Sequence[Event]:
    """Of a whole journal, all but a numbered stream in which the two have gone different ways."""
    for stream in _NUMBERED if project.location.has_memory else ():
        ours = {x.id for x in project.journal.read([stream])}
        theirs = {x.id for x in whole if x.stream == stream}
        if ours - theirs and (left_out := theirs - ours):
            current_operation().report(
                f"{len(left_out)} events of {stream} were left out: this project has its own, "
                "and the two use the same ids for different things"
            )
            whole = [event for event in whole if event.stream != stream]
    return whole


def fault_in(event: Event) -> str | None:
    """Why no journal could have written an event that came from outside."""
    for field, kind in _FIELD_TYPES.items():
        if type(getattr(event, field)) is not kind:
            return f"its `{field}` is not valid"
    if not isinstance(event.session, str | None):
        return "its `session` is not valid"
    for field in ("id", "stream", "type"):
        name = getattr(event, field)
        if not (0 < len(name) <= _MAX_NAME and name.isprintable()):
            return f"its `{field}` is not valid"
    if not (0 < event.clock < _MAX_NUMBER and abs(event.version) < _MAX_NUMBER):
        return "its `clock` or `version` is out of range"
    is_known = event.author in get_args(Author) and event.time.isascii()
    return None if is_known else "its `author` or `time` is not valid"


def rules_among(events: Iterable[Event]) -> list[str]:
    return list(dict.fromkeys(event.subject for event in events if event.stream == RULES))


def rule_news(project: Project, ids: Iterable[str]) -> list[dict[str, str]]:
    """How each of these rules stands now. They block edits, so the user should hear of them."""
    book, ids = project.service(RuleBook), list(ids)
    if book is None or not ids:
        return []
    in_force = {rule.id: rule for rule in book.rules_in_force()}
    news = []
    for id in ids:
        if rule := in_force.get(id):
            news.append({"id": id, "state": rule.severity, "description": rule.description})
        elif said := [x.body["description"] for x in project.journal.about(id) if _describes(x)]:
            news.append({"id": id, "state": "retired", "description": str(said[-1])})
    return news


def told_rules(news: Sequence[dict[str, str]], limit: int = 20) -> list[str]:
    lines = [f"  rule {x['id']} ({x['state']}): {x['description'][:200]}" for x in news[:limit]]
    if len(news) > limit:
        lines.append(f"  and {len(news) - limit} more rules: `wm rules list`")
    return lines


def _describes(event: Event) -> bool:
    return event.stream == RULES and "description" in event.body
