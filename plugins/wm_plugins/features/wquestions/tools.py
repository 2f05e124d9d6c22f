"""The ten tools of wquestions-mcp. The engine is imported when one is first called."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import wm

if TYPE_CHECKING:
    from wm_plugins.features.wquestions.store import Store

ROWS, FACTS = 100, 200


class Reference:
    """An id or an inline entity. Anything else is let in, for the engine to refuse helpfully."""

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> wm.Json:
        return {"type": "any"}

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: object) -> wm.Json:
        return {"anyOf": [{"type": "string"}, {"type": "object"}]}


def list_axes(project: wm.Project) -> wm.Json:
    """Start here to model any domain: the seven axes, and how to ask."""
    from wm_plugins.features.wquestions import guidance

    return guidance.axes()


def list_roles(project: wm.Project) -> wm.Json:
    """List a model's roles with their English aliases, and the domains and examples."""
    from wm_plugins.features.wquestions import guidance, store

    return guidance.roles(store.domains_of(project))


def add_entity(
    project: wm.Project,
    entity_id: str,
    axis: Annotated[str, "Q who, O what, L where, T when, N how much, K which."],
    label: str | None = None,
    value: float | None = None,
    unit: Reference | None = None,
) -> wm.Json:
    """Add or update an entity of the domain model. N needs a value and a K entity as unit."""
    fields = {"entity_id": entity_id, "axis": axis, "label": label, "value": value, "unit": unit}
    return store_of(project).write("add_entity", fields)


def define_verb(
    project: wm.Project,
    verb: str,
    situation_type: str,
    obligatory: list[str] | None = None,
    optional: list[str] | None = None,
) -> wm.Json:
    """Optionally give a verb its situation type and roles."""
    roles = {"obligatory": obligatory, "optional": optional}
    return store_of(project).write(
        "define_verb", {"verb": verb, "situation_type": situation_type, **roles}
    )


def assert_situation(
    project: wm.Project,
    verb: str,
    roles: Annotated[dict[str, Any], "Role: id, or role: {id, axis, label, value, unit}."],
    extra: dict[str, Any] | None = None,
    valid_from: str | None = None,
    valid_to: str | None = None,
) -> wm.Json:
    """Record in the domain model that something happened or holds."""
    validity = {"valid_from": valid_from, "valid_to": valid_to}
    return store_of(project).write(
        "assert_situation", {"verb": verb, "roles": roles, "extra": extra, **validity}
    )


def correct(
    project: wm.Project,
    situation_id: str,
    role: str | None = None,
    value: Reference | None = None,
    valid_from: str | None = None,
    valid_to: str | None = None,
    retract: bool = False,
) -> wm.Json:
    """Give a situation's role a new value, or retract a value, a role or all of it."""
    change = {"situation_id": situation_id, "role": role, "value": value, "retract": retract}
    validity = {"valid_from": valid_from, "valid_to": valid_to}
    return store_of(project).write("correct", {**change, **validity})


def ask(
    project: wm.Project,
    fixed: Annotated[dict[str, Any] | None, "Role: id, {min, max, unit} or {from, to}."] = None,
    ask: Annotated[list[str] | None, "Roles to return; a.b follows a."] = None,
    type: str | None = None,
    at: Annotated[str | None, "A time or `any`; now by default."] = None,
    history: bool = False,
    known_at: str | None = None,
    group_by: list[str] | None = None,
    sum: str | None = None,
    min: str | None = None,
    max: str | None = None,
    domain: str | None = None,
    limit: int = ROWS,
    offset: int = 0,
) -> wm.Json:
    """Query the domain model. With domain `code`, this project's history: roles who, did, what,
    where and when; types edit, correction, fix and test_run."""
    from wm_plugins.features.wquestions.asking import Page, Question, answer
    from wm_plugins.features.wquestions.records import read_records

    totals = {name: role for name, role in {"sum": sum, "min": min, "max": max}.items() if role}
    page = Page(limit, offset)
    question = Question(
        fixed or {}, ask or [], type, at, known_at, history, group_by or [], totals, page
    )
    if domain:
        return read_records(project, domain, lambda universe: answer(universe, question))
    return store_of(project).read(lambda universe: answer(universe, question))


def show_model(project: wm.Project, limit: int = FACTS, offset: int = 0) -> wm.Json:
    """Show the domain model's facts, where it is kept, and earlier universes."""
    from wm_plugins.features.wquestions.asking import Page
    from wm_plugins.features.wquestions.overview import overview, persistence, universes

    store = store_of(project)
    return store.read(
        lambda universe: {
            **overview(universe, Page(limit, offset)),
            "persistence": persistence(universe, store.path),
            "universes": universes(universe),
        }
    )


def load_example(project: wm.Project, name: str) -> wm.Json:
    """Start a new universe from an example, such as spa or spa-full."""
    return store_of(project).start(name)


def reset(project: wm.Project, restore: int | None = None) -> wm.Json:
    """Start an empty universe, or restore an earlier one by number. Code memory is untouched."""
    store = store_of(project)
    return store.start(None) if restore is None else store.restore(restore)


def store_of(project: wm.Project) -> Store:
    from wm_plugins.features.wquestions.store import open_store

    return open_store(project)


def _tool(function: Callable[..., wm.Json], **traits: Any) -> wm.Tool:
    """Callers of wquestions-mcp expect a refusal as an answer, not as an MCP error."""

    @wraps(function)
    def refusing(project: wm.Project, **arguments: Any) -> wm.Json:
        try:
            return function(project, **arguments)
        except wm.OutOfTime:
            return {"ok": False, "error": "wm is still reading a long log. Call again to go on."}
        except wm.WmError as refusal:
            return {"ok": False, "error": str(refusal)}

    return wm.Tool(refusing, nested=True, **traits)


TOOLS = (
    _tool(list_axes, read_only=True, instruction="To model a domain, call list_axes first."),
    _tool(list_roles, read_only=True),
    _tool(add_entity),
    _tool(define_verb),
    _tool(assert_situation),
    _tool(correct),
    _tool(ask, read_only=True),
    _tool(show_model, read_only=True),
    _tool(load_example),
    _tool(reset),
)
