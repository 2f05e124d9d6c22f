"""The fixes that are guarded today, and the ways to add and dismiss one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import wm
from wm.kit import Fix
from wm.kit.repository import is_test
from wm_plugins.features.regressions import ledger
from wm_plugins.features.regressions.catalogue import Catalogue, Entry, catalogue
from wm_plugins.features.regressions.guard import IMPORTS, Guard
from wm_plugins.features.regressions.locating import find_in, locate
from wm_plugins.features.regressions.making import guards_for
from wm_plugins.features.regressions.sifting import perhaps_in
from wm_plugins.features.regressions.units import File, saved_file, short_name

Region = tuple[str, int, int]
_MAX_DESCRIPTION = 2000
_MAX_GUARDS = 400
_SHORTEST_ID = 6
_NEW_HOMES_TRIED = 8


def fixes_in(project: wm.Project, path: str) -> Iterator[Fix]:
    """Newest first, and one at a time, since each may need two versions of a file parsed."""
    known, seen = catalogue(project), set[str]()
    if not known.entries or is_test(path):
        return
    file = saved_file(project, path)
    for entry in perhaps_in(known.entries, path, "\n".join(file.lines)):
        guards = [x for x in _telling(known.guards_of(entry)) if x.key not in seen]
        if entry.id not in seen and (regions := list(_regions(project, entry, guards, file))):
            seen.update((entry.id, *(x.key for x in guards)))
            yield _fix(entry, regions)


def all_fixes(project: wm.Project, entries: Iterable[Entry] | None = None) -> Iterator[Fix]:
    known, code = catalogue(project), project.code()
    by_id: dict[str, list[Entry]] = {}
    for entry in known.entries if entries is None else entries:
        by_id.setdefault(entry.id, []).append(entry)
    seen: set[str] = set()
    for files in by_id.values():
        guards = [(x, y) for x in files for y in _telling(known.guards_of(x)) if y.key not in seen]
        if regions := [x for entry, guard in guards for x in _anywhere(code, entry, guard)]:
            seen.update(guard.key for _, guard in guards)
            yield _fix(files[0], regions)


def _telling(guards: list[Guard]) -> list[Guard]:
    """An import that outlives the rest of its fix is no sign of it."""
    return [guard for guard in guards if guard.unit != IMPORTS] or guards


def _anywhere(code: wm.Snapshot, entry: Entry, guard: Guard) -> list[Region]:
    """In the fix's own file, or else in one that its unit has moved to."""
    project = code.project
    home = saved_file(project, entry.path)
    regions = list(_regions(project, entry, [guard], home))
    if regions or guard.unit in home.texts or not guard.is_essential or not guard.unit:
        return regions
    sources = islice(code.search(defines=short_name(guard.unit)), _NEW_HOMES_TRIED)
    files = (saved_file(project, x.path) for x in sources if not is_test(x.path))
    return [region for file in files for region in _regions(project, entry, [guard], file)]


def _regions(
    project: wm.Project, entry: Entry, guards: Iterable[Guard], file: File
) -> Iterator[Region]:
    for guard in guards:
        wm.current_operation().check_time()
        if site := find_in(guard, file, is_own_file=entry.path == file.path):
            home = saved_file(project, entry.path).unit(guard.unit)
            if site.unit is home or not locate(guard, home, at_home=True):
                yield file.path, *site.lines


def _fix(entry: Entry, regions: Iterable[Region]) -> Fix:
    merged: list[Region] = []
    for path, first, last in sorted(regions):
        if merged and merged[-1][0] == path and first <= merged[-1][2] + 1:
            merged[-1] = (path, merged[-1][1], max(last, merged[-1][2]))
        else:
            merged.append((path, first, last))
    said = (entry.description, entry.time, entry.commit, entry.test)
    return Fix(entry.id, *said, tuple(merged), entry.is_minor)


def entries_called(known: Catalogue, id: str) -> list[Entry]:
    """By a prefix of a fix's id or of its commit."""
    if len(id) < _SHORTEST_ID:
        return []
    return [x for x in known.entries if x.id.startswith(id) or (x.commit or "").startswith(id)]


def record(
    project: wm.Project,
    changes: Sequence[wm.Change],
    description: str,
    *,
    author: wm.Author,
    test: str | None = None,
    commit: str | None = None,
    session: str | None = None,
    cause: wm.Json | None = None,
) -> str | None:
    if not description.strip() or len(description) + len(test or "") > _MAX_DESCRIPTION:
        raise wm.WmError(f"Say what was fixed, in at most {_MAX_DESCRIPTION} characters.")
    edits = (x for x in changes if x.before and x.after and not is_test(x.path))
    files = {x.path: guards for x in edits if (guards := guards_for(project, x))}
    keys = sorted(guard.key for guards in files.values() for guard in guards)
    if not keys:
        return None
    if len(keys) > _MAX_GUARDS:
        raise wm.WmError(
            f"Nothing was recorded: a fix is limited to {_MAX_GUARDS} hunks. Name only its files."
        )
    stored = [{"path": path, "guards": [x._asdict() for x in each]} for path, each in files.items()]
    said = {"description": " ".join(description.split()), "test": test, "commit": commit}
    id = wm.content_id(keys)[:12]
    event = ledger.FIXES.event(
        ledger.RECORDED,
        id,
        {**said, "files": stored},
        author=author,
        session=session,
        cause=cause,
    )
    project.journal.append(event)
    return id


def dismiss(project: wm.Project, id: str, reason: str) -> Entry:
    """Names the guards themselves, so that the dismissal outlives a rebase."""
    entries = entries_called(catalogue(project), id)
    if len({entry.commit or entry.id for entry in entries}) != 1:
        raise wm.WmError(f"{id!r} is not the id of exactly one fix. `wm fixes` lists them.")
    keys = sorted({guard.key for entry in entries for guard in entry.guards()})
    body = {"description": entries[0].description, "reason": reason, "guards": keys}
    project.journal.append(
        ledger.FIXES.event(ledger.DISMISSED, entries[0].id, body, author="human")
    )
    return entries[0]


def restore(project: wm.Project, id: str) -> str:
    dismissed = [x for x, _, _ in ledger.latest(project, ledger.DISMISSED) if x.startswith(id[:12])]
    if len(dismissed) != 1 or len(id) < _SHORTEST_ID:
        raise wm.WmError(f"{id!r} is not a dismissed fix. `wm fixes list --dismissed` shows them.")
    project.journal.append(ledger.FIXES.event(ledger.RESTORED, dismissed[0], {}, author="human"))
    return dismissed[0]
