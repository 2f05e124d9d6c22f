"""Answers a query: about the code now or earlier, the stored facts, or the rules."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any, Literal

import wm
from wm.kit import RuleBook, usages, words_in
from wm_plugins.features.query.finding import Hit, Verdict, find
from wm_plugins.features.query.reading import name_in, words_of
from wm_plugins.features.query.remembering import fate_of, history_limits, past_of, stored_facts
from wm_plugins.features.query.shaping import (
    MAX_CALLERS,
    MAX_FACTS,
    answer_of,
    record,
    sentence_on,
    with_fate,
    with_stored,
)

_MAX_QUERY = 2000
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
    as_of: Annotated[str | None, "A date, a time or a commit."] = None,
    content_type: Literal["rule", "fact", "procedure"] | None = None,
    context: Annotated[dict[str, Any] | str | None, "Unused."] = None,
) -> wm.Json:
    """Check that a name exists, in the project or its dependencies, before you use it.

    `exists` is null for unknown. Gives location, signature, callers, stored facts and, for a
    miss, the nearest names or what replaced it.
    """
    if not query.strip() or len(query) > _MAX_QUERY:
        raise wm.WmError(f"A query is a name or some words, of at most {_MAX_QUERY} characters.")
    if entity_type == "constraint" or content_type == "rule":
        if as_of:
            raise wm.WmError("`as_of` is for code and facts. `wm why ID` shows a rule's past.")
        return _rules(project, query)
    name = name_in(query) if content_type != "procedure" else None
    if as_of:
        answer = _then(project, name, entity_type, as_of)
    elif content_type == "procedure":
        answer = answer_of(Verdict(False), sentence_on(None, Verdict(False)), [], 0)
    else:
        answer = _now(project, query, name, entity_type)
    stored = stored_facts(project, query, name, MAX_FACTS, answer.get("as_of"))
    return with_stored(answer, stored, is_free_text=name is None) if stored else answer


def _then(project: wm.Project, name: str | None, entity_type: str | None, as_of: str) -> wm.Json:
    past, wanted = past_of(project, name, as_of), _KINDS.get(entity_type or "")
    found = [x for x in past.definitions if wanted is None or x.kind in wanted]
    verdict = Verdict(past.exists, past.reason)
    if past.definitions and not found:
        verdict = Verdict(False, f"it was a {past.definitions[0].kind}, not a {entity_type}")
    when = f"at commit {past.commit[:7]}" if past.commit else f"on {past.time[:10]}"
    if name is None:
        sentence = "No stored fact matched then. To look at the code of that time, give a name."
    elif verdict.exists:
        sentence = f"Yes: {name} existed {when}."
    else:
        sentence = sentence_on(name, verdict._replace(reason=f"{when}, {verdict.reason}"))
    facts = [
        record(
            f"{x.kind} {x.name} at {x.path}:{x.line}: {x.signature}".rstrip(": "),
            f"{x.path}:{x.line}",
            name=x.name,
            kind=x.kind,
            file_path=x.path,
            line=x.line,
            end_line=x.end_line,
            signature=x.signature,
        )
        for x in found[:MAX_FACTS]
    ]
    moment = {"as_of": past.time, "commit": past.commit}
    return {**answer_of(verdict, sentence, facts, len(found)), **moment}


def _now(project: wm.Project, query: str, name: str | None, entity_type: str | None) -> wm.Json:
    code = project.code()
    if name is None:
        matches = tuple(islice(_search(code, query), MAX_FACTS * 5))
        verdict = Verdict(None if matches else False, hits=matches)
    else:
        verdict = find(code, name)
    fate = fate_of(project, name) if name and not verdict.exists else []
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
        for number, hit in enumerate(hits[:MAX_FACTS])
    ]
    answer = answer_of(verdict, sentence_on(name, verdict), facts, len(hits))
    if name and verdict.exists is False and not fate and (limits := history_limits(project)):
        return {**answer, "history_limits": limits}
    return with_fate(answer, fate) if fate else answer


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
        return record(
            f"module {name} at {path}", path, name=name, kind=kind, file_path=path, members=members
        )
    symbol = thing.symbol
    found = list(islice(_callers(code, symbol), MAX_CALLERS + 1)) if with_callers else []
    return record(
        f"{kind} {name} at {symbol.location}: {symbol.signature}",
        symbol.location,
        name=name,
        kind=kind,
        file_path=symbol.source.path,
        line=symbol.definition.line,
        end_line=symbol.definition.end_line,
        signature=symbol.signature,
        callers=found[:MAX_CALLERS],
        more_callers=len(found) > MAX_CALLERS,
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


def _rules(project: wm.Project, query: str) -> wm.Json:
    book, words = project.service(RuleBook), [word.lower() for word in words_of(query)]
    facts = [
        record(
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
    return answer_of(Verdict(bool(facts)), sentence, facts[:MAX_FACTS], len(facts))
