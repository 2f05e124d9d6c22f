"""The answer to a query, in the shape that world-model-mcp's users know."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any, Literal

import wm
from wm.kit import RuleBook, usages, words_in
from wm_plugins.features.query.finding import Hit, Verdict, find
from wm_plugins.features.query.reading import name_in, words_of

_MAX_QUERY = 2000
_MAX_FACTS = 10
_MAX_CALLERS = 20
_MAX_USAGES_READ = 200
_FACTS_WITH_CALLERS = 3
_FILES_PER_WORD = 200
_KINDS = {
    "function": wm.FUNCTION_KINDS,
    "class": wm.TYPE_KINDS | {"type"},
    "file": {"module"},
    "package": {"module", "namespace"},
}

EntityType = Literal["api", "function", "class", "constraint", "file", "package"]


def query_fact(
    project: wm.Project,
    query: Annotated[str, "A name (User.findByEmail), a module, a question or free text."],
    entity_type: EntityType | None = None,
    context: Annotated[dict[str, Any] | None, "Accepted and unused."] = None,
) -> wm.Json:
    """Check that a name exists, in the project or its dependencies, before you use it.

    `exists` is true, false, or null for unknown. Gives location, signature, callers and, for a
    miss, the nearest real names.
    """
    if not query.strip() or len(query) > _MAX_QUERY:
        raise wm.WmError(f"A query is a name or some words, of at most {_MAX_QUERY} characters.")
    if entity_type == "constraint":
        return _rules(project, query)
    code, name = project.code(), name_in(query)
    if name is None:
        matches = tuple(islice(_search(code, query), _MAX_FACTS * 5))
        verdict = Verdict(None if matches else False, hits=matches)
    else:
        verdict = find(code, name)
    wanted = _KINDS.get(entity_type or "")
    hits = [hit for hit in verdict.hits if wanted is None or _kind(hit) in wanted]
    if name and verdict.hits and not hits:
        verdict = Verdict(False, f"it is a {_kind(verdict.hits[0])}, not a {entity_type}")
    if name:
        hits.sort(key=_remoteness)
    if name and verdict.exists is False and name.isalpha() and not verdict.alternatives:
        verdict = verdict._replace(
            alternatives=tuple(_name(x) for x in islice(_search(code, name), 5))
        )
    facts = [
        _fact(code, hit, with_callers=bool(name) and number < _FACTS_WITH_CALLERS)
        for number, hit in enumerate(hits[:_MAX_FACTS])
    ]
    return _answer(verdict, _sentence(name, verdict), facts, len(hits))


def _answer(verdict: Verdict, sentence: str, facts: list[dict[str, Any]], total: int) -> wm.Json:
    callers = {x["location"]: x for fact in facts for x in fact["callers"]}
    return {
        "exists": verdict.exists,
        "answer": sentence,
        "facts": facts,
        "facts_total": total,
        "callers": list(callers.values())[:_MAX_CALLERS],
        "alternatives": list(verdict.alternatives),
        "confidence": 0.0 if verdict.exists is None else 1.0,
    }


def _sentence(name: str | None, verdict: Verdict) -> str:
    if name is None:
        return "These names share words with the text." if verdict.hits else "Nothing matches."
    if verdict.exists:
        return f"Yes: {name} exists."
    return f"{'Unknown' if verdict.exists is None else 'No'}: {verdict.reason}."


def _kind(hit: Hit) -> str:
    return hit.thing.symbol.kind if isinstance(hit.thing, wm.Value) else "module"


def _name(hit: Hit) -> str:
    thing = hit.thing
    return thing.symbol.qualified_name if isinstance(thing, wm.Value) else thing[0]


def _remoteness(hit: Hit) -> tuple[bool, ...]:
    """Sorts the definition that was most likely meant to the front."""
    paths = [source.path for source in wm.sources_of(hit.thing)]
    is_data = _kind(hit) in ("variable", "field")
    return any("test" in path for path in paths), is_data, "." in _name(hit)


def _search(code: wm.Snapshot, text: str) -> Iterator[Hit]:
    """Definitions whose names hold the most of the text's words."""
    words = {part for word in words_of(text)[:12] for part in words_in(word)}
    if not words:
        return
    together = list(islice(code.search(words=" ".join(words)), _FILES_PER_WORD))
    sources = together or {
        x for word in words for x in code.search(words=word, sample=_FILES_PER_WORD // 4)
    }
    scored = []
    for source in sources:
        for symbol in source.symbols():
            own = set(words_in(symbol.name))
            if own & words:
                shared = len(words & set(words_in(symbol.qualified_name)))
                scored.append(
                    ((-shared, "test" in source.path, len(own - words), symbol.location), symbol)
                )
    for rank, symbol in sorted(scored, key=lambda pair: pair[0]):
        if -rank[0] * 2 >= len(words):
            yield Hit(code.resolver(symbol.source.language), wm.Value(symbol))


def _fact(code: wm.Snapshot, hit: Hit, *, with_callers: bool) -> dict[str, Any]:
    thing, name, kind = hit.thing, _name(hit), _kind(hit)
    if not isinstance(thing, wm.Value):
        folders = thing.folders if isinstance(thing, wm.Module) else ()
        path = next(
            (x.path for x in wm.sources_of(thing)),
            next(iter(folders), name).removeprefix(f"{code.root}/"),
        )
        names = (x.name for x in hit.resolver.members(thing) if x.kind != "import")
        members = [x for x in dict.fromkeys(names) if not x.startswith("_")][:50]
        return _record(
            f"module {name} at {path}", path, name=name, kind=kind, file_path=path, members=members
        )
    symbol = thing.symbol
    found = list(islice(_callers(code, symbol), _MAX_CALLERS + 1)) if with_callers else []
    return _record(
        f"{kind} {name} at {symbol.location}: {symbol.signature}",
        symbol.location,
        name=name,
        kind=kind,
        file_path=symbol.source.path,
        line=symbol.definition.line,
        end_line=symbol.definition.end_line,
        signature=symbol.signature,
        callers=found[:_MAX_CALLERS],
        more_callers=len(found) > _MAX_CALLERS,
    )


def _callers(code: wm.Snapshot, symbol: wm.Symbol) -> Iterator[wm.Json]:
    """Certain ones first; then calls of that name on a receiver of unknown type."""
    possible = []
    for usage in islice(usages(code, symbol, ["call"]), _MAX_USAGES_READ):
        caller = {"location": usage.location, "caller": usage.caller, "certain": usage.is_certain}
        if usage.is_certain:
            yield caller
        else:
            possible.append(caller)
    definitions = (
        x for source in code.search(defines=symbol.name) for x in source.symbols(symbol.name)
    )
    # With no other method of that name in the project, such a call probably is this one.
    if possible and not symbol.source.is_dependency and len(list(islice(definitions, 2))) == 1:
        yield from possible


def _record(
    text: str, evidence: str, evidence_type: str = "source_code", **more: Any
) -> dict[str, Any]:
    return {
        "id": wm.content_id(text)[:12],
        "fact_text": text,
        "location": evidence,
        "callers": [],
        **more,
        "status": "canonical",
        "confidence": 1.0,
        "evidence_type": evidence_type,
        "evidence_path": evidence,
        "entity_ids": [],
        **dict.fromkeys(("valid_at", "invalid_at", "derived_from", "session_id", "created_at")),
    }


def _rules(project: wm.Project, query: str) -> wm.Json:
    book, words = project.service(RuleBook), [word.lower() for word in words_of(query)]
    facts = [
        _record(
            rule.description,
            f"rule:{rule.id}",
            "user_correction",
            name=rule.name,
            kind="constraint",
        )
        for rule in (book.rules_in_force() if book and words else ())
        if all(word in f"{rule.name} {rule.description} {rule.reason}".lower() for word in words)
    ]
    sentence = "These rules match." if facts else "No rule matches."
    return _answer(Verdict(bool(facts)), sentence, facts[:_MAX_FACTS], len(facts))
