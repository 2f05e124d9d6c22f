"""Finds the calls that break a rule. It reads outlines, so comments and strings never match."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import wm

MATCH_KEYS = ("names", "endings", "members")


class Call(NamedTuple):
    written: str
    line: int
    text: str
    """Of its line, without spaces."""
    within: str


def applies(rule: wm.Rule, path: str, language: wm.Language | None) -> bool:
    if rule.language and (language is None or language.name != rule.language):
        return False
    if not rule.scope:
        return True
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(rule.scope).match_file(path)


def violations(
    triggered_by: Callable[[Collection[str]], list[wm.Rule]], check: wm.Check, change: wm.Change
) -> Iterator[tuple[wm.Rule, Call]]:
    """Only those that the change introduces."""
    source = check.after.source(change.path)
    if source is None:
        return
    for rule in triggered_by({reference.name for reference in source.references}):
        if rule.kind != "call" or not applies(rule, change.path, source.language):
            continue
        if not (after := _calls(rule, check.after, source, change.after)):
            continue
        earlier = check.before.source(change.path)
        before = _calls(rule, check.before, earlier, change.before) if earlier else []
        for call in _introduced(before, after, earlier, source):
            yield rule, call


def _introduced(
    before: list[Call], after: list[Call], old: wm.Source | None, new: wm.Source
) -> list[Call]:
    """A call that was moved, reworded, or is in a function that was renamed, is not new."""
    names = [
        {x.qualified_name for x in source.symbols()} if source else set() for source in (old, new)
    ]
    lasting = {"", *names[0] & names[1]}
    return wm.introduced(
        before,
        after,
        lambda call: (call.text, call.within),
        lambda call: call.text,
        lambda call: call.within if call.within in lasting else None,
    )


def triggers(match: wm.Json) -> set[str]:
    """A file can break the rule only if it uses one of these names."""
    banned = (name for key in MATCH_KEYS for name in match.get(key, ()))
    return {re.split(r"[.:/]", name)[-1] for name in banned}


def _calls(rule: wm.Rule, code: wm.Snapshot, source: wm.Source, text: str | None) -> list[Call]:
    resolver = code.resolver(source.language)
    names = triggers(rule.match) | {x.name for x in source.definitions if x.kind == "import"}
    lines = (text or "").split("\n")
    return [
        Call(
            resolver.written(reference),
            reference.line,
            "".join(lines[reference.line - 1].split()),
            source.name_of_scope(reference.scope),
        )
        for reference in source.references
        if reference.use == "call"
        and reference.name in names
        and _is_banned(rule.match, reference, resolver, source)
        and not _implements_replacement(rule, reference, resolver, source)
    ]


def _is_banned(
    match: wm.Json, reference: wm.Reference, resolver: wm.Resolver, source: wm.Source
) -> bool:
    names = resolver.names_of(reference, source)
    if not names.isdisjoint(match.get("names", ())):
        return True
    is_bare = isinstance(reference.expr, str)
    if not is_bare and reference.name in match.get("members", ()):
        is_the_projects = any(
            not x.source.is_dependency for x in resolver.targets(reference, source)
        )
        root = resolver.written(reference).partition(".")[0]
        is_on_a_module = any(x.kind == "import" for x in source.declared(0, root))
        return not (is_the_projects or is_on_a_module)
    spellings = names if is_bare else {*names, resolver.written(reference)}
    endings = (ending for ending in match.get("endings", ()) if is_bare or "." in ending)
    return any(f".{name}".endswith(f".{ending}") for ending in endings for name in spellings)


def _implements_replacement(
    rule: wm.Rule, reference: wm.Reference, resolver: wm.Resolver, source: wm.Source
) -> bool:
    """The wrapper that everyone should call has to make the banned call itself."""
    wanted = rule.match.get("wanted", {})
    if "names" in wanted:
        return any(name.startswith(f"{resolver.module_name(source)}.") for name in wanted["names"])
    # The correction did not show where the wrapper lives, so go by what it is called.
    root = rule.instead.partition(".")[0].lower()
    around = [each.name.lower() for each in source.enclosing(reference.scope)]
    stem = source.path.rpartition("/")[2].partition(".")[0].lower()
    offers_it = any(x.name == rule.instead.rpartition(".")[2] for x in source.symbols())
    return root in around or (stem == root and offers_it)
