"""Finds what an id stands for in the journal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import wm
from wm.kit import RuleBook

_SHORTEST_PREFIX = 4
_HEADLINE_KEYS = ("text", "description", "reasoning", "reason", "message", "rule", "name", "path")
_KINDS = {
    "facts": "fact",
    "local_facts": "fact",
    "rules": "rule",
    "guesses": "rule",
    "fixes": "fix",
    "decisions": "decision",
    "sessions": "session",
    "corrections": "correction",
}


class NotRemembered(wm.WmError):
    pass


class Records:
    """The whole journal, read once."""

    def __init__(self, project: wm.Project) -> None:
        self._project = project
        self.events = {x.id: x for x in project.journal.read() if x.type != wm.ERASED}
        self.subjects: dict[str, list[wm.Event]] = defaultdict(list)
        for event in self.events.values():
            self.subjects[event.subject].append(event)

    def find(self, id: str) -> tuple[str, wm.Event | None]:
        """The subject, and the event if the id is an event's."""
        found = [(x, self.events.get(x)) for x in self._ids(id.strip())]
        if not found:
            raise NotRemembered(
                f"Nothing remembered has the id {id[:60]!r}. Ids are shown by `wm facts`, "
                "`wm rules list` and `wm decisions`."
            )
        if len(found) > 1:
            some = ", ".join(each for each, _ in found[:5])
            raise wm.WmError(f"{id!r} fits {len(found)} ids, such as {some}. Give one in full.")
        name, event = found[0]
        return event.subject if event else name, event

    def kind(self, subject: str) -> str:
        streams = {event.stream for event in self.subjects[subject]}
        return next((kind for stream, kind in _KINDS.items() if stream in streams), "subject")

    def title(self, subject: str) -> str:
        kind = self.kind(subject)
        own = [x for x in self.subjects[subject] if _KINDS.get(x.stream, kind) == kind]
        return "" if kind == "session" else headline(own)

    def _ids(self, id: str) -> Sequence[str]:
        if id in self.subjects or id in self.events:
            return [id]
        named = [rule.id for rule in rules_called(self._project, id) if rule.id in self.subjects]
        if named or len(id) < _SHORTEST_PREFIX:
            return named
        return [each for each in (*self.subjects, *self.events) if each.startswith(id)]


def rules_called(project: wm.Project, id: str) -> list[wm.Rule]:
    book = project.service(RuleBook)
    rules = [*book.rules_in_force(), *book.proposed_rules()] if book else []
    is_long = len(id) >= _SHORTEST_PREFIX
    return [rule for rule in rules if rule.name == id or (is_long and rule.id.startswith(id))]


def headline(events: Sequence[wm.Event]) -> str:
    """What the events say, whichever plugin wrote them."""
    texts = (event.body.get(key) for key in _HEADLINE_KEYS for event in reversed(events))
    return next((" ".join(x.split())[:300] for x in texts if x and isinstance(x, str)), "")
