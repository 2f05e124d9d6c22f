"""One universe in the tables: its entities, verbs and role names."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import wm
from wm_plugins.features.wquestions.times import EVER
from wm_plugins.features.wquestions.vocabulary import Domains, Vocabulary

_ENTITY = "id, axis, label, number, unit"


@dataclass
class Universe:
    db: sqlite3.Connection
    number: int
    vocabulary: Vocabulary
    counter: int = 0
    """The number of the last situation."""
    known_at: int = EVER
    is_records: bool = False
    """Whether a domain plugin keeps it, so that nobody can know its ids in advance."""
    root: Path | None = None
    """Where the places of such records are, if they are files."""

    @classmethod
    def current(cls, db: sqlite3.Connection, domains: Domains) -> Universe:
        latest = "SELECT number, example, counter FROM universes ORDER BY entered DESC LIMIT 1"
        number, example, counter = db.execute(latest).fetchone() or (1, None, 0)
        return cls(db, number, domains.vocabulary(example), counter)

    @property
    def known(self) -> str:
        """The SQL condition for a row that was known at `known_at`."""
        return f"recorded <= {self.known_at:d} AND replaced > {self.known_at:d}"

    def next_number(self) -> int:
        highest = self.db.execute("SELECT max(number) FROM universes").fetchone()[0]
        return int(highest or 0) + 1

    def entity(self, id: str) -> wm.Entity | None:
        select = f"SELECT {_ENTITY} FROM entities WHERE universe = ? AND id = ? AND {self.known}"
        row = self.db.execute(select, (self.number, id)).fetchone()
        return wm.Entity(*row) if row else None

    def entities(self, keys: Collection[int]) -> dict[int, wm.Entity]:
        rows = self.db.execute(
            f"SELECT e.key, e.{_ENTITY} FROM json_each(?) AS wanted"
            f" CROSS JOIN entities AS e ON e.key = wanted.value WHERE {self.known}",
            (json.dumps(list(keys)),),
        )
        return {key: wm.Entity(*fields) for key, *fields in rows}

    def keys(self, condition: str = "1", *parameters: object) -> set[int]:
        select = f"SELECT key FROM entities WHERE universe = ? AND {self.known} AND {condition}"
        return {key for (key,) in self.db.execute(select, (self.number, *parameters))}

    def verb(self, name: str) -> wm.Verb:
        select = "SELECT verb FROM verbs WHERE universe = ? AND name = ?"
        if row := self.db.execute(select, (self.number, name)).fetchone():
            return wm.Verb(**json.loads(row[0]))
        return self.vocabulary.verbs.get(name) or wm.Verb(name, f"action_{name}")

    def uses(self, role: str) -> bool:
        select = "SELECT 1 FROM roles WHERE universe = ? AND name = ?"
        return bool(self.db.execute(select, (self.number, role)).fetchone())

    def role(self, name: str) -> wm.Role:
        """A log of wquestions-mcp can use an alias as a role of its own, which it then stays."""
        if name in self.vocabulary.aliases and not self.uses(name):
            name = self.vocabulary.aliases[name]
        return self.vocabulary.role(name)

    def steps(self, text: str) -> list[str]:
        """The roles to follow for `a.b`, unless one role has that name."""
        return [text] if "." not in text or self.uses(text) else text.split(".")

    def path(self, text: str) -> list[wm.Role]:
        return [self.role(name) for name in self.steps(text)]

    def described(self, entities: Iterable[wm.Entity]) -> dict[str, wm.Json]:
        entities = list(entities)
        units = {id: self.entity(id) for id in {x.unit for x in entities if x.unit}}
        return {x.id: describe(x, units.get(x.unit or "")) for x in entities}


def describe(entity: wm.Entity, unit: wm.Entity | None) -> wm.Json:
    if entity.axis != "N" or entity.value is None:
        return {"axis": entity.axis, "label": entity.label or entity.id}
    label = entity.label or f"{entity.value} {(unit and unit.label) or entity.unit}"
    return {"axis": "N", "label": label, "value": entity.value, "unit": entity.unit}
