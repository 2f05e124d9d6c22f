"""Answers a question."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import wm
from wm_plugins.features.wquestions import times
from wm_plugins.features.wquestions.matching import matching
from wm_plugins.features.wquestions.reading import Fact, Facts, Values, flattened, in_order
from wm_plugins.features.wquestions.totals import Totals, grouped
from wm_plugins.features.wquestions.universe import Universe
from wm_plugins.features.wquestions.vocabulary import SUBJECT, TYPE

_MAX_LIMIT, _MAX_ROLES = 10_000, 100
_ENDED = "No match holds now. These situations have ended, and are shown as they last stood."
_ONLY_NOW = 'No match holds now; `at: "any"` also searches the past and the future.'
_NOT_KNOWN = "No match that holds now was recorded by `known_at`."
_TYPES_NAMED = 20


class Page(NamedTuple):
    limit: int
    offset: int = 0

    def check(self) -> None:
        if not (0 <= self.limit <= _MAX_LIMIT and 0 <= self.offset < times.LATEST):
            raise wm.WmError(f"`limit` goes from 0 to {_MAX_LIMIT}, and `offset` from 0.")

    @property
    def end(self) -> int:
        return self.offset + self.limit

    def rest(self, total: int) -> wm.Json:
        return {"next_offset": self.end} if self.end < total else {}


class Question(NamedTuple):
    fixed: wm.Json
    ask: Sequence[str]
    type: str | None
    at: str | None
    known_at: str | None
    history: bool
    group_by: Sequence[str]
    totals: Mapping[str, str]
    """The role for each of sum, min and max."""
    page: Page

    @property
    def roles(self) -> list[str]:
        named = [*self.fixed, *self.ask, *self.group_by, *self.totals.values()]
        return [name for name in named if name != SUBJECT]


def answer(universe: Universe, question: Question) -> wm.Json:
    question.page.check()
    if sum(name.count(".") + 1 for name in question.roles) > _MAX_ROLES:
        raise wm.WmError(f"A question is limited to {_MAX_ROLES} roles.")
    known_at = times.required(question.known_at, "known_at", universe.known_at, relative=True)
    universe, at = replace(universe, known_at=known_at), _moment(question)
    result, notes = _result(Facts(universe, at), question), _notes(universe, question)
    if not (result["count"] or notes or question.at or question.history or universe.is_records):
        # Callers of wquestions-mcp ask about a situation that is over without giving a time.
        is_lookup = not (question.totals or question.group_by)
        past = _result(Facts(universe, at, ended=True), question) if is_lookup else result
        result = {**past, "ended": True} if past["count"] else result
        notes.append(_ENDED if past["count"] else _NOT_KNOWN if question.known_at else _ONLY_NOW)
    return {**result, "note": " ".join(notes)} if notes else result


def _result(facts: Facts, question: Question) -> wm.Json:
    universe = facts.universe
    subjects = matching(facts, question.fixed, question.type)
    if universe.is_records and not (question.fixed or question.type):
        # People have a type too, but what is asked about is what they did.
        subjects = universe.keys("axis = 'O' AND key IN (SELECT subject FROM facts)")
    elif question.roles and not (question.fixed or question.type or question.ask):
        # Otherwise a total alone would count every entity, though most are not situations.
        paths = map(universe.path, question.roles)
        subjects = flattened(facts.follow(path, subjects, every=False) for path in paths)
    columns: dict[str, Values] = {}
    trails: dict[str, dict[int, list[Fact]]] = {}
    for name in question.ask:
        if name == SUBJECT:
            continue
        if question.history:
            trails[name] = facts.trails(universe.path(name), subjects)
            columns[name] = {x: in_order(trail) for x, trail in trails[name].items()}
        else:
            columns[name] = facts.follow(universe.path(name), subjects, every=False)
        subjects = set(columns[name])
    result: dict[str, Any] = {"count": len(subjects)}
    if question.group_by:
        result |= _groups(facts, question, subjects)
    else:
        result |= _rows(universe, question, subjects, columns, trails)
        result |= Totals(facts, question.totals, subjects).of(subjects) if question.totals else {}
    return result


def _moment(question: Question) -> int | None:
    if question.at == "any" or (question.at is None and question.history):
        return None
    return times.required(question.at, "`at`", times.now(), relative=True)


def _rows(
    universe: Universe,
    question: Question,
    subjects: Collection[int],
    columns: Mapping[str, Values],
    trails: Mapping[str, Mapping[int, Sequence[Fact]]],
) -> wm.Json:
    shown = sorted(subjects)[question.page.offset : question.page.end]
    keys = flattened([shown, *(values[x] for values in columns.values() for x in shown)])
    entities = universe.entities(keys)
    rows: list[dict[str, object]] = [{SUBJECT: entities[x].id} for x in shown]
    for name, values in columns.items():
        is_one = not question.history and all(x.single_valued for x in universe.path(name))
        for row, subject in zip(rows, shown, strict=True):
            ids = [entities[key].id for key in values[subject]]
            row[name] = ids[-1] if is_one else ids
    result = {"results": rows, **question.page.rest(len(subjects))}
    if question.history:
        result["trail"] = [
            {"subject": entities[subject].id, "role": name, "value": entities[fact.value].id}
            | _dates(universe, fact)
            for subject in shown
            for name, trail in trails.items()
            for fact in trail[subject]
        ]
    return {**result, "entities": universe.described(entities.values())}


def _dates(universe: Universe, fact: Fact) -> dict[str, str]:
    retracted = fact.replaced if fact.replaced <= universe.known_at else times.LATEST
    return times.written(
        valid_from=fact.valid_from,
        valid_to=fact.valid_to,
        recorded=fact.recorded or times.EARLIEST,  # 0 where no time of recording is kept
        retracted=retracted,
    )


def _groups(facts: Facts, question: Question, subjects: Collection[int]) -> wm.Json:
    groups = sorted(grouped(facts, question.group_by, subjects).items(), key=lambda x: -len(x[1]))
    shown = groups[question.page.offset : question.page.end]
    totals = Totals(facts, question.totals, flattened(members for _, members in shown))
    entities = facts.universe.entities({key for group, _ in shown for key in group if key})
    rows = [
        {
            "by": {
                name: key and entities[key].id
                for name, key in zip(question.group_by, group, strict=True)
            },
            "count": len(members),
            **totals.of(members),
        }
        for group, members in shown
    ]
    return {
        "group_count": len(groups),
        "groups": rows,
        **question.page.rest(len(groups)),
        "entities": facts.universe.described(entities.values()),
    }


def _notes(universe: Universe, question: Question) -> list[str]:
    """Why an answer may hold less than its asker expects."""
    names = {name for text in question.roles for name in universe.steps(text)}
    unused = (name for name in sorted(names) if not universe.uses(universe.role(name).name))
    notes = [f"No fact has the role {name}." for name in unused]
    if question.type and not universe.keys("id = ?", question.type):
        notes.append(f"There is no type {question.type}. {_types(universe)}".strip())
    if universe.is_records and (question.known_at or question.at not in (None, "any", "now")):
        notes.append("`at` and `known_at` were ignored: in this domain, use a range on `when`.")
    for name, wanted in question.fixed.items():
        if isinstance(wanted, dict) and wanted.keys() & {"from", "to"}:
            undated = universe.keys(
                "axis IN ('N', 'T') AND axis = 'T' AND number IS NULL"
                " AND EXISTS (SELECT 1 FROM facts WHERE value = key AND role = ?)",
                universe.path(name)[-1].name,
            )
            if undated:
                notes.append(f"{len(undated)} values of {name} name no ISO 8601 time.")
    return notes


def _types(universe: Universe) -> str:
    in_use = "axis = 'K' AND EXISTS (SELECT 1 FROM facts WHERE value = key AND role = ?)"
    keys = sorted(universe.keys(in_use, TYPE))
    ids = [x.id for x in universe.entities(keys[:_TYPES_NAMED]).values()]
    more = " and more" if len(keys) > len(ids) else ""
    return f"Those in use: {', '.join(ids)}{more}." if ids else ""
