"""Merges the memory of other copies of a project into this one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

import wm
from wm.kit.identity import origin_of, repository_name
from wm.kit.merging import mergeable, merging, rule_news, rules_among
from wm_plugins.features.projects.registry import registered


def migrate(project: wm.Project, folders: Sequence[str], *, dry_run: bool) -> wm.Json:
    """The copies are only read. Without `folders`, they are found among the registered."""
    copies = [_named(project, folder) for folder in folders] or list(_registered_copies(project))
    if copies and not dry_run:
        project.location.create_memory()
    known = {x.id for x in project.journal.whole()} if project.location.has_memory else set()
    sources, news = [], []
    for copy in copies:
        events = mergeable(project, list(copy.journal.whole()))
        unknown = Counter(event.stream for event in events if event.id not in known)
        known.update(event.id for event in events)
        sources.append({"path": str(copy.root), "events": unknown.total(), "streams": unknown})
        if not dry_run:
            with merging(project) as merger:
                news += merger.merge(events)
    return {"dry_run": dry_run, "sources": sources, "rules": rule_news(project, rules_among(news))}


def _named(project: wm.Project, folder: str) -> wm.Project:
    copy = wm.Project.open(folder)
    if not copy.location.has_memory:
        raise wm.WmError(f"{copy.root} has no memory. `wm projects` lists those that have one.")
    if copy.location.data == project.location.data:
        raise wm.WmError(f"{copy.root} shares this project's memory already. See `wm projects`.")
    return copy


def _registered_copies(project: wm.Project) -> Iterator[wm.Project]:
    entries = [entry for entry in registered(project) if entry.is_present]
    own_id = next((x.project_id for x in entries if x.is_of(project)), None)
    for entry in (x for x in entries if not x.is_of(project)):
        try:
            other = entry.open(project)
            if _are_copies(project, other, same_id=entry.project_id == own_id):
                yield other
        except wm.WmError as error:
            wm.current_operation().report(f"{entry.name} was left out: {error}")


def _are_copies(one: wm.Project, other: wm.Project, *, same_id: bool) -> bool:
    roots = [x.root for x in (one, other) if x.location.git_dir]
    if len(roots) == 2:
        first, second = map(repository_name, roots)
        if first and first == second:
            return True
        if all(map(origin_of, roots)):
            return False  # a folder that was copied to start another project
    return same_id or (
        one.location.has_memory
        and one.journal.storage.identity() == other.journal.storage.identity()
    )
