"""Finds the calls that break a rule. It reads outlines, so comments and strings never match."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import wm
from wm_plugins.features.rules.book import Book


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


def violations(book: Book, check: wm.Check, change: wm.Change) -> Iterator[tuple[wm.Rule, Call]]:
    """Only those that the change introduces."""
    source = check.after.source(change.path)
    if source is None:
        return
    for rule in book.triggered_by({reference.name for reference in source.references}):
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


def _calls(rule: wm.Rule, code: wm.Snapshot, source: wm.Source, text: str | None) -> list[Call]:
    resolver = code.resolver(source.language)
    banned = set(rule.match["names"])
    last_names = {name.rpartition(".")[2].lstrip("~") for name in banned}
    aliases = {x.name for x in source.definitions if x.kind in wm.FORWARDING_KINDS}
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
        and (reference.name in last_names or reference.expr in aliases or "." not in rule.name)
        and _is_banned(banned, reference, resolver, source)
        and not _implements_replacement(rule, reference, resolver, source)
    ]


def _is_banned(
    banned: set[str], reference: wm.Reference, resolver: wm.Resolver, source: wm.Source
) -> bool:
    """A name that starts with `~` was learned from text that did not show where it comes from."""
    names = resolver.names_of(reference, source)
    if names & banned:
        return True
    endings = [name[1:] for name in banned if name.startswith("~")]
    if "." in (written := resolver.written(reference)):
        names.add(written)
    return any(
        name == end
        or (name.endswith(f".{end}") and ("." in end or isinstance(reference.expr, str)))
        for name in names
        for end in endings
    )


def _implements_replacement(
    rule: wm.Rule, reference: wm.Reference, resolver: wm.Resolver, source: wm.Source
) -> bool:
    """The wrapper that everyone should call has to make the banned call itself."""
    module = resolver.module_name(source)
    if any(name.startswith(f"{module}.") for name in rule.match.get("homes", ())):
        return True
    parts = rule.instead.split(".")
    around = [each.name for each in source.enclosing(reference.scope)]
    stem = source.path.rpartition("/")[2].partition(".")[0]
    return parts[-1] in around or (len(parts) > 1 and parts[0].lower() == stem.lower())
