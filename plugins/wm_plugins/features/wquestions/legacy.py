"""Reads the lines that wquestions-mcp wrote. Each was a write that it confirmed, so none is
refused for breaking a rule that only wm has."""

from __future__ import annotations

import json
import re
import sqlite3
from typing import Any

import wm
from wm_plugins.features.wquestions import tables, times
from wm_plugins.features.wquestions.drafting import Draft, Write, as_number
from wm_plugins.features.wquestions.examples import EMPTY, example
from wm_plugins.features.wquestions.universe import Universe
from wm_plugins.features.wquestions.vocabulary import Domains

_RECORD_START = re.compile(r'(?=\{"v": ?\d+, ?"op":)')
_NUMBERED = re.compile(r"(.*)_(\d{6,18})", re.DOTALL)
_UNDATED = times.EARLIEST
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class PluginOff(Exception):
    """Stops the fold, since to skip the line would hide its facts for good."""


class Log(tables.Universes):
    """The universes in a file that wquestions-mcp may have written to."""

    streams = (tables.STREAM.name, wm.FOREIGN)

    def __init__(self, domains: Domains) -> None:
        self._domains = domains

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        if event.stream != wm.FOREIGN:
            return super().fold(db, event)
        # After a torn line, the next record was joined onto it.
        for text in filter(None, _RECORD_START.split(event.body["text"])):
            try:
                number, write = self._write(Universe.current(db, self._domains), json.loads(text))
            except PluginOff as error:
                raise wm.WmError(
                    "The log loads the spa example. Switch its plugin on: `wm plugins enable spa`."
                ) from error
            except (wm.WmError, *_MALFORMED) as error:
                reason = str(error) if isinstance(error, wm.WmError) else "not a whole record"
                db.execute("INSERT INTO skipped VALUES (?, ?)", (event.body["line"], reason))
                continue
            tables.apply(db, number, write.type, write.body, _UNDATED)
        return None

    def _write(self, universe: Universe, record: wm.Json) -> tuple[int, Write]:
        operation, arguments = record["op"], dict(record["args"])
        if operation == "reset":
            return universe.next_number(), EMPTY
        if operation == "load_example":
            if arguments["name"] == "spa" and "spa" not in self._domains.examples:
                raise PluginOff
            return universe.next_number(), example(self._domains, arguments["name"])
        draft = _LoggedDraft(universe, arguments.pop("_sit_id", None))
        return universe.number, draft.run(operation, arguments)


class _LoggedDraft(Draft):
    def __init__(self, universe: Universe, id: str | None) -> None:
        super().__init__(universe)
        self._id = id

    def run(self, operation: str, arguments: wm.Json) -> Write:
        if operation == "correct":
            arguments = {**arguments, "situation_id": self._latest(arguments["situation_id"])}
        write = super().run(operation, arguments)
        if self._id and write.body["subject"] != self._id:
            self._universe.db.execute(
                "INSERT INTO repeats VALUES (?, ?, 2) ON CONFLICT DO UPDATE SET times = times + 1",
                (self._universe.number, self._id),
            )
        return write

    def _identify(self, verb: wm.Verb, roles: wm.Json) -> tuple[str, str, int]:
        """Servers that shared a log gave one id to several situations. Later ones get a suffix."""
        if self._id is None:
            return super()._identify(verb, roles)
        id = f"{self._id}_{self._times(self._id) + 1}" if self._find(self._id) else self._id
        if numbered := _NUMBERED.fullmatch(self._id):
            return id, numbered[1], int(numbered[2])
        return id, verb.situation_type, 0

    def _times(self, id: str) -> int:
        select = "SELECT times FROM repeats WHERE universe = ? AND id = ?"
        row = self._universe.db.execute(select, (self._universe.number, id)).fetchone()
        return int(row[0]) if row else 1

    def _latest(self, id: str) -> str:
        """The last situation that was given an id, which its writer most likely meant."""
        count = self._times(id) if _NUMBERED.fullmatch(id) else 1
        return id if count == 1 else f"{id}_{count}"

    def _resolve(self, reference: object, axis: wm.Axis | None) -> wm.Entity:
        latest = self._latest(reference) if isinstance(reference, str) else reference
        return super()._resolve(latest, axis)

    def _unknown(self, id: str, axis: wm.Axis | None) -> wm.Entity:
        """Its questions and refused calls made entities that it never logged."""
        self._changed[id] = wm.Entity(id, axis or "O")
        return self._changed[id]

    def _merged(self, old: wm.Entity, new: wm.Entity, *, inline: bool) -> wm.Entity:
        was_guessed = old in (wm.Entity(old.id, "O"), wm.Entity(old.id, "N"))
        if was_guessed:
            return new
        return old if inline else super()._merged(old, new, inline=inline)

    def _validity(self, valid_from: str | None, valid_to: str | None) -> dict[str, Any]:
        start, end = times.interval(valid_from, valid_to)
        return times.written(valid_from=start, valid_to=end)

    def _role(self, name: str) -> wm.Role:
        return self._universe.vocabulary.role(self._name(name, "A role"))

    def _check(self, name: str, role: wm.Role, subject: wm.Entity, value: wm.Entity) -> None:
        pass

    def _name(self, text: object, what: str) -> str:
        if text is None:
            raise wm.WmError(f"{what} is missing.")
        return str(text).encode(errors="replace").decode()

    def _label(self, text: object) -> str | None:
        return wm.mask_text(self._name(text, "A label")) if text else None

    def _number(self, value: object) -> float | None:
        return as_number(value)
