"""When names came and went. Only commits whose patch has the name's mark are parsed."""

from __future__ import annotations

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice

import wm
from wm.kit.repository import is_test
from wm.kit.services.history import Milestone, Revision
from wm_plugins.features.history.log import Log, Span
from wm_plugins.features.history.patches import packed_mark
from wm_plugins.features.history.succession import Succession
from wm_plugins.features.history.symbols import is_meant

_MAX_NAMES = 8
_COMMITS_TRIED = 60
# A file that git takes for binary, as UTF-16 is, has no marks and may hold any name.
_LOST, _GAINED = (f"coalesce(instr({column}, ?), 1)" for column in ("lost", "gained"))


def iso_time(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()


class Timeline:
    def __init__(self, log: Log, span: Span) -> None:
        self._log = log
        self._age = {commit: age for age, commit in enumerate(span.ids)}

    def fate(self, name: str) -> list[Milestone]:
        steps = list(islice(self._departures(name, len(self._age)), 1))
        while steps and (last := steps[-1]).new_name and len(steps) < _MAX_NAMES:
            later = self._departures(last.new_name, self._age[last.commit])
            is_there = last.new_path and (self._log.project.root / last.new_path).exists()
            step = next((x for x in later if not is_there or x.path == last.new_path), None)
            if step is None:
                break
            steps.append(step)
        return steps

    def milestones(self, name: str) -> list[Milestone]:
        """Oldest first, under this name and those that it had before and after."""
        found: dict[Milestone, None] = {}
        pending, followed = [name], set[str]()
        while pending and len(followed) < _MAX_NAMES:
            followed.add(each := pending.pop())
            for step in self._of(each):
                # A member that goes from one type to another is followed; a namesake is not.
                if each == name or each in (step.name, step.new_name):
                    found[step] = None
                    names = {step.name, step.new_name or ""} if step.new_path else set()
                    pending += sorted(
                        x for x in names - followed - {*pending} if not is_meant(name, x, step.path)
                    )
        return sorted(found, key=lambda step: -self._age[step.commit])

    def _of(self, name: str) -> Iterator[Milestone]:
        """File renames leave no marks, so they are looked for where the name is known to be."""
        touching, homes = self._touching(name), set()
        renames = self._by_commit(self._log.select("path != old_path"))
        operation, commits = wm.current_operation(), self._newest_first(touching | renames)
        for done, commit in enumerate(reversed(commits)):
            moved = [x for x in renames.get(commit, ()) if x.old_path in homes]
            if revisions := list(dict.fromkeys([*touching.get(commit, ()), *moved])):
                operation.progress(done, len(commits))
                for step in self._steps(name, revisions):
                    homes.add(step.new_path or step.path)
                    yield step

    def _departures(self, name: str, older_than: int) -> Iterator[Milestone]:
        """Newest first, from the commits that are younger than an age."""
        touching, losses = self._touching(name), self._touching(name, only_losses=True)
        commits = [x for x in self._newest_first(losses) if self._age[x] < older_than]
        for commit in commits[:_COMMITS_TRIED]:
            if not all(is_test(x.path) for x in losses[commit]) or len(commits) < _MAX_NAMES:
                steps = (x for x in self._steps(name, touching[commit]) if x.event != "added")
                own = (x for x in steps if is_meant(name, x.name, x.path))
                yield from sorted(own, key=lambda x: (is_test(x.path), x.name != name))

    def _steps(self, name: str, revisions: list[Revision]) -> Iterator[Milestone]:
        commit = revisions[0].commit
        said = self._log.store.rows("SELECT time, subject FROM commits WHERE id = ?", commit)
        time, subject = said[0]
        for event, each, *successor in Succession(self._log, revisions).steps(name):
            event = "present" if self._log.is_cut_off(commit) else event
            yield Milestone(
                event, each.name, each.path, commit, iso_time(time), subject, *successor
            )

    def _touching(self, name: str, *, only_losses: bool = False) -> dict[str, list[Revision]]:
        """A member also changes its name when its owner does."""
        *owners, own = (packed_mark(os.fsencode(part)) for part in name.split("."))
        condition, count = (_LOST, 1) if only_losses else (f"({_LOST} OR {_GAINED})", 2)
        revisions = self._log.select(condition, *[own] * count)
        if owners:
            renamed = f"{_LOST} != 0 AND NOT {_GAINED}"
            either = renamed if only_losses else f"({_LOST} = 0) != ({_GAINED} = 0)"
            revisions += self._log.select(either, owners[-1], owners[-1])
        return self._by_commit(list(dict.fromkeys(revisions)))

    def _by_commit(self, revisions: list[Revision]) -> dict[str, list[Revision]]:
        grouped: dict[str, list[Revision]] = {}
        for revision in revisions:
            if revision.commit in self._age:
                grouped.setdefault(revision.commit, []).append(revision)
        return grouped

    def _newest_first(self, commits: dict[str, list[Revision]]) -> list[str]:
        return sorted(commits, key=self._age.__getitem__)


def intervals(milestones: list[Milestone]) -> list[wm.Json]:
    """The stretches in which each name stood in each file. An open end is None."""
    stretches: list[dict[str, str | None]] = []

    def begin(name: str | None, path: str | None, step: Milestone | None) -> None:
        start = {"from": step and step.time, "from_commit": step and step.commit}
        stretches.append({"name": name, "path": path, **start, "to": None, "to_commit": None})

    for step in milestones:
        if step.event in ("added", "present"):
            begin(step.name, step.path, step if step.event == "added" else None)
            continue
        if not any((x["name"], x["path"]) == (step.name, step.path) for x in stretches):
            begin(step.name, step.path, None)
        for stretch in stretches:
            if (stretch["name"], stretch["path"], stretch["to"]) == (step.name, step.path, None):
                stretch.update(to=step.time, to_commit=step.commit)
        if step.new_path:
            begin(step.new_name, step.new_path, step)
    return list(stretches)
