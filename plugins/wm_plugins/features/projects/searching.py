"""Finds symbols, files, rules and facts in every registered project."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Annotated, NamedTuple

import wm
from wm.kit import FactBook, RuleBook
from wm_plugins.features.projects.registry import registered

_MAX_RESULTS = 100
_MAX_QUERY = 200
_MAX_SIGNATURE = 300
_EXACT, _START, _PART, _PROSE = range(4)


class _Hit(NamedTuple):
    closeness: int
    entity_type: str
    name: str
    file_path: str | None
    signature: str
    line: int | None = None


def search_global(
    project: wm.Project, query: Annotated[str, "A name or part of one."], limit: int = 20
) -> wm.Json:
    """Find symbols, files, rules and facts in the user's registered projects."""
    words = query.casefold().split()
    if not words or len(query) > _MAX_QUERY:
        raise wm.WmError(f"Give a name or a few words, in at most {_MAX_QUERY} characters.")
    if limit < 1:
        raise wm.WmError("The limit must be at least 1.")
    limit, entries = min(limit, _MAX_RESULTS), registered(project)
    ranked: list[tuple[int, str, _Hit]] = []
    skipped = []
    for entry in entries:
        try:
            hits = _search(entry.open(project), words, limit)
        except (wm.WmError, OSError) as error:
            skipped.append({"project": entry.name, "reason": str(error)})
        else:
            ranked += [(turn, entry.name, hit) for turn, hit in enumerate(hits)]
    # Projects take turns, so that a large one cannot crowd out the others.
    ranked.sort(key=lambda x: (x[2].closeness, x[0]))
    results = [_shown(name, hit) for _, name, hit in ranked[:limit]]
    found = {"query": query, "results": results, "count": len(results), "skipped": skipped}
    if not entries:
        found["message"] = "No project is registered. Run `wm register` in each one."
    return found


def _search(project: wm.Project, words: Sequence[str], limit: int) -> list[_Hit]:
    code = project.code()
    hits = [
        *islice(_symbols(code, words), limit),
        *_files(code, words),
        *_remembered(project, words, limit),
    ]
    return sorted(hits, key=lambda hit: hit.closeness)[:limit]


def _symbols(code: wm.Snapshot, words: Sequence[str]) -> Iterator[_Hit]:
    """The closest names first. `User.save` finds `save` in `User`."""
    owner, _, last = words[-1].rpartition(".")
    words = [*words[:-1], last]
    code.paths()  # brings the index up to date
    names = [x for x in code.project.index.defined_names() if last and _has(x, words)]
    for name in sorted(names, key=lambda name: (_closeness(name, words), len(name), name)):
        for source in code.search(defines=name):
            for symbol in source.symbols(name):
                full, line = symbol.qualified_name, symbol.definition.line
                if owner in full.casefold().rpartition(".")[0]:
                    closeness = _closeness(name, words)
                    yield _Hit(closeness, symbol.kind, full, source.path, symbol.signature, line)


def _files(code: wm.Snapshot, words: Sequence[str]) -> Iterator[_Hit]:
    for path in code.paths():
        name = posixpath.basename(path)
        if _has(path if "/" in words[-1] else name, words):
            yield _Hit(_closeness(name, words), "file", name, path, "")


def _remembered(project: wm.Project, words: Sequence[str], limit: int) -> Iterator[_Hit]:
    if rules := project.service(RuleBook):
        for rule in rules.rules_in_force():
            if _has(f"{rule.name} {rule.description}", words):
                closeness = _closeness(rule.name, words)
                yield _Hit(closeness, "constraint", rule.name, None, rule.description)
    if facts := project.service(FactBook):
        for fact in facts.search_facts(" ".join(words), limit):
            if not fact["stale"]:
                path = next(iter(fact["files"]), None)
                yield _Hit(_PROSE, "fact", fact["id"], path, fact["fact_text"])


def _has(text: str, words: Sequence[str]) -> bool:
    folded = text.casefold()
    return all(word in folded for word in words)


def _closeness(name: str, words: Sequence[str]) -> int:
    name, asked = name.casefold().replace("_", ""), "".join(words).replace("_", "")
    return _EXACT if name == asked else _START if name.startswith(asked) else _PART


def _shown(project: str, hit: _Hit) -> wm.Json:
    fields = {key: value for key, value in hit._asdict().items() if key != "closeness"}
    return {"project": project, **fields, "signature": wm.mask_text(hit.signature)[:_MAX_SIGNATURE]}
