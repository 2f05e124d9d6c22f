"""Finds a symbol, and what is around it in the code and in the memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import wm
from wm.kit import FactBook, FixBook, History, RuleBook, nearest, usages
from wm.kit.repository import is_test
from wm_plugins.features.ui.memory import tool
from wm_plugins.features.ui.timeline import edited_lately

_SHOWN_KINDS = wm.FUNCTION_KINDS | wm.TYPE_KINDS
_RELATIONS: dict[wm.Use, str] = {
    "call": "calls",
    "value": "uses",
    "type": "uses",
    "import": "imports",
}
_ORDER = ("extends", "overrides", "calls", "uses", "imports", "may use")
_MAX_PAST_PLACES = 3
_MAX_MATCHES = 48
_MAX_CANDIDATES = 150
_MAX_NAMES = 40
_PER_FILE = 6
_MAX_NEIGHBOURS = 10
_MAX_USAGES = 500
_MAX_NOTES = 8
_MAX_MEMBERS = 60
_MAX_QUERY = 200


def symbols(project: wm.Project, text: str = "") -> wm.Json:
    """Those with such a name or, without one, some in the files that changed last."""
    code, wanted = project.code(), text.strip()[:_MAX_QUERY]
    code.paths()
    found = islice(_named(code, wanted) if wanted else _recent(code), _MAX_CANDIDATES)
    unique: dict[tuple[str, str], wm.Symbol] = {}
    for symbol in sorted(found, key=lambda x: is_test(x.source.path)):
        unique.setdefault((symbol.source.path, symbol.qualified_name), symbol)
    items = [_node(x) for x in unique.values()]
    return {"items": items[:_MAX_MATCHES], "is_cut": len(items) > _MAX_MATCHES}


def neighbourhood(
    project: wm.Project, path: str, name: str, line: int = 0, as_of: str = ""
) -> wm.Json:
    code = project.code()
    source = code.source(project.relative(path))
    namesakes = [x for x in (source.symbols() if source else ()) if x.qualified_name == name]
    if not namesakes:
        raise wm.WmError(f"{path} does not define {name} now. Search for it.")
    symbol = min(namesakes, key=lambda x: abs(x.definition.line - line))
    body = symbol.definition.body if symbol.kind in wm.TYPE_KINDS else 0
    members = [x for x in symbol.source.declared(body) if x.kind in _SHOWN_KINDS] if body else []
    overridden = list(_overridden(code, symbol))
    used = [*((x, "overrides") for x in overridden[:1]), *_used(code, symbol)]
    # A call of the method that it overrides may well land here.
    inherited = (
        {**user, "relation": "may use"}
        for base in overridden
        if not base.source.is_dependency
        for user in _users(code, base)
        if not user["name"].endswith(f".{symbol.name}")  # but not another override's
    )
    own = (_node(x) | {"relation": how} for x, how in used if not x.source.is_dependency)
    return {
        "symbol": _node(symbol) | {"signature": wm.mask_text(symbol.signature)},
        "owner": symbol.parent and _node(symbol.parent),
        "members": [_node(x) for x in members[:_MAX_MEMBERS]],
        "users": _grouped(chain(_users(code, symbol), inherited)),
        "used": _grouped(own),
        "libraries": sorted({x.qualified_name for x, _ in used if x.source.is_dependency}),
        "past": _past(project, name, as_of),
        **_remembered(project, symbol),
    }


def _named(code: wm.Snapshot, text: str) -> Iterator[wm.Symbol]:
    owner, _, last = text.casefold().rpartition(".")
    defined = code.project.index.defined_names()
    names = sorted((x for x in defined if last in x.casefold()), key=lambda x: (len(x), x))
    for name in names[:_MAX_NAMES] or nearest(last, defined, _MAX_NAMES):
        sources = sorted(islice(code.search(defines=name), 200), key=lambda x: is_test(x.path))
        found = (symbol for source in sources for symbol in source.symbols(name))
        yield from (x for x in found if owner in x.qualified_name.casefold())


def _recent(code: wm.Snapshot) -> Iterator[wm.Symbol]:
    history = code.project.service(History)
    committed = (path for x in (history.commits() if history else ()) for path in x.paths)
    known = set(code.paths())
    for path in dict.fromkeys(chain(edited_lately(code.project), committed, code.paths())):
        if path in known and not is_test(path) and (source := code.source(path)):
            found = [x for x in source.symbols() if x.kind in _SHOWN_KINDS and x.name]
            found.sort(key=lambda x: x.definition.line - x.definition.end_line)
            yield from found[:_PER_FILE]


def _users(code: wm.Snapshot, symbol: wm.Symbol) -> Iterator[wm.Json]:
    if symbol.kind in wm.TYPE_KINDS:
        for subtype in islice(code.resolver(symbol.source.language).subtypes(symbol), _MAX_USAGES):
            yield _node(subtype) | {"relation": "extends"}
    for usage in islice(usages(code, symbol, _RELATIONS), _MAX_USAGES):
        user = _around(usage.source, usage.reference.scope)
        if user != symbol:
            whole_file = {"name": usage.source.path.rpartition("/")[2], "kind": "file"}
            place = {"path": usage.source.path, "line": usage.reference.line}
            node = _node(user) if user else whole_file | place
            relation = _RELATIONS[usage.reference.use] if usage.is_certain else "may use"
            yield node | {"relation": relation}


def _overridden(code: wm.Snapshot, symbol: wm.Symbol) -> Iterator[wm.Symbol]:
    """The nearest ancestor's first."""
    owner = symbol.parent
    if owner and owner.kind in wm.TYPE_KINDS and symbol.kind in wm.FUNCTION_KINDS:
        members = code.resolver(symbol.source.language).members(wm.Value(owner))
        yield from (x for x in members if x.name == symbol.name and x.parent != owner)


def _used(code: wm.Snapshot, symbol: wm.Symbol) -> Iterator[tuple[wm.Symbol, str]]:
    source, resolver = symbol.source, code.resolver(symbol.source.language)
    lines = range(symbol.definition.line, symbol.definition.end_line + 1)
    for reference in source.references:
        if reference.line in lines and reference.use in _RELATIONS:
            wm.current_operation().check_time()
            for target in resolver.targets(reference, source)[:1]:
                is_inside = target.source is source and target.definition.line in lines
                if target.kind in _SHOWN_KINDS and not is_inside:
                    yield target, _RELATIONS[reference.use]


def _around(source: wm.Source, scope: int) -> wm.Symbol | None:
    """The innermost definition that can be looked at in turn."""
    return next(
        (x for x in source.enclosing(scope) if x.name and x in source.symbols(x.name)), None
    )


def _grouped(nodes: Iterable[wm.Json]) -> wm.Json:
    """Once each, by its closest relation. Tests come after the code that they test."""
    unique: dict[tuple[str, str], wm.Json] = {}
    for node in sorted(nodes, key=lambda x: (is_test(x["path"]), _ORDER.index(x["relation"]))):
        unique.setdefault((node["path"], node["name"]), node)
    ranked = list(unique.values())
    return {"nodes": ranked[:_MAX_NEIGHBOURS], "rest": ranked[_MAX_NEIGHBOURS:]}


def _node(symbol: wm.Symbol) -> dict[str, object]:
    place = {"path": symbol.source.path, "line": symbol.definition.line}
    return {"name": symbol.qualified_name, "kind": symbol.kind, **place}


def _past(project: wm.Project, name: str, as_of: str) -> wm.Json | None:
    if not as_of or not (history := project.service(History)):
        return None
    past = history.past(name, as_of)
    places = [f"{x.path}:{x.line} {x.signature}" for x in past.definitions[:_MAX_PAST_PLACES]]
    return {"exists": past.exists, "reason": past.reason, "places": wm.mask(places)}


def _remembered(project: wm.Project, symbol: wm.Symbol) -> wm.Json:
    path, definition = symbol.source.path, symbol.definition
    rules, facts, fixes = (
        project.service(RuleBook),
        project.service(FactBook),
        project.service(FixBook),
    )
    co_edits = tool(project, "get_co_edit_suggestions")
    notes = {
        "rules": [x.description for x in (rules.rules_for(path) if rules else ())],
        "facts": [x["fact_text"] for x in (facts.facts_about(path) if facts else ())],
        "fixes": [
            fix.description
            for fix in (fixes.fixes(path) if fixes else ())
            if any(a <= definition.end_line and definition.line <= b for _, a, b in fix.regions)
        ],
        "partners": [
            f"{x['file_path']}: {x['reason']}"
            for x in (co_edits(project, file_path=path)["suggestions"] if co_edits else ())
        ],
    }
    return {key: {"items": x[:_MAX_NOTES], "total": len(x)} for key, x in notes.items()}
