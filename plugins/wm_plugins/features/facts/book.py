"""Stores and finds facts."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import Any

import wm
from wm.kit import Fact
from wm.kit.times import days_since, utc_now, utc_time
from wm_plugins.features.facts.anchors import Anchor, Anchors
from wm_plugins.features.facts.folding import ENDED, FACTS, LOCAL_FACTS, SOURCED, STATED, Facts
from wm_plugins.features.facts.words import asked

MAX_TEXT = 4000
_MAX_ABOUT = 50
_HALF_LIFE_DAYS = {
    "session": 14,
    "test": 180,
    "source_code": 365,
    "bug_fix": 365,
}
_OTHER_HALF_LIFE_DAYS = 90
_HOLDS = "EXISTS (SELECT 1 FROM spans WHERE spans.fact = id AND since <= ?1 AND ?1 < until)"


class Book:
    """Also the `wm.kit.FactBook` service."""

    def __init__(self, project: wm.Project) -> None:
        self._project = project

    def remember(
        self,
        fact: Fact,
        *,
        author: wm.Author,
        session: str | None = None,
        cause: wm.Json | None = None,
        replaces: str | None = None,
    ) -> str:
        stream = LOCAL_FACTS if author == "wm" else FACTS
        body, events = self._body(fact), []
        if cause and stream.shareable:
            # A cause can name a transcript, which is nobody else's business.
            source = LOCAL_FACTS.event(
                SOURCED, fact.id, {}, author=author, session=session, cause=cause
            )
            events, cause = [source], {"event": source.id}
        if replaces and (old := self.fact(replaces))["id"] != fact.id:
            events.append(_ending(old, "superseded", author, {"by": fact.id}))
        stated = stream.event(STATED, fact.id, body, author=author, session=session, cause=cause)
        self._project.journal.append(*events, stated)
        return fact.id

    def end_facts(
        self, ids: Sequence[str], reason: str, *, author: wm.Author, details: wm.Json | None = None
    ) -> None:
        facts = self._select("id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))
        self._project.journal.append(*(_ending(x, reason, author, details or {}) for x in facts))

    def search_facts(self, text: str, limit: int = 10, as_of: str | None = None) -> list[wm.Json]:
        words = asked(text)
        if not words:
            return []
        each_word = " UNION ALL ".join(
            f"SELECT rowid AS number, rank FROM search WHERE search MATCH ?{number + 4}"
            for number in range(len(words))
        )
        rows = self._project.view(Facts).rows(
            f"WITH hits AS MATERIALIZED ({each_word}) SELECT fact FROM hits JOIN facts USING"
            f" (number) WHERE {_HOLDS} GROUP BY number HAVING count(*) * 2 >= ?2"
            " ORDER BY count(*) DESC, sum(rank), confirmed DESC LIMIT ?3",
            utc_time(as_of) if as_of else utc_now(),
            len(words),
            limit,
            *words,
        )
        return self._shown(json.loads(row[0]) for row in rows)

    def facts_about(self, path: str) -> list[wm.Json]:
        if not self._project.view(Facts).rows("SELECT 1 FROM topics LIMIT 1"):
            return []  # spares a hook the parse of the file
        anchors = Anchors(self._project)
        candidates = self._select(
            f"{_HOLDS} AND id IN"
            " (SELECT fact FROM topics WHERE topic IN (SELECT value FROM json_each(?2)))",
            utc_now(),
            json.dumps(anchors.topics_of(path)),
        )
        about = (x for x in candidates if anchors.concern(path, x["entity_ids"], x["anchors"]))
        return self._shown(about, anchors)

    def current_facts(self, as_of: str | None = None) -> list[wm.Json]:
        return self._shown(self._select(_HOLDS, utc_time(as_of) if as_of else utc_now()))

    def leading_facts(self, limit: int) -> list[wm.Json]:
        """The current facts that a session should start with: the user's, then the newest."""
        rows = self._project.view(Facts).rows(
            f"SELECT fact FROM facts WHERE {_HOLDS} AND json_extract(fact, '$.is_shared')"
            " ORDER BY json_extract(fact, '$.is_general') DESC,"
            " json_extract(fact, '$.is_users') DESC, confirmed DESC LIMIT ?2",
            utc_now(),
            limit,
        )
        return self._shown(json.loads(row[0]) for row in rows)

    def all_facts(self) -> list[wm.Json]:
        return self._shown(self._select("true"))

    def fact(self, id: str) -> wm.Json:
        found = self._select("substr(id, 1, length(?1)) = ?1 AND ?1 != ''", id.strip())
        if len(found) != 1:
            problem = "Several facts have" if found else "No fact has"
            raise wm.WmError(f"{problem} an id that starts with {id[:60]!r}. See `wm facts --all`.")
        return self._shown(found)[0]

    def count(self) -> int:
        sql = f"SELECT count(*) FROM facts WHERE {_HOLDS}"
        return int(self._project.view(Facts).rows(sql, utc_now())[0][0])

    def _body(self, fact: Fact) -> wm.Json:
        text = fact.text.strip()
        if not text or len(text) > MAX_TEXT:
            raise wm.WmError(f"A fact is a statement of 1 to {MAX_TEXT} characters.")
        if not 0 <= fact.confidence <= 1:
            raise wm.WmError("Confidence is a number from 0 to 1.")
        if len(fact.about) > _MAX_ABOUT:
            raise wm.WmError(f"A fact can be about at most {_MAX_ABOUT} files and symbols.")
        since, until = (time and utc_time(time) for time in (fact.valid_at, fact.invalid_at))
        if until and until <= (since or utc_now()):
            raise wm.WmError("The fact would end before it begins. Give an earlier start.")
        anchors = Anchors(self._project)
        about = [anchors.name(x) for x in fact.about if x.strip()]
        names = about or anchors.mentioned_in(text)
        return fact._asdict() | {
            "text": text,
            "about": about,
            "anchors": [anchor._asdict() for name in names for anchor in anchors.of(name)],
            "evidence_path": fact.evidence_path and self._portable(fact.evidence_path),
            "valid_at": since or None,
            "invalid_at": until or None,
        }

    def _portable(self, evidence: str) -> str:
        return evidence.removeprefix(f"{self._project.root.as_posix()}/")

    def _select(self, condition: str, *parameters: object) -> list[dict[str, Any]]:
        sql = f"SELECT fact FROM facts WHERE {condition} ORDER BY confirmed DESC, id"
        facts = [json.loads(row[0]) for row in self._project.view(Facts).rows(sql, *parameters)]
        return [x | {"anchors": [Anchor(*anchor) for anchor in x["anchors"]]} for x in facts]

    def _shown(
        self, facts: Iterable[dict[str, Any]], anchors: Anchors | None = None
    ) -> list[wm.Json]:
        """With what depends on the time and on the code as it is now."""
        anchors, now = anchors or Anchors(self._project), utc_now()
        shown: list[wm.Json] = []
        for fact in facts:
            places = [Anchor(*anchor) for anchor in fact.pop("anchors")]
            gone = anchors.gone(places)
            present = {
                "status": _status(fact, now, gone),
                "stale": bool(gone),
                "missing": gone,
                "files": list(dict.fromkeys(place.path for place in places)),
                "confidence": _confidence(fact),
            }
            shown.append(fact | present)
        return shown


def _ending(fact: wm.Json, reason: str, author: wm.Author, details: wm.Json) -> wm.Event:
    stream = FACTS if fact["is_shared"] else LOCAL_FACTS
    return stream.event(ENDED, fact["id"], {**details, "reason": reason}, author=author)


def _status(fact: wm.Json, now: str, gone: Sequence[str]) -> str:
    if fact["invalid_at"] and fact["invalid_at"] <= now:
        return "superseded" if fact["end_reason"] == "superseded" else "expired"
    if gone:
        return "stale"
    return "corroborated" if fact["source_count"] > 1 and not fact["is_users"] else "canonical"


def _confidence(fact: wm.Json) -> float:
    """What nobody confirms fades, unless it is the user's word."""
    half_life = _HALF_LIFE_DAYS.get(fact["evidence_type"], _OTHER_HALF_LIFE_DAYS)
    age = 0 if fact["is_users"] else max(0, days_since(fact["last_confirmed_at"]))
    return float(round(fact["stated_confidence"] * 0.5 ** (age / half_life), 3))
