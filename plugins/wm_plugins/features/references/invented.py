"""Names that a change starts to use and that are not there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import wm
from wm.kit import affected, alternatives, describe_owner
from wm.kit.builtins import is_installed_builtin

_MAX_FINDINGS = 25


def invented_names(check: wm.Check, change: wm.Change) -> Iterator[wm.Finding]:
    source = check.after.source(change.path)
    if source is None:
        return
    resolver = check.after.resolver(source.language)
    suspects: dict[tuple[object, ...], tuple[wm.Missing, wm.Reference]] = {}
    for reference in affected(check, change, source).references:
        for missing in resolver.verify(reference, source) if reference.use != "store" else ():
            if not source.expects_absence(reference.line):
                suspects.setdefault(_identity(missing), (missing, reference))
    earlier = _already_missing(check, change.path, suspects.values())
    new = [pair for identity, pair in suspects.items() if identity not in earlier]
    reported = 0
    for missing, reference in new:
        if reported < _MAX_FINDINGS and (
            confirmed := confirm(missing, reference, resolver, source)
        ):
            reported += 1
            yield _finding(confirmed, reference, resolver, source)


def confirm(
    missing: wm.Missing, reference: wm.Reference, resolver: wm.Resolver, source: wm.Source
) -> wm.Missing | None:
    wm.current_operation().check_time()
    is_python_global = source.language.name == "python" and not missing.owners
    if is_python_global and is_installed_builtin(resolver.code, missing.name):
        return None
    confirmed = resolver.confirm(missing, reference, wm.Place(source, reference.scope))
    owners = {
        x.file for owner in missing.owners for x in wm.sources_of(owner) if not x.is_dependency
    }
    # What git ignores is generated, and may be about to be generated again.
    return None if confirmed and owners and resolver.code.is_ignored(*owners) else confirmed


def _identity(missing: wm.Missing) -> tuple[object, ...]:
    return missing.name, missing.what, *sorted(map(describe_owner, missing.owners))


def _already_missing(
    check: wm.Check, path: str, suspects: Iterable[tuple[wm.Missing, wm.Reference]]
) -> set[tuple[object, ...]]:
    names = {name for missing, reference in suspects for name in (missing.name, reference.name)}
    source = check.before.source(path) if names else None
    if source is None:
        return set()
    resolver = check.before.resolver(source.language)
    # What is missing can also be the start of a dotted name or of a module's path.
    owners = ((x, x.expr[1] if isinstance(x.expr, tuple) else None) for x in source.references)
    same = (
        x
        for x, owner in owners
        if x.name in names or (isinstance(owner, str) and any(name in owner for name in names))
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
    shown = [_shown(name, None if missing.what == "keyword" else x) for name, x in options.items()]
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
        details={
            "name": missing.name,
            "alternatives": list(options),
            "full_name": None if is_external else _full_name(missing),
        },
    )


def _full_name(missing: wm.Missing) -> str | None:
    """As a definition in the project would be called."""
    if missing.what in ("keyword", "access", "module"):
        return None
    owner = missing.owners[0] if missing.owners else None
    if isinstance(owner, wm.Value):
        return f"{owner.symbol.qualified_name}.{missing.name}"
    return missing.name


def _shown(name: str, symbol: wm.Symbol | None) -> str:
    if symbol is None:
        return f"`{name}`"
    return f"`{symbol.signature}`" + (
        "" if symbol.source.is_dependency else f" ({symbol.location})"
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
    where = " (as installed)" if is_external else ""
    if not is_external and isinstance(first, wm.Value):
        where = f" ({first.symbol.location})"
    if missing.what == "access":
        return f"{owner}{where} exists, but is not accessible from here."
    if missing.what == "keyword":
        signature = f" It is `{first.symbol.signature}`." if isinstance(first, wm.Value) else ""
        return f"{owner}{where} takes no keyword argument `{name}`.{signature}"
    return f"{owner}{where} has no {'module ' if missing.what == 'module' else ''}`{name}`."
