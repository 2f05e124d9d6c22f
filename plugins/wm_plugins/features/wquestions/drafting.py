"""Checks one write against a universe and turns it into an event. Nothing here stores anything."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import wm
from wm_plugins.features.wquestions import times
from wm_plugins.features.wquestions.universe import Universe, describe
from wm_plugins.features.wquestions.vocabulary import ENTITY_AXES, SUBJECT, TYPE

_MAX_NAME, _MAX_LABEL, _MAX_ROLES = 500, 20_000, 1000
_INLINE = '{"id": ..., "axis": ..., "label": ...}'


class Write(NamedTuple):
    type: str
    body: wm.Json
    answer: wm.Json


class Draft:
    """Its public methods are the operations, with the arguments of the tools. Use it once."""

    def __init__(self, universe: Universe) -> None:
        self._universe = universe
        self._changed: dict[str, wm.Entity] = {}

    def run(self, operation: str, arguments: wm.Json) -> Write:
        if operation not in ("add_entity", "define_verb", "assert_situation", "correct"):
            raise wm.WmError(f"There is no operation {operation!r}.")
        write: Write = getattr(self, operation)(**arguments)
        return write

    def add_entity(self, entity_id: str, **fields: Any) -> Write:
        entity = self._put({"id": entity_id, **fields}, inline=False)
        label = describe(entity, self._find(entity.unit) if entity.unit else None)["label"]
        answer = {"entity": {"id": entity.id, "axis": entity.axis, "label": label}}
        return self._write("entity.added", {}, answer)

    def define_verb(
        self,
        verb: str,
        situation_type: str,
        obligatory: Sequence[str] | None = None,
        optional: Sequence[str] | None = None,
    ) -> Write:
        defined = wm.Verb(
            self._name(verb, "verb"),
            self._name(situation_type, "situation_type"),
            tuple(self._name(role, "A role") for role in obligatory or ()),
            tuple(self._name(role, "A role") for role in optional or ()),
        )
        return self._write("verb.defined", {"verb": defined._asdict()}, {"verb": verb})

    def assert_situation(
        self,
        verb: str,
        roles: wm.Json,
        extra: wm.Json | None = None,
        valid_from: str | None = None,
        valid_to: str | None = None,
    ) -> Write:
        given = [*roles.items(), *(extra or {}).items()]
        if len(given) > _MAX_ROLES:
            raise wm.WmError(f"A situation is limited to {_MAX_ROLES} roles.")
        defined = self._universe.verb(self._name(verb, "verb"))
        id, type, counter = self._identify(defined, roles)
        situation = self._put({"id": id, "axis": "O"})
        self._put({"id": type, "axis": "K"})
        facts = [(TYPE, type), *(self._fact(situation, role, value) for role, value in given)]
        as_written = [TYPE, *(role for role, _ in given)]
        told = [
            {"subject": id, "role": role, "value": value}
            for role, (_, value) in zip(as_written, facts, strict=True)
        ]
        body = {"subject": id, "facts": facts, "counter": counter}
        body |= self._validity(valid_from, valid_to)
        return self._write("situation.asserted", body, {"situation_id": id, "facts": told})

    def correct(
        self,
        situation_id: str,
        role: str | None = None,
        value: object = None,
        valid_from: str | None = None,
        valid_to: str | None = None,
        retract: bool = False,
    ) -> Write:
        subject = self._find(situation_id)
        if subject is None:
            raise wm.WmError(f"There is no situation {situation_id!r}. Find its id with `ask`.")
        body = {"subject": subject.id, **self._validity(valid_from, valid_to)}
        if retract:
            return self._retract(subject, role, value, body)
        if role is None or value is None:
            raise wm.WmError("A correction needs `role` and `value`, or `retract: true`.")
        fact = self._fact(subject, role, value)
        note = "Added. The earlier values remain: `ask` shows them with `history: true`."
        answer = {"situation_id": subject.id, "role": role, "value": fact[1], "note": note}
        return self._write("situation.corrected", {**body, "facts": [fact]}, answer)

    def _retract(self, subject: wm.Entity, role: str | None, value: Any, body: wm.Json) -> Write:
        start, end = times.interval(body.get("valid_from"), body.get("valid_to"))
        (key,) = self._universe.keys("id = ?", subject.id)
        held = self._universe.db.execute(
            "SELECT DISTINCT role, (SELECT id FROM entities WHERE key = value) FROM facts"
            f" WHERE subject = ? AND valid_from < ? AND valid_to > ? AND {self._universe.known}"
            " ORDER BY number",
            (key, end, start),
        ).fetchall()
        name = role and self._role(role).name
        id = value.get("id", "") if isinstance(value, dict) else value
        chosen = [x for x in held if name in (None, x[0]) and id in (None, x[1])]
        if not chosen:
            there = ", ".join(f"{role}={value}" for role, value in held[:20]) or "no facts"
            raise wm.WmError(f"Nothing matches. In that interval {subject.id} has {there}.")
        retracted = [{"subject": subject.id, "role": x, "value": y} for x, y in chosen]
        answer = {"situation_id": subject.id, "retracted": retracted}
        return self._write("facts.retracted", {**body, "retracted": chosen}, answer)

    def _write(self, type: str, body: wm.Json, answer: wm.Json) -> Write:
        entities = [
            {key: value for key, value in entity._asdict().items() if value is not None}
            for entity in self._changed.values()
        ]
        return Write(type, {**body, "entities": entities} if entities else body, answer)

    def _find(self, id: str) -> wm.Entity | None:
        return self._changed.get(id) or self._universe.entity(id)

    def _identify(self, verb: wm.Verb, roles: wm.Json) -> tuple[str, str, int]:
        """The new situation's id, type and number."""
        given = {self._role(name).name for name in roles}
        if missing := [x for x in verb.obligatory if self._role(x).name not in given]:
            raise wm.WmError(f"The verb {verb.name!r} needs {', '.join(missing)} in `roles`.")
        counter = self._universe.counter + 1
        while self._find(id := f"{verb.situation_type}_{counter:06}"):
            counter += 1
        return id, verb.situation_type, counter

    def _validity(self, valid_from: str | None, valid_to: str | None) -> dict[str, Any]:
        start, end = times.interval(valid_from, valid_to)
        if end <= start:
            raise wm.WmError(
                "valid_to is the first moment that is left out: put it after the start."
            )
        return times.written(valid_from=start, valid_to=end)

    def _fact(self, subject: wm.Entity, name: str, reference: object) -> tuple[str, str]:
        role = self._role(name)
        value = self._resolve(reference, role.range)
        self._check(name, role, subject, value)
        return role.name, value.id

    def _role(self, name: str) -> wm.Role:
        if name == SUBJECT:
            raise wm.WmError(f"{SUBJECT} names the situation in answers, and cannot be a role.")
        return self._universe.role(self._name(name, "A role"))

    def _check(self, name: str, role: wm.Role, subject: wm.Entity, value: wm.Entity) -> None:
        called = name if name == role.name else f"{name} (an alias of {role.name})"
        is_declared = role.name in self._universe.vocabulary.roles
        domain = role.domain if is_declared else "O"
        if domain not in (None, subject.axis):
            raise wm.WmError(
                f"{called} describes an entity on {domain}, and {subject.id} is on {subject.axis}. "
                "Pass such an entity to `correct`, or use another role."
            )
        if role.range not in (None, value.axis):
            raise wm.WmError(
                f"{called} takes a value on {role.range}, and {value.id} is on {value.axis}. "
                "See list_roles, or use a role name of your own."
            )

    def _resolve(self, reference: object, axis: wm.Axis | None) -> wm.Entity:
        if isinstance(reference, dict):
            return self._put(reference)
        if not isinstance(reference, str):
            raise wm.WmError(
                f"{reference!r:.80} is not a reference. Give one id or one inline {_INLINE}; "
                'a number goes on N, with "value" and "unit".'
            )
        return self._find(reference) or self._unknown(reference, axis)

    def _unknown(self, id: str, axis: wm.Axis | None) -> wm.Entity:
        raise wm.WmError(f"There is no entity {id!r:.80}. Use add_entity, or give it as {_INLINE}.")

    def _put(self, fields: wm.Json, *, inline: bool = True) -> wm.Entity:
        entity = self._entity(fields)
        if old := self._find(entity.id):
            entity = self._merged(old, entity, inline=inline)
        if entity != old:
            self._changed[entity.id] = entity
        return entity

    def _merged(self, old: wm.Entity, new: wm.Entity, *, inline: bool) -> wm.Entity:
        if old.axis != new.axis:
            raise wm.WmError(f"{old.id} is on {old.axis} already. Use another id for {new.axis}.")
        if new.axis != "N" or (old.value, old.unit) == (new.value, new.unit):
            return old._replace(label=new.label or old.label)
        if inline:
            raise wm.WmError(
                f"{old.id} is {old.value} {old.unit} already. Use another id for another amount, "
                "or add_entity to change it wherever it is used."
            )
        return new

    def _entity(self, fields: wm.Json) -> wm.Entity:
        id, axis = self._name(fields.get("id"), "An entity's id"), fields.get("axis")
        if axis not in ENTITY_AXES:
            raise wm.WmError(f"{id} needs an axis: one of {', '.join(ENTITY_AXES)}. See list_axes.")
        label, value, unit = (
            self._label(fields.get("label")),
            fields.get("value"),
            fields.get("unit"),
        )
        if axis != "N":
            if value is not None or unit is not None:
                raise wm.WmError(f"Only N has a value and a unit, and {id} is on {axis}.")
            return wm.Entity(id, axis, label)
        if value is None or unit is None:
            raise wm.WmError(f"{id} needs a `value` and a `unit`. If the unit is not known, ask.")
        is_inline_elsewhere = isinstance(unit, dict) and unit.get("axis") != "K"
        if is_inline_elsewhere or (found := self._resolve(unit, "K")).axis != "K":
            raise wm.WmError(f'The unit of {id} must be on K, like {{"id": "eur", "axis": "K"}}.')
        return wm.Entity(id, "N", label, self._number(value), found.id)

    def _name(self, text: object, what: str) -> str:
        if not isinstance(text, str) or not text.strip() or len(text) > _MAX_NAME:
            raise wm.WmError(f"{what} must be text of 1 to {_MAX_NAME} characters.")
        if wm.mask_text(text) != text:
            raise wm.WmError(f"{what} looks like a credential, which wm never stores. Use another.")
        return text

    def _label(self, text: object) -> str | None:
        if len(label := "" if text is None else str(text)) > _MAX_LABEL:
            raise wm.WmError(f"A label is limited to {_MAX_LABEL} characters.")
        return wm.mask_text(label) or None

    def _number(self, value: object) -> float | None:
        if (number := as_number(value)) is None:
            raise wm.WmError(f"`value` must be a finite number, not {value!r:.80}.")
        return number


def as_number(value: object) -> float | None:
    if isinstance(value, int | float | str) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            return number if math.isfinite(number := float(value)) else None
    return None
