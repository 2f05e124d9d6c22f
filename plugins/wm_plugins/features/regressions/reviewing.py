"""Looks closely at changes that come near a fix."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial

import wm
from wm.kit.repository import commit_named, is_test, stored_texts
from wm_plugins.features.regressions.aligning import Pair, changed_pairs
from wm_plugins.features.regressions.catalogue import Catalogue, Entry
from wm_plugins.features.regressions.doubting import is_in_doubt
from wm_plugins.features.regressions.guard import Guard, is_local
from wm_plugins.features.regressions.locating import find_in, is_home, locate
from wm_plugins.features.regressions.replacing import (
    has_gained,
    is_replaced,
    rewrites_its_line,
    writes_anything,
)
from wm_plugins.features.regressions.undoing import Undone, is_groundwork, undone
from wm_plugins.features.regressions.units import File, file_of, saved_text, short_name

_RECENT_FILES = 20
_SPRAWLING = 20
_QUOTED = 160


class Review:
    def __init__(self, project: wm.Project, changes: Sequence[wm.Change], known: Catalogue) -> None:
        self._project = project
        self._changes = changes
        self._known = known
        self._file = partial(file_of, project)
        self._files = [(self._file(x.path, x.before), self._file(x.path, x.after)) for x in changes]
        self._pairs = changed_pairs(self._files)
        self._all_pairs = [pair for group in self._pairs for pair in group]
        self._reported: set[str] = set()

    def findings(self, number: int, entry: Entry, guards: list[Guard]) -> Iterator[wm.Finding]:
        """What one of the changes does to one fix."""
        change, before = self._changes[number], self._files[number][0]
        cases = [case for guard in guards for case in self._cases(guard, entry, number)]
        if cases and self._is_part_of_other_work(cases, guards, number):
            return
        if any(case.guard.is_essential for case in cases):
            standing = [
                x for x in cases if x.guard.is_essential and self._stands(x, cases, number, entry)
            ]
        elif cases and self._is_plain_reversal(cases, guards, number):
            standing = [case for case in cases if not self._has_moved(case, entry)]
        else:
            return
        doubted = [x for x in standing if is_in_doubt(x, cases)]
        for case in sorted(standing, key=lambda x: (x in doubted, x.site.start - x.site.end)):
            if case.guard.key not in self._reported and self._is_in_force(case, entry, change):
                self._reported.update(x.guard.key for x in cases)
                yield _finding(case, entry, before, is_doubted=case in doubted)
                return

    def _cases(self, guard: Guard, entry: Entry, number: int) -> Iterator[Undone]:
        wm.current_operation().check_time()
        before = self._files[number][0]
        is_own_file = entry.path == before.path
        for pair in self._pairs[number]:
            at_home = is_home(guard, pair.before.name, before, is_own_file=is_own_file)
            site = (at_home or guard.is_essential) and locate(guard, pair.before, at_home=at_home)
            case = site and undone(guard, site, pair)
            if case and (at_home or not self._is_still_at_home(guard, entry)):
                yield case

    def _is_still_at_home(self, guard: Guard, entry: Entry) -> bool:
        """If so, the same code anywhere else is only a look-alike."""
        texts = (x.before for x in self._changes if x.path == entry.path)
        home = self._file(entry.path, next(texts, None) or saved_text(self._project, entry.path))
        return bool(locate(guard, home.unit(guard.unit), at_home=True))

    def _is_plain_reversal(self, cases: list[Undone], guards: list[Guard], number: int) -> bool:
        """Whether the change takes back all of the fix in this file, and does nothing else."""
        if {case.guard.key for case in cases} != {guard.key for guard in guards}:
            return False
        return all(any(x.pair is pair for x in cases) for pair in self._pairs[number])

    def _is_part_of_other_work(self, cases: list[Undone], guards: list[Guard], number: int) -> bool:
        """A sprawling fix has many hunks that are not its point, and new code may unmake a few."""
        if len(guards) <= _SPRAWLING or not writes_anything(cases, self._pairs[number]):
            return False
        before = self._files[number][0]
        before.units(guard.unit for guard in guards)  # in one walk
        standing = sum(bool(locate(x, before.unit(x.unit), at_home=True)) for x in guards)
        return 3 * len(cases) < standing

    def _stands(self, case: Undone, cases: list[Undone], number: int, entry: Entry) -> bool:
        return not (
            is_groundwork(case)
            or (entry.is_minor and rewrites_its_line(case, cases))
            or self._has_lost_its_purpose(case, number)
            or is_replaced(case, cases, self._all_pairs)
            or self._has_moved(case, entry)
            or self._serves_deleted_code(case, entry)
        )

    def _has_lost_its_purpose(self, case: Undone, number: int) -> bool:
        """Whether a name that the fix was about leaves the file with it."""
        before, after = self._files[number]
        gone = {x for x in case.pair.before.names - case.pair.after.names if is_local(x)}
        gone |= before.defined - after.defined
        if not case.guard.old:
            gone |= before.imported - after.imported
        return any(case.site.renamed.get(name, name) in gone for name in case.guard.needs)

    def _serves_deleted_code(self, case: Undone, entry: Entry) -> bool:
        """Whether the fix uses a definition that is being deleted, and that it did not bring."""
        pairs = (*self._all_pairs, *self._uncommitted)
        deleted = {short_name(x.before.name) for x in pairs if x.after.is_absent}
        used = deleted.intersection(case.guard.new) - set(case.guard.old)
        brought = (short_name(x.unit) for x in self._all_guards(entry) if not x.is_essential)
        return bool(used and used.difference(brought))

    def _has_moved(self, case: Undone, entry: Entry) -> bool:
        """To other code in this change, or in an earlier edit that is not yet committed."""
        if any(has_gained(x, case.site) for x in self._all_pairs if x is not case.pair):
            return True
        # A recorded fix may itself be uncommitted, and the same in several places.
        own = {x.unit for x in self._all_guards(entry)} if entry.is_recorded else set()
        earlier = (x for x in self._uncommitted if x.after.shape != case.site.unit.shape)
        return any(has_gained(x, case.site) for x in earlier if x.after.name not in own)

    def _all_guards(self, entry: Entry) -> Iterator[Guard]:
        """Of every file of the fix."""
        return (x for file in self._known.entries if file.id == entry.id for x in file.guards())

    @cached_property
    def _uncommitted(self) -> list[Pair]:
        project = self._project
        texts = {x.path: x.before for x in self._changes}
        paths = [x for x in project.index.all_files() if project.languages.of(x) and not is_test(x)]
        paths.sort(key=lambda path: _modified(project, path), reverse=True)
        for path in paths[:_RECENT_FILES]:
            texts.setdefault(path, saved_text(project, path))
        files = [
            (self._file(path, committed), self._file(path, texts[path]))
            for path, committed in zip(texts, self._committed(list(texts)), strict=True)
            if committed != texts[path]
        ]
        return [pair for group in changed_pairs(files) for pair in group]

    def _committed(self, paths: list[str]) -> list[str | None]:
        if not self._project.location.git_dir:
            return [saved_text(self._project, path) for path in paths]
        return stored_texts(self._project, [(path, f"HEAD:{path}") for path in paths])

    def _is_in_force(self, case: Undone, entry: Entry, change: wm.Change) -> bool:
        """False once a later commit has replaced the fix, or while git is reverting it."""
        if entry.is_recorded:
            return True
        if commit_named(self._project, "REVERT_HEAD") == entry.commit:
            return False
        paths = list(dict.fromkeys((change.path, entry.path)))
        for path, text in zip(paths, self._committed(paths), strict=True):
            if find_in(case.guard, self._file(path, text), is_own_file=path == entry.path):
                return True
        # A change that is already made may itself be that commit; only a newer fix excuses it.
        is_made = saved_text(self._project, change.path) != change.before
        newer = (x for x in self._known.entries if x.path == entry.path and x.time >= entry.time)
        later = ((x.unit, x.new, x.old) for fix in newer for x in fix.guards())
        return is_made and (case.guard.unit, case.guard.old, case.guard.new) not in later


def _modified(project: wm.Project, path: str) -> float:
    with suppress(OSError):
        return os.lstat(f"{project.root}/{path}").st_mtime
    return math.inf  # deleted since the last commit


def _finding(case: Undone, entry: Entry, before: File, *, is_doubted: bool) -> wm.Finding:
    first, last = case.site.lines
    code = " ".join(wm.mask_text("\n".join(before.lines[first - 1 : last])).split())
    code = code if len(code) <= _QUOTED else f"{code[:_QUOTED]}…"
    where = f" in `{case.guard.unit}`" if case.guard.unit[:1] not in ("", "<") else ""
    test = f" Its test is {entry.test}." if entry.test else ""
    advice = f"Keep `{code}`" if case.guard.new else "Leave out the code that the fix removed"
    advice += ", unless the new code does its work" if is_doubted else ""
    is_sure = case.guard.is_essential and not entry.is_minor and not is_doubted
    return wm.Finding(
        source="regression",
        rule=f"regression:{entry.id}",
        severity="error" if is_sure else "warning",
        path=case.pair.path,
        line=case.line,
        description=f"This {'may undo' if is_doubted else 'undoes'} {entry.source} "
        f'("{entry.description}", {entry.time[:10]}){where}.{test}',
        suggestion=f"{advice}. To move a fix, add it in its new place first. If it is obsolete, "
        f"the user can run `wm fixes dismiss {entry.id}`.",
        denies=is_sure,
        holds=is_sure,
        subject=entry.id,
        details={"fix_id": entry.id, "commit": entry.commit, "test": entry.test},
    )
