"""Names that a change starts to use and that are not there."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import wm
from wm.kit import alternatives, describe_owner, mentions, nearest

_MAX_FINDINGS = 25


def invented_names(check: wm.Check, change: wm.Change) -> Iterator[wm.Finding]:
    source = check.after.source(change.path)
    if source is None:
        return
    resolver = check.after.resolver(source.language)
    suspects: dict[tuple[object, ...], tuple[wm.Missing, wm.Reference]] = {}
    for reference in source.references:
        for missing in resolver.verify(reference, source) if reference.use != "store" else ():
            if not source.expects_absence(reference.line):
                suspects.setdefault(_identity(missing), (missing, reference))
    earlier = _already_missing(
        check, change, {reference.name for _, reference in suspects.values()}
    )
    new = [pair for identity, pair in suspects.items() if identity not in earlier]
    for missing, reference in new[:_MAX_FINDINGS]:
        if confirmed := confirm(missing, reference, resolver, source):
            yield _finding(confirmed, reference, resolver, source)


def confirm(
    missing: wm.Missing, reference: wm.Reference, resolver: wm.Resolver, source: wm.Source
) -> wm.Missing | None:
    confirmed = resolver.confirm(missing, reference, wm.Place(source, reference.scope))
    owners = {
        x.file for owner in missing.owners for x in wm.sources_of(owner) if not x.is_dependency
    }
    # What git ignores is generated, and may be about to be generated again.
    return None if confirmed and owners and resolver.code.is_ignored(*owners) else confirmed


def _identity(missing: wm.Missing) -> tuple[object, ...]:
    return missing.name, missing.what, *sorted(map(describe_owner, missing.owners))


def _already_missing(
    check: wm.Check, change: wm.Change, names: set[str]
) -> set[tuple[object, ...]]:
    source = check.before.source(change.path) if names else None
    if source is None:
        return set()
    resolver = check.before.resolver(source.language)
    same = (
        x
        for x in source.references
        if x.name in names
        or x.use == "import"
        or (isinstance(x.expr, tuple) and isinstance(x.expr[1], str))
    )
    return {
        _identity(missing) for reference in same for missing in resolver.verify(reference, source)
    }


def _finding(
    missing: wm.Missing, reference: wm.Reference, resolver: wm.Resolver, source: wm.Source
) -> wm.Finding:
    is_external = _is_external(missing, resolver.code)
    is_sure = missing.is_certain and not source.guards_at(reference.line)
    is_sure = is_sure and (not is_external or resolver.is_environment_known(source))
    options = alternatives(missing, resolver, wm.Place(source, reference.scope))
    shown = [
        f"`{name}`"
        if symbol is None or missing.what == "keyword"
        else f"`{symbol.signature}`"
        + ("" if symbol.source.is_dependency else f" ({symbol.location})")
        for name, symbol in options.items()
    ]
    return wm.Finding(
        source="reference",
        rule=f"missing-{missing.what}:{missing.name}",
        severity="error" if is_sure else "warning",
        path=source.path,
        line=reference.line,
        description=_describe(missing, is_external),
        suggestion=f"Nearest: {', '.join(shown)}." if shown else "",
        denies=is_sure and is_external,
        holds=is_sure,
        details={"name": missing.name, "alternatives": list(options)},
    )


def _is_external(missing: wm.Missing, code: wm.Snapshot) -> bool:
    """Whether nothing that the agent might write next could supply the name."""
    places = [x.file for owner in missing.owners for x in wm.sources_of(owner)]
    places += [
        f"{x}/" for owner in missing.owners if isinstance(owner, wm.Module) for x in owner.folders
    ]
    return bool(places) and all(map(code.project.index.is_dependency, places))


def _describe(missing: wm.Missing, is_external: bool) -> str:
    name, owners = missing.name, missing.owners
    if not owners:
        return f"`{name}` is not defined or imported here."
    first = owners[0]
    owner = " or ".join(dict.fromkeys(f"`{describe_owner(each) or '.'}`" for each in owners[:3]))
    where = (
        " (as installed)"
        if is_external
        else f" ({first.symbol.location})"
        if isinstance(first, wm.Value)
        else ""
    )
    if missing.what == "access":
        return f"{owner}{where} exists, but is not accessible from here."
    if missing.what == "keyword":
        signature = f" It is `{first.symbol.signature}`." if isinstance(first, wm.Value) else ""
        return f"{owner}{where} takes no keyword argument `{name}`.{signature}"
    return f"{owner}{where} has no {'module ' if missing.what == 'module' else ''}`{name}`."


def unheard_of_calls(check: wm.Check, change: wm.Change) -> Iterator[wm.Finding]:
    """Calls on a receiver of unknown type, by a name that occurs nowhere at all."""
    code, source = check.after, check.after.source(change.path)
    if source is None:
        return
    resolver = code.resolver(source.language)
    own_names = {definition.name for definition in source.definitions}
    calls: dict[str, list[wm.Reference]] = {}
    for reference in source.references:
        if reference.use == "call" and reference.name not in own_names:
            calls.setdefault(reference.name, []).append(reference)
    for name, references in calls.items():
        if change.before and name in change.before and _occurrences(name, change.before):
            continue
        unknown = [
            x
            for x in references
            if resolver.has_unknown_receiver(x, source) and not source.expects_absence(x.line)
        ]
        if not unknown or _is_indexed(name, code, source):
            continue
        libraries = resolver.once(("libraries", source), lambda: resolver.libraries(source), None)
        if libraries is None:
            return
        if _occurrences(name, change.after or "") <= len(references) and _is_nowhere(
            name, libraries, code, source
        ):
            options = nearest(name, code.project.index.defined_names())
            yield wm.Finding(
                source="reference",
                rule=f"unheard-of:{name}",
                severity="warning",
                path=source.path,
                line=unknown[0].line,
                description=f"`{name}` occurs nowhere in the project, "
                "its dependencies or the standard library.",
                suggestion=f"Nearest: {', '.join(f'`{x}`' for x in options)}." if options else "",
                details={"name": name, "alternatives": options},
            )


def _occurrences(name: str, text: str) -> int:
    return len(re.findall(rf"{re.escape(name)}(?<![\w$]{re.escape(name)})(?![\w$])", text))


def _is_indexed(name: str, code: wm.Snapshot, own: wm.Source) -> bool:
    if any(x.symbols(name) for x in code.search(sample=2, defines=name)):
        return True
    users = (x for x in code.search(sample=3, uses=name) if x is not own)
    return any(reference.name == name for source in users for reference in source.references)


def _is_nowhere(
    name: str, libraries: Sequence[wm.Library], code: wm.Snapshot, own: wm.Source
) -> bool:
    if any(wm.libraries_with(name, libraries, code)):
        return False
    return not any(mentions(code, name, (path for path in code.paths() if path != own.path)))
