"""Lays a domain plugin's own records out as a universe, in memory, for questions only."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

import wm
from wm_plugins.features.wquestions import tables
from wm_plugins.features.wquestions.store import domains_of
from wm_plugins.features.wquestions.times import EARLIEST, LATEST
from wm_plugins.features.wquestions.universe import Universe
from wm_plugins.features.wquestions.vocabulary import TYPE

_loaded: WeakKeyDictionary[wm.Project, dict[str, tuple[object, sqlite3.Connection]]] = (
    WeakKeyDictionary()
)
_lock = threading.Lock()


def read_records(project: wm.Project, name: str, use: Callable[[Universe], wm.Json]) -> wm.Json:
    domains = domains_of(project)
    offered = {model.name: (model, model.records) for model in domains.models if model.records}
    if name not in offered:
        there = ", ".join(offered) or "none"
        raise wm.WmError(f"No domain {name!r} has records. Those that have: {there}.")
    model, records = offered[name]
    with _lock:
        loaded, stamp = _loaded.setdefault(project, {}), records.stamp(project)
        if name not in loaded or loaded[name][0] != stamp:
            loaded[name] = stamp, _load(records.situations(project))
        db, vocabulary = loaded[name][1], domains.own(model)
        answer = use(Universe(db, 1, vocabulary, is_records=True, root=project.root))
    note = " ".join([answer.get("note", ""), *records.limits(project)]).strip()
    return {**answer, "note": note} if note else answer


def _load(situations: Iterable[wm.Situation]) -> sqlite3.Connection:
    # By axis too, since a person, a folder and a category can all have one name.
    keys: dict[tuple[str, str], int] = {}
    entities: list[tuple[object, ...]] = []
    facts: list[tuple[int, str, int]] = []

    def key(entity: wm.Entity) -> int:
        name = entity.axis, entity.id
        if name not in keys:
            keys[name] = len(keys) + 1
            entities.append((keys[name], *entity[:3], tables.number_of(entity), entity.unit))
            if entity.unit:
                key(wm.Entity(entity.unit, "K"))
            if entity.kind:
                facts.append((keys[name], TYPE, key(wm.Entity(entity.kind, "K"))))
        return keys[name]

    for situation in situations:
        subject = key(wm.Entity(situation.id, "O", situation.label, kind=situation.type))
        for role, value in situation.roles:
            facts.append((subject, role, key(value)))
    db = tables.in_memory()
    db.execute(
        "INSERT INTO universes (number, entities, facts) VALUES (1, ?, ?)", (len(keys), len(facts))
    )
    db.executemany(f"INSERT INTO entities VALUES (1, ?, ?, ?, ?, ?, ?, 0, {LATEST})", entities)
    always = f"{EARLIEST}, {LATEST}, 0, {LATEST}, NULL"
    db.executemany(f"INSERT INTO facts VALUES (NULL, 1, ?, ?, ?, {always})", facts)
    db.executemany("INSERT INTO roles VALUES (1, ?)", {(role,) for _, role, _ in facts})
    db.commit()
    return db
