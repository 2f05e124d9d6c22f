"""Things that a change removes or renames while other files still use them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import wm
from wm_plugins.features.references.invented import confirm

_USERS_SHOWN = 8
_MAX_NAMES = 40


def removals_in_use(check: wm.Check, change: wm.Change) -> Iterator[wm.Finding]:
    before, after = check.before.source(change.path), check.after.source(change.path)
    if before is None:
        return
    remaining = {symbol.qualified_name for symbol in _offered(after)} if after else set()
    gone = {x.qualified_name: x for x in _offered(before) if x.qualified_name not in remaining}
    module = before.path.rpartition("/")[2].partition(".")[0]
    if module in ("__init__", "index", "mod", "lib"):
        module = before.folder.rpartition("/")[2]
    searches = {
        # Every file drops imports, and only a file that names this module can be using one.
        label: (x.name, f"{x.name} {module}" if x.kind == "import" else x.name, x.definition.line)
        for label, x in gone.items()
        if not (x.parent and x.parent.qualified_name in gone)
    }
    if after is None:
        searches = {change.path: (module, module, 1), **searches}
    for label, (name, terms, line) in islice(searches.items(), _MAX_NAMES):
        if users := list(islice(_broken_users(check, before, name, terms), _USERS_SHOWN + 1)):
            more = " and more" if len(users) > _USERS_SHOWN else ""
            yield wm.Finding(
                source="reference",
                rule=f"removed-in-use:{name}",
                severity="warning",
                path=change.path,
                line=line,
                description=f"`{label}` goes away, but is still used at "
                f"{', '.join(users[:_USERS_SHOWN])}{more}.",
                suggestion="Update those too.",
                details={"name": name, "users": users[:_USERS_SHOWN]},
            )


def _offered(source: wm.Source) -> Iterator[wm.Symbol]:
    """What another file could name."""
    yield from (x for x in source.declared(0) if x.kind in wm.FORWARDING_KINDS)
    for symbol in source.symbols():
        if not any(x.kind in wm.FUNCTION_KINDS for x in source.enclosing(symbol.definition.scope)):
            yield symbol


def _broken_users(check: wm.Check, changed: wm.Source, name: str, terms: str) -> Iterator[str]:
    now, earlier = (code.resolver(changed.language) for code in (check.after, check.before))
    for source in check.after.search(changed.language, uses=terms):
        wm.current_operation().check_time()
        for reference in source.references if source.file != changed.file else ():
            if reference.name != name or reference.use == "store":
                continue
            broken = now.verify(reference, source)
            if (
                broken
                and not earlier.verify(reference, source)
                and confirm(broken[0], reference, now, source)
            ):
                yield f"{source.path}:{reference.line}"
